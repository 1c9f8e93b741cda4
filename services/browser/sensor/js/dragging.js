// Finds where a drag should end, and tells whether its drop was taken.

import { clientBox, elementOf, spotInView, visiblePart } from './pointer.js';
import { records } from './records.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

// Trees take a drop in the middle half of a row to mean "into".
const NEAR_EDGE = 0.15;

// The browser sends a drop only to what has accepted it.
let dropTaken = false;
for (const type of ['dragstart', 'dragover', 'drop']) {
  addEventListener(type, ({ isTrusted }) => {
    if (isTrusted) dropTaken = type === 'drop';
  }, true);
}

/** Whether this document has had a drop since it was last asked. */
export function takeDrop() {
  const taken = dropTaken;
  dropTaken = false;
  return taken;
}

/**
 * @param {number} id
 * @param {'' | 'before' | 'after'} side
 * @returns {{x: number, y: number} | import('./pointer.js').Problem}
 */
export function dropSpot(id, side) {
  const target = records.get(id);
  if (!target) return { problem: 'behind' };
  const element = elementOf(target);
  if (side || !visiblePart(target)) /** @type {any} */ (Element.prototype).scrollIntoViewIfNeeded.call(element);
  const part = visiblePart(target);
  if (!part) return { problem: 'hidden' };
  const middle = { x: part.x + part.width / 2, y: part.y + part.height / 2 };
  if (!side) {
    // What is being dragged, or a shield that the drag has put up, may well cover all of it.
    const { point, cover } = spotInView(target);
    return cover && point ? point : middle;
  }
  const across = runsAcross(element), share = isLeading(element, side, across) ? NEAR_EDGE : 1 - NEAR_EDGE;
  return across ? { ...middle, x: part.x + part.width * share } : { ...middle, y: part.y + part.height * share };
}

/**
 * Whether an item's neighbours stand beside it.
 * @param {Element} item
 * @returns {boolean}
 */
function runsAcross(item) {
  const own = clientBox(item), neighbours = [item.previousElementSibling, item.nextElementSibling].flatMap((other) => other ? clientBox(other) : []);
  if (!neighbours.length) return !!item.parentElement && runsAcross(item.parentElement);
  return neighbours.some((other) => other.width > 0 && Math.abs(other.top - own.top) < own.height / 2 && Math.abs(other.left - own.left) > other.width / 2);
}

/**
 * Whether an element has moved so far since dropSpot that the point is now on its other side.
 * @param {number} id
 * @param {'before' | 'after'} side
 * @param {number} x
 * @param {number} y
 */
export function hasPassed(id, side, x, y) {
  const target = records.get(id);
  if (!target) return false;
  const element = elementOf(target), box = visiblePart(target) ?? clientBox(element), across = runsAcross(element);
  const beyond = across ? x > box.x + box.width / 2 : y > box.y + box.height / 2;
  return beyond === isLeading(element, side, across);
}

/** @type {(element: Element, side: string, across: boolean) => boolean} Whether that side is the top or the left. */
const isLeading = (element, side, across) => (side === 'before') !== (across && getComputedStyle(element).direction === 'rtl');
