// Where a box can be seen, by scrolling if need be.

import { onHook } from './channel.js';
import { boundsOf, delegates, recordOf } from './facts.js';
import { MASKED, MOVABLE } from './rules.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Region In the viewport's coordinates. */

/** A box no thicker than this shows nothing but its borders. */
export const THIN = 2;
export const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const EMPTY_MASK = /^rect\((\S+), (\S+), \1, \2\)$|^rect\(1px, 1px, 1px, 1px\)$|^(circle|ellipse)\(0(px|%)/;

/** @type {Map<Mirrored, Region>} Where an element's content can be seen. */
const openings = new Map();
/** @type {Region | null} */
let pageRegion = null;

const wheelListeners = new WeakSet();
onHook('wheels', (element) => wheelListeners.add(element));

/** Regions hold only while the page's scripts do not run. */
export function forgetRegions() {
  openings.clear();
  pageRegion = null;
}

/** @type {(record: Mirrored) => boolean} */
export const isPage = ({ tag, parent }) => !parent || tag === 'html' || tag === 'body';

/** @type {(box: DOMRect, region: Region) => boolean} */
export const overlaps = (box, region) => region !== NOWHERE &&
  Math.min(box.right, region.right) - Math.max(box.left, region.left) >= Math.min(box.width / 2, THIN) &&
  Math.min(box.bottom, region.bottom) - Math.max(box.top, region.top) >= Math.min(box.height / 2, THIN);

/** @type {(region: Region, box: DOMRect) => boolean} */
export const encloses = (region, box) => box.left >= region.left - THIN && box.right <= region.right + THIN &&
  box.top >= region.top - THIN && box.bottom <= region.bottom + THIN;

/** A page that has locked its scrolling behind a dialog has not put its content out of sight. */
function reachOfPage() {
  const { documentElement: html, body } = document;
  const bounded = [html, body].some((element) => /^(hidden|clip)/.test(recordOf(element)?.overflow ?? ''));
  const { direction, writingMode } = getComputedStyle(body ?? html);
  return {
    left: direction === 'rtl' || writingMode !== 'horizontal-tb' ? -Infinity : -scrollX - (body?.scrollLeft ?? 0),
    right: bounded && !scrollX ? innerWidth : Infinity,
    top: Math.min(-scrollY, body ? body.getBoundingClientRect().top - (body === document.scrollingElement ? 0 : body.scrollTop) : 0),
    bottom: Infinity,
  };
}

/**
 * Where an element's box can be seen, by scrolling if need be.
 * @param {Mirrored} record
 * @returns {Region}
 */
export function regionOf(record) {
  for (let at = record; ;) {
    // A positioned box escapes whatever lies between it and the box that it is placed in.
    const placed = (at.position === 'absolute' || at.position === 'fixed') && at.node instanceof HTMLElement;
    const outer = placed ? recordOf(Reflect.get(HTMLElement.prototype, 'offsetParent', at.node)) : at.parent;
    if (!outer || isPage(outer)) return at.position === 'fixed' ? { left: 0, top: 0, right: innerWidth, bottom: innerHeight } : pageRegion ??= reachOfPage();
    if (outer.measured) return openings.get(outer) ?? openingOf(outer);
    at = outer;
  }
}

/**
 * Where an element's content can be seen.
 * @param {Mirrored} record
 */
function openingOf(record) {
  const box = boundsOf(record);
  let opening = regionOf(record);
  if (record.display !== 'contents' && isSealed(record, box)) {
    opening = NOWHERE;
  } else if (record.overflow) {
    const [across, down = across] = record.overflow.split(' ');
    const scrolls = record.overflows || turnsWithWheel(record);
    const [left, right] = extent(across, opening.left, opening.right, box.left, box.right, record.node.scrollLeft, record);
    const [top, bottom] = extent(down, opening.top, opening.bottom, box.top, box.bottom, record.node.scrollTop, record);
    const reached = scrolls ? overlaps(box, opening) : opening !== NOWHERE;
    opening = reached && right > left && bottom > top ? { left, top, right, bottom } : NOWHERE;
  }
  openings.set(record, opening);
  return opening;
}

/**
 * One axis of an opening.
 * @type {(overflow: string, from: number, to: number, start: number, end: number, scrolled: number, record: Mirrored) => number[]}
 */
function extent(overflow, from, to, start, end, scrolled, record) {
  if (overflow === 'visible') return [from, to];
  if (turnsWithWheel(record)) return [-Infinity, Infinity];
  if (overflow === 'hidden' || overflow === 'clip') return [Math.max(from, start), Math.min(to, end)];
  const { direction, flexDirection, writingMode } = getComputedStyle(record.node);
  const reversed = direction === 'rtl' || flexDirection.endsWith('reverse') || writingMode !== 'horizontal-tb';
  return [reversed ? -Infinity : start - scrolled, Infinity];
}

/**
 * A box that clips and is scrolled by a script. Its listener is on it, or on a frame close round it.
 * @type {(record: Mirrored | null, reach?: number) => boolean}
 */
const turnsWithWheel = (record, reach = 3) => !!record && reach > 0 && !isPage(record) &&
  ((wheelListeners.has(record.node) && !delegates.has(record.node)) || turnsWithWheel(record.parent, reach - 1));

/**
 * Whether nothing within an element can show.
 * @param {Mirrored} record
 * @param {DOMRect} box
 */
export function isSealed(record, box) {
  const [narrow, flat] = [box.width <= THIN, box.height <= THIN];
  if (narrow || flat) {
    const { overflow } = record;
    if ((narrow && overflow && !overflow.startsWith('visible')) || (flat && overflow && !overflow.endsWith('visible'))) return true;
    if (record.bits & MOVABLE && (!box.width || !box.height) && isScaledToNothing(getComputedStyle(record.node))) return true;
  }
  if (!(record.bits & MASKED)) return false;
  const style = getComputedStyle(record.node);
  return isClippedAway(style.clipPath, box) || (record.display !== 'inline' && record.position !== '' && EMPTY_MASK.test(style.clip)) ||
    style.filter.includes('opacity(0)') || (style.backfaceVisibility === 'hidden' && facesAway(record));
}

/**
 * @param {string} path A computed clip-path.
 * @param {DOMRect} box
 */
function isClippedAway(path, { width, height }) {
  const [, shape, lengths] = /^(inset|polygon)\(([-\d.px%, ]+?)(?: round .*)?\)/.exec(path) ?? [];
  if (!shape) return EMPTY_MASK.test(path);
  /** @type {(length: string, whole: number) => number} */
  const pixels = (length, whole) => parseFloat(length) * (length.endsWith('%') ? whole / 100 : 1);
  if (shape === 'inset') {
    const [top, right = top, bottom = top, left = right] = lengths.split(' ');
    return (height > 0 && pixels(top, height) + pixels(bottom, height) >= height) || (width > 0 && pixels(left, width) + pixels(right, width) >= width);
  }
  const corners = lengths.split(', ').map((corner) => corner.split(' '));
  return [width, height].some((whole, axis) => whole > 0 && new Set(corners.map((corner) => pixels(corner[axis], whole))).size === 1);
}

/**
 * Whether an element is seen from behind, as the other side of a card that flips is.
 * @param {Mirrored} record
 */
function facesAway(record) {
  let turn = new DOMMatrix();
  for (let at = /** @type {Mirrored | null} */ (record); at?.parent; at = at.parent) {
    const { transform, rotate, transformStyle } = getComputedStyle(at.node);
    if (at !== record && transformStyle !== 'preserve-3d') break;
    const [, axis, angle] = /^([xy]) (\S+)$/.exec(rotate) ?? [];
    turn = new DOMMatrix(axis ? `rotate${axis}(${angle})` : 'none').multiply(new DOMMatrix(transform)).multiply(turn);
  }
  return turn.inverse().m33 < 0;
}

/** @type {(style: CSSStyleDeclaration) => boolean} */
const isScaledToNothing = ({ scale, transform }) => /(^| )0( |$)/.test(scale) || /^matrix\((0, 0,|[^,]+, [^,]+, 0, 0,)/.test(transform);

/**
 * The box through which a list is seen.
 * @param {Mirrored} list
 * @returns {Region}
 */
export function viewAround(list) {
  const view = { left: 0, right: 0, top: -Infinity, bottom: Infinity };
  for (let at = list; at.parent && !isPage(at); at = at.parent) {
    if (!at.overflow) continue;
    const { top, bottom } = boundsOf(at);
    Object.assign(view, { top: Math.max(view.top, top), bottom: Math.min(view.bottom, bottom) });
    if (at.overflows) break;
  }
  return view.bottom - view.top < 2 * innerHeight ? view : { ...view, top: 0, bottom: innerHeight };
}
