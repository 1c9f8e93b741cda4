// Finds where a person would put the pointer to reach an element.

import { clickListeners, recordOf } from './facts.js';
import { closest, isShown, matches } from './natives.js';
import { nearestRecord, shadowRootOf } from './records.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */
/**
 * @typedef {object} Problem
 * @property {string} problem
 * @property {number} [by] The element in the way.
 * @property {string} [detail]
 * @property {Spot} [hover] Where the pointer may bring the target out.
 * @property {boolean} [assistive] Assistive tools can press it all the same.
 */
/** @typedef {{x: number, y: number, scrolled: boolean}} Spot */

export const CONTROL = 'a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=checkbox], [role=radio], ' +
  '[role=switch], [role=tab], [role=option], [role^=menuitem]';
const SPOTS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.15], [0.5, 0.85], [0.05, 0.5], [0.95, 0.5]];
const FINE_STEPS = 12, MOST_STROKES = 20, MOST_HOVER_LEVELS = 6;
const FINE_SPOTS = Array.from({ length: FINE_STEPS ** 2 }, (_, i) => [(i % FINE_STEPS + 0.5) / FINE_STEPS, (Math.floor(i / FINE_STEPS) + 0.5) / FINE_STEPS]);

/** @type {(element: Element) => DOMRect} */
export const clientBox = (element) => Element.prototype.getBoundingClientRect.call(element);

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
export function reaches(hit, target) {
  const element = elementOf(target);
  if (!hit) return false;
  if (isInside(hit, element) || labelsOf(element).some((label) => isInside(hit, label))) return true;
  if (!isInside(element, hit)) return false;
  const taker = takerOf(target);
  return (!!taker && isInside(hit, taker)) || (!!shadowRootOf(hit) && getComputedStyle(element).pointerEvents !== 'none');
}

/**
 * The control that takes the clicks on a part of it.
 * @param {Mirrored} part
 * @returns {Element | undefined}
 */
function takerOf(part) {
  for (let record = part; record.parent; record = record.parent) {
    if (!record.tag) continue;
    if (matches(record.node, `${CONTROL}, label`)) return record.node;
    if (clickListeners.has(record.node) && getComputedStyle(record.node).cursor === 'pointer') return record.node;
  }
}

/**
 * Whether a node is in a layer that lies over the page.
 * @param {Mirrored | null | undefined} record
 * @param {Mirrored} within
 */
