// Editors and long lists draw only the rows in view. They place each row, or pad the rest, by its style attribute.

import { boundsOf } from './facts.js';
import { attribute } from './natives.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

const FEWEST_ROWS = 3, MOST_ROWS = 1000;
const OFFSET = /(?:^|[\s;])top:\s*(-?[\d.]+)px|translateY\((-?[\d.]+)px|translate(?:3d)?\([^,()]+,\s*(-?[\d.]+)px/;
const LENGTH = /(?:^|[\s;])(?:height|padding(?:-top|-bottom)?):[^;]*\d{3}(?:\.\d+)?px/;

/** @type {(record: Mirrored) => string} */
const inlineStyle = ({ tag, node }) => tag && (attribute(node, 'style') ?? '');

/**
 * How far down a script has placed an element, or NaN.
 * @param {Mirrored} record
 */
export function offsetOf(record) {
  const found = OFFSET.exec(inlineStyle(record));
  return found ? +(found[1] ?? found[2] ?? found[3]) : NaN;
}

/**
 * Sorts rows that are all placed by a script into the order in which they show.
 * @param {Mirrored[]} rows
 */
export function sortPlacedRows(rows) {
  if (rows.length < 2 || rows.some((row) => row.tag !== rows[0].tag || Number.isNaN(offsetOf(row)))) return;
  const offsets = new Map(rows.map((row) => [row, offsetOf(row)]));
  // Boxes that share an offset stand side by side, or are the cards of a board.
  if (new Set(offsets.values()).size === rows.length) rows.sort((a, b) => (offsets.get(a) ?? 0) - (offsets.get(b) ?? 0));
}

/** @type {(record: Mirrored) => boolean} */
const isBlank = ({ tag, children }) => tag !== '' && tag !== 'img' && tag !== 'canvas' && tag !== 'iframe' && children.length < 2 && children.every(isBlank);
/** @type {(record: Mirrored) => boolean} */
const isSpacer = (record) => LENGTH.test(inlineStyle(record)) && isBlank(record);

/** @param {Mirrored} list */
export function mayDrawPart(list) {
  const { children } = list;
  if (children.length < FEWEST_ROWS || children.length > MOST_ROWS || !children[0].tag || !children[1].tag) return false;
  return !Number.isNaN(offsetOf(children[0]) + offsetOf(children[1])) || LENGTH.test(inlineStyle(list)) ||
    children.some((child) => child.children.length < 2 && isSpacer(child));
}

/**
 * Whether a list's rows reach an edge of the view, and blank space for more rows lies beyond it.
 * @param {Mirrored} list
 * @param {{top: number, bottom: number}} view
 */
export function drawsPart(list, view) {
  const shown = list.children.filter((child) => child.tag && !child.unrendered);
  const rows = shown.filter((child) => !isSpacer(child));
  if (rows.length < FEWEST_ROWS || rows.some((row) => row.tag !== rows[0].tag) || rows.every(isBlank)) return false;
  const box = boundsOf(list), first = boundsOf(rows[0]), last = boundsOf(rows[rows.length - 1]);
  const height = view.bottom - view.top, step = (last.bottom - first.top) / rows.length;
  // Layers that lie over one another are no rows.
  if (last.top <= first.top || last.bottom - first.top < height / 2 || box.bottom < view.top || box.top > view.bottom) return false;
  const top = box.top - list.node.scrollTop, bottom = Math.max(box.bottom, top + list.node.scrollHeight);
  return (first.top <= view.top + step && first.top - top > 2 * step) || (last.bottom >= view.bottom - step && bottom - last.bottom > 2 * step) ||
    shown.some((child) => isSpacer(child) && boundsOf(child).height > height);
}
