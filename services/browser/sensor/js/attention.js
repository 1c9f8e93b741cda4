// Follows which elements match :hover, :active and the focus pseudo-classes, which change with no mutation.

import { firstChild, matches, nextSibling, parentNode } from './natives.js';

// In quirks mode a bare :hover or :active matches only links.
const ATTENDED_TO = ':is(:hover, :active, :focus-within)';
const STATES = [':is(:hover)', ':is(:active)', ':focus-within', ':focus', ':focus-visible'];

/** @type {Map<Element, string>} */
let attended = new Map();
/** @type {Map<string, EventTarget | null>} Where the pointer last arrived, and last pressed. */
const pointedAt = new Map();
/** @param {Event} event */
function notePointer({ isTrusted, type, target }) {
  if (isTrusted) pointedAt.set(type, target);
}
const listenToPointer = () => ['pointerover', 'pointerdown'].forEach((type) => addEventListener(type, notePointer, true));
listenToPointer();

/** @type {(element: Element) => boolean} */
const isHovered = (element) => matches(element, STATES[0]);

/**
 * Searching a large document takes milliseconds, so only the way to the pointer and the focus is looked at. Events tell
 * most of it, but come a frame late for what slides under a pointer that rests.
 * @param {Iterable<Element>} former
 */
function attendedInDocument(former) {
  listenToPointer(); // document.open removes listeners
  const near = new Set(former);
  for (const start of [...pointedAt.values(), Reflect.get(Document.prototype, 'activeElement', document)]) {
    for (let at = start; at instanceof Element; at = parentNode(at)) near.add(at);
  }
  const hovered = [...near].filter(isHovered), passed = new Set(hovered.map(parentNode));
  for (const ends = /** @type {Node[]} */ ([document, ...hovered]).filter((node) => !passed.has(node)); ends.length;) {
    for (let child = firstChild(/** @type {Node} */ (ends.pop())); child; child = nextSibling(child)) {
      if (!(child instanceof Element) || !isHovered(child)) continue;
      near.add(child);
      ends.push(child);
    }
  }
  for (const element of near) if (element instanceof HTMLLabelElement && element.control) near.add(element.control);
  return [...near].filter((element) => matches(element, ATTENDED_TO));
}

/**
 * Returns the elements whose states have changed since the last call.
 * @param {Iterable<Document | ShadowRoot>} roots
 */
export function takeAttentionChanges(roots) {
  const former = attended;
  attended = new Map();
  for (const root of roots) {
    // Whatever is in one of these states has its host in one too.
    if (root instanceof ShadowRoot && !matches(root.host, ATTENDED_TO)) continue;
    for (const element of root instanceof ShadowRoot ? root.querySelectorAll(ATTENDED_TO) : attendedInDocument(former.keys())) {
      attended.set(element, STATES.filter((state) => matches(element, state)).join());
    }
  }
  return [...former.keys(), ...attended.keys()].filter((element) => former.get(element) !== attended.get(element));
}