export function isOverlay(record, within) {
  for (; record?.parent && record !== within; record = record.parent) {
    if (getComputedStyle(record.node).position === 'fixed' || matches(record.node, 'dialog, [role=dialog]')) return true;
  }
  return false;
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

/** @type {(target: Mirrored) => Mirrored[]} */
const surfacesOf = (target) => [target, ...labelsOf(elementOf(target)).flatMap((label) => recordOf(label) ?? [])];

/** @type {(target: Mirrored) => DOMRect[]} */
export const surfaceRects = (target) => surfacesOf(target).flatMap(rectsOf);

/**
 * @param {DOMRect} rect
 * @param {number[][]} spots
 */
function pointsIn(rect, spots) {
  const left = Math.max(rect.left, 0), width = Math.min(rect.right, innerWidth) - left;
  const top = Math.max(rect.top, 0), height = Math.min(rect.bottom, innerHeight) - top;
  return width < 1 || height < 1 ? [] : spots.map(([across, down]) => ({ x: left + width * across, y: top + height * down }));
}

/**
 * Points within and along the shapes of a drawing, most of whose bounds may be empty.
 * @param {Element} element
 */
function* paintedPoints(element) {
  if (!(element instanceof SVGElement)) return;
  const shapes = [element, ...element.querySelectorAll('*')].filter((shape) => shape instanceof SVGGraphicsElement && isShown(shape));
  for (const shape of shapes.slice(0, MOST_STROKES)) {
    yield* pointsIn(clientBox(shape), SPOTS.slice(0, 1));
    if (!(shape instanceof SVGGeometryElement)) continue;
    const length = shape.getTotalLength(), toScreen = shape.getScreenCTM() ?? undefined;
    for (const part of [0.5, 0.3, 0.7, 0.1, 0.9]) {
      const { x, y } = DOMPoint.fromPoint(shape.getPointAtLength(length * part)).matrixTransform(toScreen);
      yield { x, y };
    }
  }
}

/**
 * @param {Mirrored} target
 * @param {boolean} thorough
 */
function* pointsOn(target, thorough) {
  const rects = surfaceRects(target).slice(0, 10);
  for (const rect of rects) yield* pointsIn(rect, SPOTS);
  yield* paintedPoints(elementOf(target));
  if (thorough) for (const rect of rects.slice(0, 3)) yield* pointsIn(rect, FINE_SPOTS);
}

/**
 * Looks, without scrolling, for a point at which the target is on top, and not one of the controls within it.
 * @param {Mirrored} target
 * @param {boolean} [thorough]
 * @returns {{point?: {x: number, y: number}, cover?: Element}}
 */
export function spotInView(target, thorough = false) {
  const element = elementOf(target), label = closest(element, 'label');
  const meant = label instanceof HTMLLabelElement && takerOf(target) === label ? label.control : null;
  let cover, onControl;
  for (const point of pointsOn(target, thorough)) {
    const hit = elementAt(point.x, point.y);
    if (!hit || !reaches(hit, target)) {
      cover ??= hit ?? undefined;
      continue;
    }
    const control = closest(hit, CONTROL);
    if (!control || control === meant || isInside(element, control)) return { point };
    // A wrapper may be pressed on the control that fills it. A link in a label does not press the label's field.
    if (meant || !isInside(control, element)) cover = control;
    else onControl ??= point;
  }
  return onControl && !thorough ? spotInView(target, true) : { point: onControl, cover };
}

/**
 * Scrolls the target into view if need be, and returns a point at which it is on top.
 * @param {Mirrored} target
 * @param {boolean} centre Scroll even if it seems to be in view, as it may in a frame that is not.
 * @returns {Spot | Problem}
 */
export function findSpot(target, centre) {
  const element = elementOf(target);
  let box = target.tag === 'area' ? imageOf(element) : surfacesOf(target).map(elementOf).find(isShown);
  for (let record = target.parent; !box && record?.parent && !target.unrendered; record = record.parent) {
    if (getComputedStyle(element).visibility !== 'visible') break;
    if (isShown(record.node)) box = record.node;
  }
  if (!box || (!surfaceRects(target).length && paintedPoints(element).next().done)) return { problem: 'hidden' };

  let cover;
  const position = () => `${clientBox(box).x} ${clientBox(box).y}`, former = position();
  for (const block of /** @type {const} */ ([null, 'center', 'end', 'start'])) {
    if (block) Element.prototype.scrollIntoView.call(box, { block, inline: 'center', behavior: 'instant' });
    else if (centre) continue;
    const found = spotInView(target, block === 'center');
    if (found.point) return { ...found.point, scrolled: centre || (!!block && position() !== former) };
    if (block) cover ??= found.cover;
  }
  if (!cover) return { problem: 'outside' };
  return isInside(element, cover) ? { problem: 'unreachable' } : { problem: 'covered', by: nearestRecord(cover)?.id };
}

/**
 * Where to hover for a target that is out of reach: on the nearest thing around it that is not, and then on what comes
 * just before the hidden part, as a menu's trigger does.
 * @param {Mirrored} target
 * @param {Mirrored | undefined} cover
 * @returns {Spot | undefined}
 */
export function hoverSpot(target, cover) {
  let levels = 0, part = target;
  for (let around = target.parent; around?.parent && around.tag !== 'body'; part = around, around = around.parent) {
    if (!isShown(around.node)) continue;
    if (levels++ === MOST_HOVER_LEVELS || (cover && isOverlay(cover, around))) return;
    const spot = findSpot(around, false);
    if ('problem' in spot) continue;
    if (spot.scrolled || !matches(around.node, ':hover')) return spot;
    break;
  }
  const siblings = part.parent?.children ?? [], trigger = siblings.slice(0, siblings.indexOf(part)).findLast(({ tag, node }) => tag && isShown(node));
  if (cover || !trigger || matches(trigger.node, ':hover')) return;
  const spot = findSpot(trigger, false);
  return 'problem' in spot ? undefined : spot;
}

/**
 * The part of an element that the viewport and the boxes around it leave in view.
 * @param {Mirrored} target
 * @param {boolean} [beyondViewport]
 */
export function visiblePart(target, beyondViewport) {
  let { left, top, right, bottom } = surfaceRects(target)[0] ?? new DOMRect();
  /** @param {DOMRect} box */
  const clip = (box) => {
    [left, top, right, bottom] = [Math.max(left, box.left), Math.max(top, box.top), Math.min(right, box.right), Math.min(bottom, box.bottom)];
  };
  if (!beyondViewport) clip(new DOMRect(0, 0, innerWidth, innerHeight));
  let { position } = getComputedStyle(elementOf(target));
  for (let around = target.parent; around?.parent && around.tag !== 'body' && position !== 'fixed'; around = around.parent) {
    const style = getComputedStyle(around.node);
    if (position === 'absolute' && style.position === 'static' && style.transform === 'none') continue;
    if (style.overflow !== 'visible' && style.display !== 'inline' && style.display !== 'contents') clip(clientBox(around.node));
    position = style.position;
  }
  return right - left >= 1 && bottom - top >= 1 ? new DOMRect(left, top, right - left, bottom - top) : null;
}
