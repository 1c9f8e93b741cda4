// The sensor's side of the file pickers that pickers.js keeps open.

import { onHook, tellHooks } from './channel.js';
import { matches, schedule } from './natives.js';
import { elementAt } from './pointer.js';

const PICK_LIMIT = 2000;

/** @type {'' | 'file' | 'files' | 'folder'} */
let pickerWants = '';
let picked = Promise.resolve();
let notePicked = () => {};
onHook('picker', (wants) => {
  pickerWants = wants;
});
onHook('picked', () => notePicked());

/** What this document's open picker wants, and a point at which a drop reaches the document. */
export function describePicker() {
  const points = [0.5, 0.02, 0.9].flatMap((across) => [0.5, 0.02, 0.9].map((down) => ({ x: innerWidth * across, y: innerHeight * down })));
  const point = points.find(({ x, y }) => !matches(elementAt(x, y) ?? document.documentElement, 'iframe, frame, object, embed'));
  return { wants: pickerWants, ...point };
}

/** @param {boolean} withFiles They are about to be dropped. Otherwise the picker is cancelled. */
export function answerPicker(withFiles) {
  pickerWants = '';
  picked = new Promise((resolve) => {
    notePicked = resolve;
    schedule(resolve, PICK_LIMIT);
  });
  tellHooks(withFiles ? 'await-files' : 'cancel-picker');
}

export const awaitPicked = () => picked.then(() => tellHooks('cancel-picker'));

/** @type {HTMLInputElement | undefined} */
let probe;

/** An input outside the document, with which to see whether the browser can read a path. */
export const probeInput = () => probe = Object.assign(/** @type {HTMLInputElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'input')), { type: 'file' });

export const probedBytes = () => probe?.files?.[0]?.size;
