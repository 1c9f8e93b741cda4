// Measures what no scrolling brings into view. Only elements that can move or clip are measured, and what lies
// within them as far as it sticks out. A drawer or a carousel is one of few of its kind, and is measured for every
// patch. What every row of a list has is measured where something has changed, and all over if the first one differs.

import { colourOf, mayBeSwatch } from './colour.js';
import { boundsOf, clickListeners } from './facts.js';
import { OUT_OF_SIGHT, PARTIAL, PINHOLE, POINTER } from './flags.js';
import { NOWHERE, THIN, encloses, forgetRegions, isPage, isSealed, overlaps, regionOf, viewAround } from './regions.js';
import { MASKED, MOVABLE } from './rules.js';
import { drawsPart, mayDrawPart } from './windowed.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

const FEW = 12;
/** How many nodes within a changed element are looked through for ones to measure. */
const NEARBY = 300;

/** @type {Map<string, Set<Mirrored>>} The elements that are measured, by tag and first class. */
const kinds = new Map();
/** @type {Set<Mirrored>[]} */
const [due, stirred] = [new Set(), new Set()];
let measuring = 0, viewportSize = '';

/** @type {(record: Mirrored) => boolean} */
const isShape = ({ node }) => node instanceof SVGGeometryElement;
/** @type {(record: Mirrored) => boolean} */
const isOffered = ({ node, styleFlags, parent }) => clickListeners.has(node) ||
  !!(styleFlags & POINTER && (!((parent?.styleFlags ?? 0) & POINTER) || node instanceof SVGGeometryElement));

/**
 * Decides, whenever an element has come or its style or children have changed, whether it has to be measured.
 * @param {Mirrored} record
 */
export function enrol(record) {
  if (isPage(record)) return;
  const { tag, children, attributes } = record, shown = !record.unrendered && !record.deferred;
  record.measured = shown && hasPlace(record) && (!!(record.bits & (MOVABLE | MASKED)) || (record.overflow !== '' && (children.length > 0 || tag === 'iframe')) ||
    (!children.length && isOffered(record)));
  record.windowed = shown && mayDrawPart(record);
  if (record.kind) withdraw(record);
  if (record.measured || record.windowed || (shown && mayBeSwatch(record))) {
    const classes = attributes.findIndex((name, i) => name === 'class' && i % 2 === 0);
    record.kind = `${tag}.${classes < 0 ? '' : attributes[classes + 1].split(' ', 1)[0]}`;
    kinds.set(record.kind, (kinds.get(record.kind) ?? new Set()).add(record));
  }
  if (record.kind || record.sightFlags || record.colour || record.varies || record.parent?.sightFlags || record.parent?.varies) due.add(record);
}

/** @param {Mirrored} record */
export function withdraw(record) {
  const kind = kinds.get(record.kind);
  if (kind?.delete(record) && !kind.size) kinds.delete(record.kind);
  if (kind) record.kind = '';
  due.delete(record);
  stirred.delete(record);
}

/**
 * Notes an element whose attributes, state or children have changed, which may move what is in it and round it.
 * @param {Mirrored} record
 */
export const stir = (record) => void stirred.add(record);

/**
 * Brings the records' `sightFlags` and `colour` up to date.
 * @param {(record: Mirrored) => void} report Told of each record that has changed.
 */
export function measureSight(report) {
  measuring++;
  const resized = viewportSize !== (viewportSize = `${innerWidth} ${innerHeight}`), passed = new Set();
  for (const record of stirred) {
    for (let at = record.parent; at && !passed.has(at); at = at.parent) if (passed.add(at) && at.kind) due.add(at);
    for (let nearby = [record], i = 0; i < nearby.length; i++) {
      if (nearby[i].kind) due.add(nearby[i]);
      if (nearby.length < NEARBY) nearby.push(...nearby[i].children.slice(0, NEARBY));
    }
  }
  for (const kind of kinds.values()) {
    const [first] = kind, { sightFlags, colour } = first, sampled = kind.size > FEW && !resized && !due.has(first);
    if (sampled) measureFrom(first, report);
    if (kind.size <= FEW || resized || sightFlags !== first.sightFlags || colour !== first.colour) for (const record of kind) due.add(record);
  }
  for (const record of due) if (record.measuredAt !== measuring) measureFrom(record, report);
  due.clear();
  stirred.clear();
  forgetRegions();
}

/**
 * @param {Mirrored} top
 * @param {(record: Mirrored) => void} report
 */
function measureFrom(top, report) {
  for (let stack = [top], record; (record = stack.pop());) {
    const { sightFlags, colour, varies } = record;
    measure(record);
    if (sightFlags !== record.sightFlags || colour !== record.colour) report(record);
    if (!varies && !record.varies && !((sightFlags ^ record.sightFlags) & OUT_OF_SIGHT)) continue;
    for (const child of record.children) if (child.tag) stack.push(child);
  }
}

/**
 * An element is as much in sight as its parent, unless it is measured itself or its parent's content `varies`.
 * @param {Mirrored} record
 */
function measure(record) {
  const { parent, measured } = record, shown = !record.unrendered && !record.deferred;
  let out = shown && !!((parent?.sightFlags ?? 0) & OUT_OF_SIGHT), varies = shown && !!parent?.varies, flags = 0;
  const box = (measured || varies) && hasPlace(record) ? boundsOf(record) : null;
  if (box && (box.width || box.height || Element.prototype.getClientRects.call(record.node).length)) {
    const region = regionOf(record), sealed = measured && isSealed(record, box);
    out = sealed || !overlaps(box, region) || isEmpty(record, box);
    if (sealed && box.width <= THIN && box.height <= THIN && (record.position === 'absolute' || box.width === 1)) flags = PINHOLE;
    const cut = !out && !encloses(region, box), mayStickOut = out || varies || record.overflow !== '';
    varies = !sealed && region !== NOWHERE && !record.overflows && (cut || (mayStickOut && spills(record)));
  }
  if (record.windowed && drawsPart(record, viewAround(record))) flags |= PARTIAL;
  record.sightFlags = out ? flags | OUT_OF_SIGHT : flags;
  record.colour = shown && record.kind && mayBeSwatch(record) ? colourOf(record, box ?? boundsOf(record)) : '';
  record.varies = varies;
  record.measuredAt = measuring;
}

/**
 * Whether an element that could be clicked has nothing to click. A line is a shape, though it has no height.
 * @type {(record: Mirrored, box: DOMRect) => boolean}
 */
const isEmpty = (record, { width, height }) => isShape(record) ? !width && !height :
  (!width || !height) && !record.children.length && isOffered(record) && !record.before && !record.after;

/**
 * Whether an element has a place of its own. Words that a line's end cuts off are still part of their sentence.
 * @type {(record: Mirrored) => boolean}
 */
const hasPlace = (record) => record.display === 'inline' ?
  record.position !== '' || record.tag === 'iframe' || (!record.children.length && isOffered(record) && isShape(record)) : record.display !== 'contents';

/** @param {Mirrored} record */
function spills({ node, children }) {
  return children.some((child) => child.tag) && (node.scrollWidth > node.clientWidth + 1 || node.scrollHeight > node.clientHeight + 1);
}
