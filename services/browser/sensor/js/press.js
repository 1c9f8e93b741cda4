// Makes sure that a click lands on its target, whole.

import { closest, isConnected, isShown, matches } from './natives.js';
import { CONTROL, clientBox, elementAt, elementOf, findSpot, isInside, reaches, spotInView, surfaceRects } from './pointer.js';
import { nearestRecord, records, roots, shadowRootOf } from './records.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
// The same as in page/click.go. A positive number is the element that the press would have hit.
const LANDED = -1, SLIPPED = -2, UNCLICKED = -3;
const GUARD_FOR = 5000;
// A control that is shrunk to a pixel keeps its border.
const SPECK = 4;

/**
 * The page can change between aiming and pressing, if only because the pointer arrives, and again before the release.
 * @type {{target: Mirrored | undefined, landed: number, expires: number, repeated: boolean, released?: boolean, clicked?: boolean} | null}
 */
let guard = null;
/** @type {{target: Mirrored, expires: number} | undefined} The page has had this target's press, and waits for the release. */
let halfClicked;

/** @param {Event} event */
function checkPress(event) {
  if (!guard || !event.isTrusted || !(event instanceof MouseEvent) || event.timeStamp > guard.expires) return;
  const { target } = guard, hit = () => elementAt(event.clientX, event.clientY);
  if (!guard.landed) {
    // The event's path stops at a closed shadow root.
    const [given] = event.composedPath(), pressed = given instanceof Element && !shadowRootOf(given) ? given : hit();
    guard.landed = target && reaches(pressed, target) ? LANDED : nearestRecord(pressed)?.id ?? 1;
  }
  if (target && guard.landed === LANDED && event.type === 'pointerup' && event.button === 0 && guard.released === undefined) {
    guard.released = reaches(hit(), target) || event.composedPath().includes(elementOf(target));
    if (!guard.released && hasSlipped(target, event)) guard.landed = SLIPPED;
    halfClicked = guard.landed === SLIPPED ? { target, expires: guard.expires } : undefined;
  }
  guard.clicked ||= event.type === 'click';
  const repeated = guard.repeated && guard.released === undefined;
  if (guard.landed === LANDED && !repeated) return;
  // Cancelling a pointerdown would hold back the mouseup too.
  if (guard.landed !== LANDED || event.type !== 'pointerdown') event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Whether the target has moved from under the pointer, as a button does when leaving a field puts a message above it.
 * @param {Mirrored} target
 * @param {MouseEvent} event
 */
function hasSlipped(target, { clientX: x, clientY: y }) {
  if (!isConnected(target.node) || !isShown(elementOf(target))) return false;
  const under = surfaceRects(target).some(({ left, top, right, bottom }) => x >= left && x < right && y >= top && y < bottom);
  const { point, cover } = spotInView(target);
  return !under && (!!point || !cover);
}

function listenForPresses() {
  for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
}
listenForPresses();

/**
 * Swallows the next press unless it lands on the target, and its release if the target has moved away by then.
 * @param {Mirrored | undefined} target Absent if it is in another frame.
 */
export function guardPress(target) {
  listenForPresses();
  const now = performance.now();
  guard = { target, landed: 0, expires: now + GUARD_FOR, repeated: !!halfClicked && halfClicked.target === target && now < halfClicked.expires };
}

/** Ends the guard, and returns how the press went, or 0 if none came. */
export function releaseGuard() {
  const { landed, released, clicked } = guard ?? { landed: 0 };
  guard = null;
  return landed === LANDED && released !== undefined && !(released && clicked) ? UNCLICKED : landed;
}

/**
 * Finds where to click, and guards the press.
 * @param {Mirrored} target
 * @param {boolean} centre
 * @returns {import('./pointer.js').Spot | import('./pointer.js').Problem}
 */
export function aimPress(target, centre) {
  const spot = findSpot(target, centre);
  if ('problem' in spot) return { ...spot, assistive: isForAssistiveTools(target) };
  for (let record = nearestRecord(elementAt(spot.x, spot.y)) ?? null; record?.parent; record = record.parent) {
    if (matches(record.node, ':disabled:not(fieldset)')) return { problem: 'disabled', by: record.id };
  }
  guardPress(target);
  return spot;
}

/**
 * Whether a control is kept from the eye on purpose, and not from screen readers. One in a closed drawer is not.
 * @param {Mirrored} target
 */
function isForAssistiveTools(target) {
  const element = elementOf(target);
  if (!(element instanceof HTMLElement) || target.unrendered || !matches(element, `${CONTROL}, [tabindex]`)) return false;
  const modals = [...roots].flatMap((root) => [...root.querySelectorAll(':modal, [aria-modal=true]')]).filter(isShown);
  if (closest(element, '[inert], [aria-hidden=true]') || (modals.length && !modals.some((modal) => isInside(element, modal)))) return false;
  if (closest(element, 'canvas')) return true;
  if (!isShown(element)) return false;
  const parent = target.parent?.node;
  if (isSpeck(element) || (isSpeck(parent) && isPositioned(parent) && getComputedStyle(parent).overflow !== 'visible')) return true;
  return isPositioned(element) && isOffPage(element) && !isOffPage(parent);
}

/** @type {(element: Element) => boolean} */
const isSpeck = (element) => element instanceof HTMLElement && element.offsetWidth <= SPECK && element.offsetHeight <= SPECK;
/** @type {(element: Element) => boolean} */
const isPositioned = (element) => /absolute|fixed/.test(getComputedStyle(element).position);
/** @type {(element: Element) => boolean} */
const isOffPage = (element) => clientBox(element).right + scrollX <= 0 || clientBox(element).bottom + scrollY <= 0;

/** @param {number} id */
export function pressAssistively(id) {
  const element = elementOf(/** @type {Mirrored} */ (records.get(id)));
  element.focus({ preventScroll: true });
  element.click();
}
