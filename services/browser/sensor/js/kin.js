// Reading an element's style is the dearest part of a first patch, and most elements repeat one that has just been read:
// the rows of a table, the tokens of a listing. Elements are kin if they have one tag and one class, no other
// attribute, and parents that are the same or kin. Only a rule about position or state can then tell them apart.

import { copyStyle, drawnTexts } from './facts.js';
import { SIZELESS } from './flags.js';
import { shadowRootOf } from './records.js';
import { ATTENDED, GENERATED, POSITIONAL, UNUSUAL, WATCHED, looseSelectors } from './rules.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

const APART = WATCHED | ATTENDED | POSITIONAL | GENERATED | UNUSUAL;
// The browser's own sheet has no rule about the position or the state of these.
const PLAIN_TAGS = new Set('div p span code b i em strong small ul ol li dl dt dd tr td th'.split(' '));

/** @type {Map<number, Map<string, Mirrored>>} The first child of each tag and class, by the ID of the first of the parents. */
const firstborn = new Map();
/** @type {Set<Element> | undefined} The elements that have no kin, while a first patch is being written. */
let singledOut;

/** @param {Iterable<Element>} animated */
export function startKinship(animated) {
  const loose = [...looseSelectors].flatMap(([selector, bits]) => bits & APART ? selector : []);
  singledOut = new Set([...animated, ...loose.flatMap((selector) => [...document.querySelectorAll(`:is(${selector})`)])]);
}

export function endKinship() {
  singledOut = undefined;
  firstborn.clear();
}

/**
 * Gives a new element the style of its kin, and reports whether it has any.
 * @param {Mirrored} record
 */
export function takeAfterKin(record) {
  const { tag, attributes, parent, node } = record;
  const plain = !attributes.length || (attributes.length === 2 && attributes[0] === 'class');
  if (!singledOut || !plain || !parent || record.bits & APART || !PLAIN_TAGS.has(tag) || parent.styleFlags & SIZELESS) return false;
  if (record.scope || parent.tag === 'slot' || singledOut.has(node) || shadowRootOf(node) || drawnTexts.has(node)) return false;
  const family = parent.kin || parent.id, key = attributes.length ? `${tag} ${attributes[1]}` : tag;
  const children = firstborn.get(family), first = children?.get(key);
  if (!first) {
    firstborn.set(family, (children ?? new Map()).set(key, record));
    return false;
  }
  record.kin = first.id;
  copyStyle(first, record);
  return true;
}
