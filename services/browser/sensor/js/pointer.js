// Finds where a person would click an element, and makes sure that the click lands there.

import { recordOf } from './facts.js';
import { nearestRecord, shadowRootOf } from './mirror.js';
import { closest, isShown, matches } from './natives.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */
/** @typedef {{problem: string, by?: number, detail?: string}} Problem `by` is the element in the way. */
/** @typedef {{x: number, y: number, scrolled: boolean}} Spot */

const CONTROL = 'a[href], button, input, select, textarea, [role=button], [role=link], [role=checkbox], [role=switch]';
const SPOTS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.15], [0.5, 0.85], [0.05, 0.5], [0.95, 0.5]];
const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];

/** @param {Mirrored} record */
export function elementOf(record) {
  while (!record.tag && record.parent) record = record.parent;
  return /** @type {HTMLElement} */ (record.node);
}

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; element && (inner = shadowRootOf(element)?.elementFromPoint(x, y)) && inner !== element;) element = inner;
  return element;
}

/**
 * Whether a node is rendered inside an element.
 * @param {Node | null} node
 * @param {Element} element
 */
export function isInside(node, element) {
  for (let record = nearestRecord(node) ?? null; record; record = record.parent) if (record.node === element) return true;
  return false;
}

/** @type {(element: Element) => HTMLLabelElement[]} */
const labelsOf = (element) => element instanceof HTMLInputElement ? [...element.labels ?? []] : [];

/**
 * Whether pressing `hit` is pressing the target. Text that is slotted into the target is hit as its host.
 * @param {Element | null} hit
 * @param {Mirrored} target
 */
function reaches(hit, target) {
  const element = elementOf(target);
  return !!hit && (isInside(hit, element) || labelsOf(element).some((label) => isInside(hit, label)) ||
    closest(element, CONTROL) === hit || (isInside(element, hit) && !!shadowRootOf(hit) && getComputedStyle(element).pointerEvents !== 'none'));
}

/** @param {Element} area */
function imageOf(area) {
  const map = area.closest('map'), root = /** @type {Document} */ (area.getRootNode());
  return [...root.querySelectorAll('img')].find((image) => map && image.useMap === `#${map.name || map.id}` && isShown(image));
}

/**
 * The bounds of a part of an image map, which has no box of its own.
 * @param {HTMLAreaElement} area
 */
