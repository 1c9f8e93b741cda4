// Selects a piece of an element's text.

import { askSelection, selectedText } from './clipboard.js';
import { drawingOf, focusField, keyTakerOf, kindOfField } from './fields.js';
import { isShown } from './natives.js';
import { elementOf, findSpot } from './pointer.js';
import { nearestRecord } from './records.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

/** @type {(record: Mirrored) => Text[]} */
const shownTexts = (record) => record.unrendered ? [] : record.tag ? record.children.flatMap(shownTexts) : [record.node];

/**
 * Spaces may differ, since a snapshot folds them and puts one between blocks.
 * @param {string} text
 * @param {string} wanted
 */
function occurrences(text, wanted) {
  const pattern = wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s*');
  return [...text.matchAll(new RegExp(pattern, 'g'))].map((match) => [match.index, match.index + match[0].length]);
}

/**
 * @param {Text[]} nodes
 * @param {number} start An offset into all of their text.
 * @param {number} end
 */
function rangeOver(nodes, start, end) {
  const range = new Range();
  for (const node of nodes) {
    if (start >= 0 && start < node.length) range.setStart(node, start);
    if (end > 0 && end <= node.length) range.setEnd(node, end);
    start -= node.length;
    end -= node.length;
  }
  return range;
}

/**
 * Selects the first occurrence of a text. An editor that draws its own selection has to be clicked at `from` and `to`.
 * @param {Mirrored} record
 * @param {boolean} centre
 * @param {string} wanted
 */
export function selectText(record, centre, wanted) {
  const element = elementOf(record), field = keyTakerOf(element), drawing = drawingOf(field);
  const hasOwnText = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const place = hasOwnText || field.isContentEditable || drawing !== field ? focusField(record, centre) : findSpot(record, centre);
  if ('problem' in place) return place;
  if (hasOwnText && (drawing === field || field.value.includes(wanted) && kindOfField(field) === 'plain')) {
    const found = occurrences(field.value, wanted);
    if (!found.length) return { problem: 'no-text', detail: wanted };
    if (field.selectionStart === null) field.select(); // a number or an address has no parts to select
    else field.setSelectionRange(found[0][0], found[0][1]);
    return { count: found.length };
  }
  const nodes = shownTexts(nearestRecord(drawing === field ? element : drawing) ?? record).filter((node) => !node.parentElement || isShown(node.parentElement));
  const found = occurrences(nodes.map((node) => node.data).join(''), wanted);
  if (!found.length) return { problem: 'no-text', detail: wanted };
  const range = rangeOver(nodes, found[0][0], found[0][1]), last = range.endContainer.parentElement;
  if (drawing === field) /** @type {any} */ (last)?.scrollIntoViewIfNeeded();
  const rects = [...range.getClientRects()], first = rects[0], final = rects[rects.length - 1];
  if (!first) return { problem: 'hidden' };
  const from = { x: first.left + 1, y: first.top + first.height / 2 }, to = { x: final.right - 1, y: final.top + final.height / 2 };
  if (drawing !== field) return { count: found.length, from, to };
  // The mouse would also click what the text is in. Toolbars for a selection appear on its release.
  getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  const release = { bubbles: true, composed: true, clientX: to.x, clientY: to.y, view: window };
  last?.dispatchEvent(new PointerEvent('pointerup', release));
  last?.dispatchEvent(new MouseEvent('mouseup', release));
  return { count: found.length, scrolled: true };
}

/** @param {boolean} drawn The editor draws its own selection. */
export const readSelection = (drawn) => drawn ? askSelection() : selectedText();
