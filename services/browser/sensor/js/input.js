// The sensor's methods for the pointer, the keyboard and forms.

import { endPaste, expectPaste } from './clipboard.js';
import { dropSpot, hasPassed, takeDrop } from './dragging.js';
import { drawingOf, focusField, selectOptions } from './fields.js';
import { isFormLeaving } from './forms.js';
import { findSpot, hoverSpot, spotInView, visiblePart } from './pointer.js';
import { aimPress, pressAssistively } from './press.js';
import { nearestRecord, records } from './records.js';
import { endWheeling, scroll, wheelOutcome } from './scrolling.js';
import { readSelection, selectText } from './selecting.js';
import { nextFrame } from './settle.js';
import { beginTyping, collapseToEnd, enterNextBox, insertLines, pasteText, readSelectedField, readTyping, selectField } from './typing.js';
import { answerPicker, awaitPicked, describePicker, probeInput, probedBytes } from './uploads.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */
/** @typedef {(record: Mirrored, centre: boolean, argument: any) => any} Prepare */

const OUT_OF_REACH = ['hidden', 'outside', 'unreachable', 'covered'];

/** @type {(prepare: Prepare) => Prepare} */
const orHover = (prepare) => (record, centre, argument) => {
  const result = prepare(record, centre, argument);
  return OUT_OF_REACH.includes(result.problem) ? { ...result, hover: hoverSpot(record, records.get(result.by)) } : result;
};

/**
 * Where a screenshot shows an element, if it does.
 * @param {number} id
 */
function exposedBox(id) {
  const record = records.get(id), surface = record?.tag ? nearestRecord(drawingOf(record.node)) : record;
  const part = surface && visiblePart(surface, window === top);
  const seen = part && (!visiblePart(surface) || spotInView(surface).point);
  return seen ? [part.x, part.y, part.width, part.height] : [0, 0, 0, 0];
}

/** @param {(prepare: Prepare) => Function} onTarget Makes a method that starts an action on an element. */
export const inputMethods = (onTarget) => ({
  aim: onTarget(orHover((record, centre, guarded) => guarded ? aimPress(record, centre) : findSpot(record, centre))),
  beginTyping: onTarget(orHover(beginTyping)),
  focusField: onTarget(orHover(focusField)),
  selectOptions: onTarget(orHover(selectOptions)),
  selectText: onTarget(orHover(selectText)),
  collapseToEnd, enterNextBox, insertLines, pasteText, readSelectedField, readTyping, selectField,
  readSelection, expectPaste, endPaste,
  letFormLeave: () => isFormLeaving() && nextFrame(),
  pressAssistively, dropSpot, hasPassed, takeDrop,
  scroll, wheelOutcome, endWheeling,
  exposedBoxes: (/** @type {number[]} */ ids) => ids.map(exposedBox),
  describePicker, answerPicker, awaitPicked, probeInput, probedBytes,
});
