// Readies a field for text, enters it in the ways that need no input events, and reads back what the field holds.

import { askSelection, focusedElement, offerPaste } from './clipboard.js';
import { keyListeners } from './facts.js';
import { canHold, drawingOf, editContextOf, focusField, hasFocus, keyTakerOf, kindOfField, setPicker } from './fields.js';
import { isConnected, isShown, matches } from './natives.js';
import { elementOf } from './pointer.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

// A box for one character of a code is at most this many times as wide as its font is high.
const WIDEST_BOX = 5;
// Boxes may be wrapped more deeply, as long as no words stand among them.
const BOX_LEVELS = 3, WORDLESS_BOX_LEVELS = 6, FEWEST_BOXES = 3;
const MOST_DRAWN = 2000, WATCH_DRAWING_FOR = 6000;

/**
 * The text that is being entered. `part` is the field, or the piece of a rich one that is replaced. `boxes` are the
 * fields that the focus has passed through.
 * @type {{field: HTMLElement, part: HTMLElement, kind: import('./fields.js').FieldKind, text: string, boxes: Set<Element>}}
 */
let typing;

/**
 * What has happened since typing began: whether the browser has edited a field, and the nodes that the page has drawn.
 * @type {{edited: boolean, drawn: Set<Node>, until: number}}
 */
let aftermath = { edited: false, drawn: new Set(), until: 0 };
const drawingObserver = new MutationObserver((mutations) => {
  const { drawn, until } = aftermath;
  if (drawn.size > MOST_DRAWN || performance.now() > until) drawingObserver.disconnect();
  for (const { type, target, addedNodes } of mutations) for (const node of type === 'childList' ? addedNodes : [target]) drawn.add(node);
});
addEventListener('input', ({ isTrusted }) => {
  aftermath.edited ||= isTrusted;
}, true);

/** @type {(element: unknown) => element is HTMLInputElement | HTMLTextAreaElement} */
const hasValue = (element) => element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

/**
 * Focuses a field, selects what the text is to replace, and describes it.
 * @param {Mirrored} record
 * @param {boolean} centre
 * @param {{text: string, atCaret: boolean}} entry
 */
export function beginTyping(record, centre, { text, atCaret }) {
  const element = elementOf(record), field = keyTakerOf(element), part = field.contains(element) ? element : field;
  if (!hasValue(field) && !field.isContentEditable && !editContextOf(field) && !matches(field, '[role=textbox], [role=searchbox], [role=spinbutton]')) {
    return { problem: 'textless' };
  }
  if (field instanceof HTMLInputElement && !canHold(field, atCaret && field.type === 'number' ? `${text.replace(/^\./, '0.')}0` : text)) {
    return { problem: 'format', detail: field.type };
  }
  const hadCaret = hasValue(field) ? hasFocus(field) || !!field.selectionEnd : part.contains(getSelection()?.anchorNode ?? null);
  const place = focusField(record, centre);
  if ('problem' in place) return place;
  const kind = kindOfField(field);
  typing = { field, part, kind, text, boxes: new Set([field]) };
  aftermath = { edited: false, drawn: new Set(), until: performance.now() + WATCH_DRAWING_FOR };
  drawingObserver.observe(document, { subtree: true, childList: true, characterData: true });
  if (kind === 'picker') setPicker(/** @type {HTMLInputElement} */ (field), text);
  if (!atCaret || !hadCaret) selectField();
  if (atCaret && !hadCaret) collapseToEnd();
  const listens = [field, field.parentElement].some((each) =>
    each && each !== document.body && (keyListeners.has(each) || matches(each, '[onkeydown], [onkeypress], [onkeyup]')));
  const split = field instanceof HTMLInputElement ? splitOf(field, text) : '';
  const former = atCaret && (kind === 'plain' || kind === 'rich') && { before: heldBy(field), selected: selectedIn(field) };
  return { ...place, ...former, kind, listens, partial: part !== field, split };
}

/** @type {(field: HTMLElement) => string} */
const selectedIn = (field) => hasValue(field) && field.selectionEnd !== null ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd) : `${getSelection()}`;

/**
 * Whether a text is meant for a row of boxes that starts at the field: "characters" if each takes one, or else "groups".
 * @param {HTMLInputElement} field
 * @param {string} text
 */
function splitOf(field, text) {
  /** @type {(box: HTMLInputElement) => boolean} */
  const isSmall = (box) => box.maxLength === 1 || (box.maxLength < 0 && box.clientWidth <= WIDEST_BOX * parseFloat(getComputedStyle(box).fontSize));
  const overflows = field.maxLength > 0 && text.length > field.maxLength, characters = text.replace(/[\s-]/g, '').length;
  if (!overflows && (characters < FEWEST_BOXES || text.startsWith('-') || !isSmall(field))) return '';
  for (let row = field.parentElement, level = 0; row && level < WORDLESS_BOX_LEVELS; row = row.parentElement, level++) {
    if (level >= BOX_LEVELS && /[\p{L}\p{N}]/u.test(row.textContent)) break;
    const inputs = [...row.querySelectorAll('input')].filter(isShown), boxes = inputs.slice(inputs.indexOf(field));
    if (boxes.length >= characters && boxes.slice(0, characters).every(isSmall)) return 'characters';
    if (overflows && boxes[1]?.maxLength > 0) return 'groups';
  }
  return '';
}

