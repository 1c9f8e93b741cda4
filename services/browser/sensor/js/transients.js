// Catches alerts and toasts that come and go between two patches.

import { recordOf } from './facts.js';
import { INVISIBLE } from './flags.js';
import { attribute, closest, isShown, localName, matches, parentNode, queryIn, schedule } from './natives.js';

const ANNOUNCER = '[role=alert], [role=status], [role=alertdialog], [aria-live=polite], [aria-live=assertive], output, ' +
  '[class*=toast i], [class*=snackbar i]';
const POPUP = '[role=menu], [role=listbox], [role=tooltip], [role=dialog], dialog';
const MOST_SUSPECTS = 40, MOST_SIGHTINGS = 50, LONGEST_ANNOUNCEMENT = 1000, LOOK_AFTER = 20;
const SMALL_CHANGE = 6, MOST_FLASHES = 3, LONGEST_FLASH = 200;
const TRAILS_OFF = /(…|\.\.\.)$/;

/** @typedef {{role: string, tag: string, text: string, stamp: number}} Sighting `stamp` is the first snapshot that held it. */

/** @type {Map<Element, boolean>} Changed elements, and whether each was just added. */
const suspects = new Map();
/** @type {Map<Element, Sighting>} */
const showing = new Map();
/** @type {Sighting[]} */
let gone = [];
let lookDue = false;
/** @type {Map<Element, string>} Unmarked messages: text that a small change has shown since the last patch. */
const flashes = new Map();
/** @type {Sighting[]} */
let flashed = [];
/** @type {Map<Element, string>} What a changed element said at the last patch. */
const formerTexts = new Map();

/**
 * Only notes the place: looking forces layout, which must not happen on every mutation.
 * @param {MutationRecord} mutation
 */
export function suspect({ target, addedNodes, removedNodes, oldValue, previousSibling, nextSibling }) {
  if (suspects.size >= MOST_SUSPECTS * 10) return;
  const element = target instanceof Element ? target : parentNode(target);
  if (element instanceof Element) {
    if (!suspects.has(element)) suspects.set(element, false);
    const wasEmpty = addedNodes[0] instanceof Text && !removedNodes.length && !previousSibling && !nextSibling;
    const former = oldValue ?? (removedNodes[0] instanceof Text ? removedNodes[0].data : wasEmpty ? '' : null);
    if (former !== null && formerTexts.size < MOST_SUSPECTS && !formerTexts.has(element)) formerTexts.set(element, former);
  }
  for (let i = 0; i < addedNodes.length && i < 3; i++) {
    const node = addedNodes[i];
    if (node instanceof Element) suspects.set(node, true);
  }
  if (lookDue) return;
  lookDue = true;
  schedule(() => {
    lookDue = false;
    endFlashes();
    if (suspects.size <= SMALL_CHANGE) suspects.forEach(sightFlash);
    look(true);
  }, LOOK_AFTER);
}

/**
 * @param {boolean} added
 * @param {Element} element
 */
function sightFlash(added, element) {
  if (flashes.size >= MOST_SUSPECTS || (!added && !formerTexts.has(element) && !wasHidden(element))) return;
  if (closest(element, `${ANNOUNCER}, ${POPUP}`) || queryIn(element, `${ANNOUNCER}, ${POPUP}`)) return;
  const text = textOf(element);
  if (text && text.length <= LONGEST_FLASH && !(added && floats(element))) flashes.set(element, text);
}

/** @param {Element} element */
const wasHidden = (element) => !!recordOf(element)?.unrendered || !!((recordOf(element)?.styleFlags ?? 0) & INVISIBLE);

/**
 * A flash counts if the page went back to how it was. One that gave way to something else was a step on the way.
 * For one that trails off, as "Saving…" does, any other change is enough.
 */
function endFlashes() {
  for (const [element, text] of flashes) {
    const now = textOf(element);
    if (now === text) continue;
    flashes.delete(element);
    const undone = !now || now === formerTexts.get(element)?.replace(/\s+/g, ' ').trim();
    const replaced = suspects.size > SMALL_CHANGE || [...suspects.values()].includes(true) ||
      (TRAILS_OFF.test(text) && [...suspects.keys()].some((other) => !Node.prototype.contains.call(other, element)));
    if (undone && !replaced && flashed.length < MOST_FLASHES) flashed.push({ role: 'status', tag: localName(element), text, stamp: 0 });
  }
}

/** @param {boolean} early No patch is being taken, which would show what there is now anyway. */
function look(early) {
  for (const [element, sighting] of showing) {
    if (textOf(element) === sighting.text) continue;
    showing.delete(element);
    if (gone.length < MOST_SIGHTINGS) gone.push(sighting);
  }
  let inspected = 0;
  for (const [element, added] of suspects) {
    // A class on an ancestor may be what shows one.
    const searched = (added || (early && suspects.size <= SMALL_CHANGE)) && inspected++ < MOST_SUSPECTS;
    const inner = searched ? queryIn(element, ANNOUNCER) : null;
    const announcer = closest(element, ANNOUNCER) ?? (inner && (added || wasHidden(inner)) ? inner : null) ??
      (searched && added && floats(element) ? element : null);
    if (announcer) sight(announcer);
  }
  suspects.clear();
}

/** @param {Element} element */
const floats = (element) => matches(element, 'body > *, body > * > *') && getComputedStyle(element).position === 'fixed' &&
  !matches(element, POPUP) && !queryIn(element, POPUP);

/** @param {Element} element */
function sight(element) {
  const text = showing.has(element) || showing.size >= MOST_SIGHTINGS ? '' : textOf(element);
  if (!text) return;
  const role = attribute(element, 'role') ?? (attribute(element, 'aria-live') === 'assertive' ? 'alert' : 'status');
  showing.set(element, { role, tag: localName(element), text, stamp: 0 });
}

/** @param {Element} element */
function textOf(element) {
  if (!(element instanceof HTMLElement) || element instanceof HTMLFormElement || element.textContent.length > LONGEST_ANNOUNCEMENT || !isShown(element)) return '';
  return (element.childElementCount ? element.innerText : element.textContent).replace(/\s+/g, ' ').trim();
}

/**
 * Returns the announcements that have ended since the last call.
 * @param {number} stamp The snapshot that the patch being taken is for.
 */
export function takeTransients(stamp) {
  endFlashes();
  look(false);
  for (const sighting of showing.values()) sighting.stamp ||= stamp;
  const ended = [...gone, ...flashed];
  [gone, flashed] = [[], []];
  flashes.clear();
  formerTexts.clear();
  return ended;
}
