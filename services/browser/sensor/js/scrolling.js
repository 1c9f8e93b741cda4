// Scrolls, and tells when only the wheel will.

import { recordOf } from './facts.js';
import { drawingOf } from './fields.js';
import { elementAt, elementOf, isInside, visiblePart } from './pointer.js';
import { nearestRecord, records } from './records.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

const SCREENFUL = 0.85;

/**
 * Scrolls the nearest scroller at or around the target, or without one the page's main scroller. Where the page may
 * move its content by script it scrolls nothing, and says where to turn the wheel.
 * @param {number} id
 * @param {string} direction
 * @param {number} pixels
 * @param {boolean} wheeled The wheel has been tried.
 */
export function scroll(id, direction, pixels, wheeled) {
  const target = records.get(id), across = direction === 'left' || direction === 'right';
  /** @type {(element: Element) => number} */
  const range = (element) => across ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  /** @type {(record: Mirrored | null | undefined) => Element | undefined} */
  const around = (record) => !record ? undefined : record.overflows && range(record.node) > 1 ? record.node : around(record.parent);
  const page = document.scrollingElement ?? document.documentElement;
  const scroller = target ? around(target) ?? widestInside(target, range) ?? page :
    range(page) > 1 ? page : widestInside(/** @type {Mirrored} */ (recordOf(document)), range) ?? page;
  /** @type {(element: Element) => number} */
  const stepIn = (element) => pixels || SCREENFUL * (across ? Math.min(element.clientWidth, innerWidth) : Math.min(element.clientHeight, innerHeight));

  const native = range(scroller) > 1;
  const wheel = !wheeled && (target || !native) && wheelSpot(target, scroller, native);
  if (wheel) return { wheel: { ...wheel.point, step: stepIn(wheel.box) }, native };

  const position = () => Math.abs(Math.round(across ? scroller.scrollLeft : scroller.scrollTop));
  const from = position();
  const step = direction === 'top' || direction === 'bottom' ? scroller.scrollHeight : stepIn(scroller);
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

/** @type {{box: Element, look: string, seen: number, passed: number, scrolled: boolean} | undefined} */
let wheeling;

/**
 * A box that clips its content, or a canvas, may move what it shows on the wheel.
 * @param {Mirrored | undefined} target
 * @param {Element} scroller
 * @param {boolean} native The scroller has more to show.
 */
function wheelSpot(target, scroller, native) {
  const surface = target && nearestRecord(drawingOf(elementOf(target)));
  if (surface && native && isInside(scroller, surface.node)) return;
  const part = surface ? visiblePart(surface) : new DOMRect(0, 0, innerWidth, innerHeight);
  if (!part) return;
  const point = { x: part.x + part.width / 2, y: part.y + part.height / 2 };
  let box = native ? undefined : document.documentElement;
  const hit = elementAt(point.x, point.y);
  if (surface && !isInside(hit, surface.node)) return;
  for (let record = nearestRecord(hit) ?? null; record?.parent && record.node !== scroller; record = record.parent) {
    if (record.tag !== 'canvas' && (record.tag === 'img' || !/hidden|clip/.test(getComputedStyle(record.node).overflow))) continue;
    box = record.node;
    if (!surface || isInside(surface.node, record.node)) break;
  }
  if (!box) return;
  endWheeling();
  wheeling = { box, look: '', seen: 0, passed: 0, scrolled: false };
  addEventListener('wheel', noteWheel, { capture: true, passive: true });
  addEventListener('wheel', holdWheel, { passive: false });
  return { point, box };
}

function noteWheelScroll() {
  if (wheeling) wheeling.scrolled = true;
}

// Watching starts with the wheel, since the pointer's arrival changes things too.
function noteWheel() {
  if (!wheeling || wheeling.seen++) return;
  wheeling.look = wheeling.box.outerHTML;
  wheeling.box.addEventListener('scroll', noteWheelScroll, true);
}

/**
 * What the page leaves to the browser is scrolled exactly afterwards.
 * @param {Event} event
 */
function holdWheel(event) {
  if (wheeling && !event.defaultPrevented) wheeling.passed++;
  event.preventDefault();
}

/** Says whether the page has taken the wheel, and whether anything has moved since the last call. */
export function wheelOutcome() {
  if (!wheeling) return {};
  const { seen, passed, scrolled, look } = wheeling;
  [wheeling.look, wheeling.scrolled] = [wheeling.box.outerHTML, false];
  return { taken: seen > passed, moved: seen > 0 && (scrolled || look !== wheeling.look) };
}

export function endWheeling() {
  removeEventListener('wheel', noteWheel, true);
  removeEventListener('wheel', holdWheel);
  wheeling?.box.removeEventListener('scroll', noteWheelScroll, true);
  wheeling = undefined;
}
