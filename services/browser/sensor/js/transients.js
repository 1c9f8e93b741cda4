// Catches alerts and toasts that come and go between two patches.

import { attribute, closest, isShown, localName, matches, parentNode, queryIn } from './natives.js';

const ANNOUNCER = '[role=alert], [role=status], [role=alertdialog], [aria-live=polite], [aria-live=assertive], output, ' +
  '[class*=toast i], [class*=snackbar i]';
const POPUP = '[role=menu], [role=listbox], [role=tooltip], [role=dialog], dialog';
const MOST_SUSPECTS = 40, MOST_SIGHTINGS = 50, LONGEST_ANNOUNCEMENT = 1000, LOOK_AFTER = 20;

/** @typedef {{role: string, tag: string, text: string, stamp: number}} Sighting `stamp` is the first snapshot that held it. */

/** @type {Map<Element, boolean>} Changed elements, and whether each was just added. */
const suspects = new Map();
/** @type {Map<Element, Sighting>} */
const showing = new Map();
/** @type {Sighting[]} */
let gone = [];
let lookTimer = 0;

/**
 * Only notes the place: looking forces layout, which must not happen on every mutation.
 * @param {MutationRecord} mutation
 */
export function suspect({ target, addedNodes }) {
  if (suspects.size >= MOST_SUSPECTS * 10) return;
  const element = target instanceof Element ? target : parentNode(target);
  if (element instanceof Element && !suspects.has(element)) suspects.set(element, false);
  for (let i = 0; i < addedNodes.length && i < 3; i++) {
    const node = addedNodes[i];
    if (node instanceof Element) suspects.set(node, true);
  }
  lookTimer ||= setTimeout(look, LOOK_AFTER);
}

function look() {
  clearTimeout(lookTimer);
  lookTimer = 0;
  for (const [element, sighting] of showing) {
    if (textOf(element) === sighting.text) continue;
    showing.delete(element);
    if (gone.length < MOST_SIGHTINGS) gone.push(sighting);
  }
  let inspected = 0;
  for (const [element, added] of suspects) {
    const announcer = closest(element, ANNOUNCER) ??
      (added && inspected++ < MOST_SUSPECTS ? queryIn(element, ANNOUNCER) ?? (floats(element) ? element : null) : null);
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
  look();
  for (const sighting of showing.values()) sighting.stamp ||= stamp;
  const ended = gone;
  gone = [];
  return ended;
}