function areaRects(area) {
  const image = imageOf(area)?.getBoundingClientRect();
  let coords = area.coords.match(/-?[\d.]+/g)?.map(Number);
  if (!image || !coords) return image ? [image] : [];
  if (/^circ/i.test(area.shape)) coords = [coords[0] - coords[2], coords[1] - coords[2], coords[0] + coords[2], coords[1] + coords[2]];
  const xs = coords.filter((_, i) => i % 2 === 0), ys = coords.filter((_, i) => i % 2);
  const left = Math.min(...xs), top = Math.min(...ys);
  return [new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}

/**
 * @param {Mirrored} record
 * @returns {DOMRect[]}
 */
function rectsOf(record) {
  let rects;
  if (record.node instanceof HTMLAreaElement) {
    rects = areaRects(record.node);
  } else if (record.tag) {
    rects = Element.prototype.getClientRects.call(record.node);
  } else {
    const range = new Range();
    range.selectNode(record.node);
    rects = range.getClientRects();
  }
  const own = [...rects].filter(({ width, height }) => width >= 1 && height >= 1);
  return own.length ? own : record.children.slice(0, 20).flatMap(rectsOf);
}

/**
 * Scrolls the target into view if need be, and returns a point at which it is on top.
 * @param {Mirrored} target
 * @param {boolean} centre Scroll even if it seems to be in view, as it may in a frame that is not.
 * @returns {Spot | Problem}
 */
export function findSpot(target, centre) {
  const element = elementOf(target);
  const surfaces = [target, ...labelsOf(element).flatMap((label) => recordOf(label) ?? [])];
  let box = target.tag === 'area' ? imageOf(element) : surfaces.map(elementOf).find(isShown);
  for (let record = target.parent; !box && record?.parent && !target.unrendered; record = record.parent) {
    if (getComputedStyle(element).visibility !== 'visible') break;
    if (isShown(record.node)) box = record.node;
  }
  if (!box || !surfaces.flatMap(rectsOf).length) return { problem: 'hidden' };

  /** @type {Element | null} */
  let cover = null;
  for (const block of /** @type {const} */ ([null, 'center', 'end', 'start'])) {
    if (block) Element.prototype.scrollIntoView.call(box, { block, inline: 'center', behavior: 'instant' });
    else if (centre) continue;
    let fallback;
    for (const { x, y } of surfaces.flatMap(rectsOf).slice(0, 10).flatMap(pointsIn)) {
      const hit = elementAt(x, y);
      if (!hit || !reaches(hit, target)) {
        if (block) cover ??= hit;
        continue;
      }
      // A row is better clicked beside its buttons than on one.
      const control = closest(hit, CONTROL);
      if (!control || control === element || !isInside(control, element) || matches(element, 'label')) return { x, y, scrolled: !!block };
      fallback ??= { x, y, scrolled: !!block };
    }
    if (fallback) return fallback;
  }
  if (!cover) return { problem: 'outside' };
  return isInside(element, cover) ? { problem: 'unreachable' } : { problem: 'covered', by: nearestRecord(cover)?.id };
}

/** @param {DOMRect} rect */
function pointsIn(rect) {
  const left = Math.max(rect.left, 0), width = Math.min(rect.right, innerWidth) - left;
  const top = Math.max(rect.top, 0), height = Math.min(rect.bottom, innerHeight) - top;
  return width < 1 || height < 1 ? [] : SPOTS.map(([across, down]) => ({ x: left + width * across, y: top + height * down }));
}

/**
 * The page can change between aiming and pressing, if only because the pointer arrives.
 * @type {{target: Mirrored | undefined, landed: number, expires: number} | null}
 */
let guard = null;
const LANDED = -1, GUARD_FOR = 5000;

/** @param {Event} event */
function checkPress(event) {
  if (!guard || !event.isTrusted || !(event instanceof MouseEvent) || event.timeStamp > guard.expires) return;
  if (!guard.landed) {
    const hit = elementAt(event.clientX, event.clientY);
    guard.landed = guard.target && reaches(hit, guard.target) ? LANDED : nearestRecord(hit)?.id ?? 1;
  }
  if (guard.landed === LANDED) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function listenForPresses() {
  for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
}
listenForPresses();

/**
 * Swallows the next press unless it lands on the target.
 * @param {Mirrored | undefined} target Absent if it is in another frame.
 */
export function guardPress(target) {
  listenForPresses();
  guard = { target, landed: 0, expires: performance.now() + GUARD_FOR };
}

/** Ends the guard, and returns -1 if the press landed, the element that it would have hit, or 0 if none came. */
export function releaseGuard() {
  const landed = guard?.landed ?? 0;
  guard = null;
  return landed;
}

/**
 * Scrolls the nearest scroller at or around the target, or without one the page's main scroller.
 * @param {Mirrored | undefined} target
 * @param {string} direction
 * @param {number} pixels
 */
export function scroll(target, direction, pixels) {
  const across = direction === 'left' || direction === 'right';
  /** @type {(element: Element) => number} */
  const range = (element) => across ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  /** @type {(record: Mirrored | null | undefined) => Element | undefined} */
  const around = (record) => !record ? undefined : record.overflows && range(record.node) > 1 ? record.node : around(record.parent);
  const page = document.scrollingElement ?? document.documentElement;
  const scroller = target ? around(target) ?? widestInside(target, range) ?? page :
    range(page) > 1 ? page : widestInside(/** @type {Mirrored} */ (recordOf(document)), range) ?? page;

  const position = () => Math.abs(Math.round(across ? scroller.scrollLeft : scroller.scrollTop));
  const from = position();
  const step = direction === 'top' || direction === 'bottom' ? scroller.scrollHeight :
    pixels || 0.85 * (across ? scroller.clientWidth : scroller.clientHeight);
  scroller.scrollBy({ [across ? 'left' : 'top']: /up|top|left/.test(direction) ? -step : step, behavior: 'instant' });
  return { from, to: position(), range: range(scroller) };
}

/**
 * @param {Mirrored} record
 * @param {(element: Element) => number} range
 * @returns {Element | undefined}
 */
function widestInside(record, range) {
  if (record.overflows && range(record.node) > 1) return record.node;
  return record.children.flatMap((child) => widestInside(child, range) ?? [])
    .sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];
}