/** Selects all that the text is to replace. An editor's own selection follows only its own key. */
export function selectField() {
  const { field, part, kind } = typing;
  if (!hasFocus(field)) field.focus();
  if (kind === 'plain' && hasValue(field)) field.select();
  else if (kind === 'rich' && part === field) document.execCommand('selectAll');
  else if (kind === 'rich') getSelection()?.selectAllChildren(part);
}

export function collapseToEnd() {
  if (typing.kind === 'plain') getSelection()?.modify('move', 'forward', 'documentboundary');
  else if (typing.kind === 'rich' && getSelection()?.rangeCount) getSelection()?.collapseToEnd();
}

/** Readies the box that the page has passed the focus to, and reports whether there is one. */
export function enterNextBox() {
  const box = focusedElement();
  if (!box || typing.boxes.has(box)) return !!box;
  if (!hasValue(box) && !matches(box, '[role=spinbutton], [contenteditable]')) return false;
  typing.boxes.add(box);
  if (hasValue(box)) box.select();
  return true;
}

/** @type {(text: string) => string} */
const asMarkup = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
/** @type {(text: string, tag: string) => string} */
const asBlocks = (text, tag) => text.split('\n').map((line) => `<${tag} style="white-space: pre-wrap">${asMarkup(line) || '<br>'}</${tag}>`).join('');

/**
 * Reports whether the page took the paste. Rich editors keep blank lines and spaces only from markup.
 * @param {string} text
 * @param {boolean} withMarkup
 */
export function pasteText(text, withMarkup) {
  return offerPaste({ 'text/plain': text, ...withMarkup && { 'text/html': asBlocks(text, 'p') } }, typing.kind === 'console');
}

/**
 * The browser lays the field out again for each line that is inserted as text, and only once for markup.
 * @param {string} text
 */
export function insertLines(text) {
  const { field } = typing, plain = hasValue(field) || field.contentEditable === 'plaintext-only';
  return document.execCommand('insertHTML', false, plain ? asMarkup(text) : asBlocks(text, 'div'));
}

/**
 * The text of a rich field as a person would copy it, with a line for each block.
 * @param {Element} root
 * @param {string} [skipped] A selector.
 */
function writtenIn(root, skipped = 'style, script') {
  let text = '', open = false;
  const endLine = () => {
    if (open) text += '\n';
    open = false;
  };
  /** @param {Element} element */
  function read(element) {
    const keepsSpace = getComputedStyle(element).getPropertyValue('white-space-collapse') !== 'collapse';
    for (const node of element.childNodes) {
      if (node instanceof Text) {
        const piece = keepsSpace ? node.data : node.data.replace(/\n[ \t\n]*/g, ' ').replace(open ? /^$/ : /^ +/, '');
        text += piece;
        if (piece) open = !piece.endsWith('\n');
      } else if (node instanceof HTMLBRElement) {
        [text, open] = [`${text}\n`, false];
      } else if (node instanceof Element && !matches(node, skipped)) {
        const { display } = getComputedStyle(node), block = !/^(inline|contents|none)/.test(display);
        if (block) endLine();
        if (display !== 'none') read(node);
        if (block) endLine();
      }
    }
  }
  read(root);
  return text.replace(/\n$/, '');
}

/** @type {(field: Element) => string} */
const heldBy = (field) => hasValue(field) ? field.value : writtenIn(field, 'style, script, [aria-hidden=true]');

/** Says what the field holds, as far as the document shows. */
export function readTyping() {
  const { field, kind, text, boxes } = typing, focused = focusedElement();
  if (!isConnected(field)) return { gone: true };
  const held = kind === 'editor' ? writtenIn(drawingOf(field)) : [...boxes].map(heldBy).join('');
  /** @type {(words: string | null) => string} */
  const letters = (words) => words?.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase() ?? '';
  const sample = letters(text.trim().split(/[\n,;]/)[0].slice(0, 100));
  return {
    held,
    parts: boxes.size > 1 ? [...boxes].map(heldBy) : [],
    focused: hasFocus(field),
    edited: aftermath.edited,
    passedOn: focused !== field && focused instanceof HTMLInputElement && !focused.value,
    // The page has made something else of it, such as a tag or a line of its own editor.
    consumed: !held.trim() && !!sample && [...aftermath.drawn].some((node) => isConnected(node) && letters(node.textContent).includes(sample)),
  };
}

/** What an editor holds, once all of it is selected, or null if it does not say. */
export function readSelectedField() {
  const { field } = typing;
  return askSelection() ?? editContextOf(field)?.text ?? (hasValue(field) && field.value ? field.value : null);
}
