// Sees what the page copies, and pastes without the system's clipboard.

import { onHook } from './channel.js';
import { shadowRootOf } from './records.js';

/** @typedef {Record<string, string>} Clip Text by its MIME type. */

const LONGEST_CLIP = 1 << 20;

export function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowRootOf(element)?.activeElement);) element = inner;
  return element === document.body ? null : element;
}

/**
 * @param {string} type
 * @param {Clip} clip
 * @returns {DataTransfer | null} What the event carried afterwards, if the page dealt with it.
 */
function offerClip(type, clip) {
  const clipboardData = new DataTransfer();
  for (const kind in clip) clipboardData.setData(kind, clip[kind]);
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  return (focusedElement() ?? document.body).dispatchEvent(event) ? null : clipboardData;
}

/**
 * Reports whether the page took it. Nothing is pasted otherwise.
 * @param {Clip} clip
 * @param {boolean} [orStopped] It counts if the page only keeps the event to itself, as where the field's value is ignored.
 */
export function offerPaste(clip, orStopped) {
  let bubbled = false;
  const noteBubbled = () => {
    bubbled = true;
  };
  addEventListener('paste', noteBubbled);
  const cancelled = !!offerClip('paste', clip);
  removeEventListener('paste', noteBubbled);
  return cancelled || (!!orStopped && !bubbled);
}

/** What an editor says that its selection holds, all of it, however little is drawn. Null if it does not say. */
export function askSelection() {
  const answer = offerClip('copy', {});
  return answer?.types.includes('text/plain') ? answer.getData('text/plain') : null;
}

/** @type {Clip | undefined} */
let copiedClip;
onHook('copied', (text) => {
  copiedClip = { 'text/plain': `${text}` };
});

export function selectedText() {
  const field = focusedElement();
  if (field instanceof HTMLInputElement && field.type === 'password') return '';
  const isField = (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) && field.selectionStart !== field.selectionEnd;
  return isField ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0) : `${getSelection()}`;
}

/** @param {Event} event */
function readCopy(event) {
  if (!event.isTrusted || !(event instanceof ClipboardEvent) || !event.clipboardData) return;
  const data = event.clipboardData;
  const entries = event.defaultPrevented ? data.types.map((kind) => [kind, data.getData(kind)]) : [['text/plain', selectedText()]];
  if (entries.some(([, text]) => text)) copiedClip = Object.fromEntries(entries);
}

// The data can be read only while the event lasts, and the page may stop it anywhere on its way.
for (const type of ['copy', 'cut']) {
  addEventListener(type, (event) => {
    if (!event.isTrusted) return;
    readCopy(event);
    for (const node of event.composedPath()) {
      node.removeEventListener(type, readCopy);
      node.addEventListener(type, readCopy, { once: true });
    }
  }, true);
}

/** What has been copied since the last call. */
export function takeCopied() {
  const clip = copiedClip;
  copiedClip = undefined;
  return clip && Object.fromEntries(Object.entries(clip).slice(0, 8).map(([kind, text]) => [kind, text.slice(0, LONGEST_CLIP)]));
}

/** @type {{clip: Clip | null, refused: boolean} | undefined} */
let expectedPaste;

/**
 * Makes the paste that a key is about to cause one of this clip, whatever the system's clipboard holds.
 * @param {Clip | null} clip
 */
export function expectPaste(clip) {
  expectedPaste = { clip, refused: false };
  addEventListener('paste', checkPaste, true);
}

/** Reports whether a paste came, with nothing to paste. */
export function endPaste() {
  const refused = !!expectedPaste?.refused;
  expectedPaste = undefined;
  return refused;
}

/** @param {ClipboardEvent} event */
function checkPaste(event) {
  if (!expectedPaste || !event.isTrusted) return;
  const { clip } = expectedPaste, text = clip?.['text/plain'] ?? '';
  /** @type {(text?: string) => string | undefined} */
  const unspaced = (spaced) => spaced?.replace(/\s/g, '');
  // The browser's own paste keeps formatting and pictures.
  if (clip && unspaced(event.clipboardData?.getData('text/plain')) === unspaced(text)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (!clip) expectedPaste.refused = true;
  else if (!offerPaste(clip)) document.execCommand('insertText', false, text);
}
addEventListener('paste', checkPaste, true);
