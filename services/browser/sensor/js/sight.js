// Measures what no scrolling brings into view. Only elements that can move or clip are measured, and what lies
// within them as far as it sticks out.

import { onHook } from './channel.js';
import { colourOf, mayBeSwatch } from './colour.js';
import { boundsOf, clickListeners, delegates, recordOf } from './facts.js';
import { OUT_OF_SIGHT, PARTIAL, PINHOLE, POINTER } from './flags.js';
import { MASKED, MOVABLE } from './rules.js';
import { drawsPart, mayDrawPart } from './windowed.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Region In the viewport's coordinates. */

/** A box no thicker than this shows nothing but its borders. */
const THIN = 2;
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const EMPTY_MASK = /^rect\((\S+), (\S+), \1, \2\)$|^rect\(1px, 1px, 1px, 1px\)$|^(inset\(([5-9]\d|100)%|circle\(0(px|%))/;

/** @type {Set<Mirrored>[]} */
const [measurable, swatches, windowed] = [new Set(), new Set(), new Set()];
/** @type {Map<Mirrored, number>} The flags of the last measuring. */
let findings = new Map();
/** @type {Map<Mirrored, Region>} Where an element's content can be seen, for one measuring. */
const openings = new Map();
/** @type {Region} */
let pageRegion = NOWHERE;

const wheelListeners = new WeakSet();
onHook('wheels', (element) => wheelListeners.add(element));

/** @type {(record: Mirrored) => boolean} */
const isPage = ({ tag, parent }) => !parent || tag === 'html' || tag === 'body';
/** @type {(record: Mirrored) => boolean} */
const isShape = ({ node }) => node instanceof SVGGeometryElement;

/** @type {(record: Mirrored) => boolean} */
const isOffered = ({ node, styleFlags, parent }) => clickListeners.has(node) || !!(styleFlags & ~(parent?.styleFlags ?? 0) & POINTER) ||
  (!!(styleFlags & POINTER) && node instanceof SVGGeometryElement);

/**
 * Decides, whenever an element's style or children have changed, whether it has to be measured.
 * @param {Mirrored} record
 */
export function enrol(record) {
  if (isPage(record)) return;
  const shown = !record.unrendered && !record.deferred;
  const clips = record.overflow !== '' && (record.children.length > 0 || record.tag === 'iframe');
  const offered = isOffered(record) && (isShape(record) || (!record.children.length && record.display !== 'inline'));
  include(measurable, record, shown && (clips || offered || record.bits & (MOVABLE | MASKED)));
  // One that has a colour stays until the next measuring has taken it away.
  include(swatches, record, record.colour || (shown && mayBeSwatch(record)));
  include(windowed, record, shown && mayDrawPart(record));
}

/** @type {(set: Set<Mirrored>, record: Mirrored, wanted: unknown) => void} */
const include = (set, record, wanted) => void (wanted ? set.add(record) : set.delete(record));

/** @param {Mirrored} record */
export function withdraw(record) {
  for (const table of [measurable, swatches, windowed, findings]) table.delete(record);
}

/**
 * Brings every record's `sightFlags` and `colour` up to date.
 * @param {(record: Mirrored) => void} report Told of each record that has changed.
 */
export function measureSight(report) {
  const former = findings, visited = new Set();
  findings = new Map();
  if (measurable.size) pageRegion = reachOfPage();
  for (const record of measurable) if (!visited.has(record)) measureFrom(record, visited);
  for (const record of windowed) if (drawsPart(record, viewAround(record))) findings.set(record, (findings.get(record) ?? 0) | PARTIAL);
  openings.clear();
  for (const record of [...former.keys(), ...findings.keys()]) {
    const flags = findings.get(record) ?? 0;
    if (flags === record.sightFlags) continue;
    record.sightFlags = flags;
    report(record);
  }
  for (const record of swatches) {
    const colour = !record.deferred && mayBeSwatch(record) ? colourOf(record, boundsOf(record)) : '';
    if (colour === record.colour) continue;
    record.colour = colour;
    report(record);
  }
}

/**
 * @param {Mirrored} top
 * @param {Set<Mirrored>} visited
 */
function measureFrom(top, visited) {
  /** @type {[Mirrored, boolean, boolean][]} A record, whether its parent is out of sight, and whether it may differ. */
  const stack = [[top, false, false]];
  for (let next; (next = stack.pop());) {
    const [record] = next, own = measurable.has(record);
    let [, out, varies] = next, flags = 0;
    if (own) visited.add(record);
    const box = (own || varies) && hasPlace(record, own) ? boundsOf(record) : null;
    if (box && (box.width || box.height || Element.prototype.getClientRects.call(record.node).length)) {
      const region = regionOf(record), sealed = own && isSealed(record, box);
      out = sealed || !overlaps(box, region) || isEmpty(record, box);
      if (sealed && box.width <= THIN && box.height <= THIN && (record.position === 'absolute' || box.width === 1)) flags = PINHOLE;
      const cut = !out && !encloses(region, box), mayStickOut = out || varies || record.overflow !== '';
      varies = !sealed && region !== NOWHERE && !record.overflows && (cut || (mayStickOut && spills(record)));
    }
    if (out) findings.set(record, flags | OUT_OF_SIGHT);
    if (!out && !varies) continue;
    for (const child of record.children) if (child.tag && !child.unrendered && !child.deferred) stack.push([child, out, varies]);
  }
}

/**
 * Whether an element that could be clicked has nothing to click. A line is a shape, though it has no height.
 * @type {(record: Mirrored, box: DOMRect) => boolean}
 */
const isEmpty = (record, { width, height }) => isShape(record) ? !width && !height :
  (!width || !height) && !record.children.length && isOffered(record) && !record.before && !record.after;

/**
 * Whether an element has a place of its own. Words that a line's end cuts off are still part of their sentence.
 * @type {(record: Mirrored, movable: boolean) => boolean}
 */
const hasPlace = ({ display, node, tag }, movable) => display === 'inline' ?
  tag === 'iframe' || (movable && (node instanceof SVGGeometryElement || getComputedStyle(node).position === 'relative')) : display !== 'contents';

/** @param {Mirrored} record */
function spills({ node, children }) {
  return children.some((child) => child.tag) && (node.scrollWidth > node.clientWidth + 1 || node.scrollHeight > node.clientHeight + 1);
}

/** @type {(box: DOMRect, region: Region) => boolean} */
const overlaps = (box, region) => region !== NOWHERE &&
  Math.min(box.right, region.right) - Math.max(box.left, region.left) >= Math.min(box.width / 2, THIN) &&
  Math.min(box.bottom, region.bottom) - Math.max(box.top, region.top) >= Math.min(box.height / 2, THIN);

/** @type {(region: Region, box: DOMRect) => boolean} */
const encloses = (region, box) => box.left >= region.left - THIN && box.right <= region.right + THIN &&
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
function regionOf(record) {
  for (let at = record; ;) {
    // A positioned box escapes whatever lies between it and the box that it is placed in.
    const placed = (at.position === 'absolute' || at.position === 'fixed') && at.node instanceof HTMLElement;
    const outer = placed ? recordOf(Reflect.get(HTMLElement.prototype, 'offsetParent', at.node)) : at.parent;
    if (!outer || isPage(outer)) return at.position === 'fixed' ? { left: 0, top: 0, right: innerWidth, bottom: innerHeight } : pageRegion;
    if (measurable.has(outer)) return openings.get(outer) ?? openingOf(outer);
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
function isSealed(record, box) {
  const [narrow, flat] = [box.width <= THIN, box.height <= THIN];
  if (narrow || flat) {
    const { overflow } = record;
    if ((narrow && overflow && !overflow.startsWith('visible')) || (flat && overflow && !overflow.endsWith('visible'))) return true;
    if (record.bits & MOVABLE && (!box.width || !box.height) && isScaledToNothing(getComputedStyle(record.node))) return true;
  }
  if (!(record.bits & MASKED)) return false;
  const style = getComputedStyle(record.node);
  return EMPTY_MASK.test(style.clipPath) || (record.position !== '' && EMPTY_MASK.test(style.clip));
}

/** @type {(style: CSSStyleDeclaration) => boolean} */
const isScaledToNothing = ({ scale, transform }) => /(^| )0( |$)/.test(scale) || /^matrix\((0, 0,|[^,]+, [^,]+, 0, 0,)/.test(transform);

/**
 * The box through which a list is seen.
 * @param {Mirrored} list
 * @returns {Region}
 */
function viewAround(list) {
  const view = { left: 0, right: 0, top: -Infinity, bottom: Infinity };
  for (let at = list; at.parent && !isPage(at); at = at.parent) {
    if (!at.overflow) continue;
    const { top, bottom } = boundsOf(at);
    Object.assign(view, { top: Math.max(view.top, top), bottom: Math.min(view.bottom, bottom) });
    if (at.overflows) break;
  }
  return view.bottom - view.top < 2 * innerHeight ? view : { ...view, top: 0, bottom: innerHeight };
}
