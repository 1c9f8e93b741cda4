// Tells what kind of field an element is, focuses it, and sets the few that take no keys.

import { askSelection, focusedElement } from './clipboard.js';
import { attribute, isShown, matches } from './natives.js';
import { clientBox, elementOf, findSpot, isInside, isOverlay } from './pointer.js';
import { records } from './records.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */
/** @typedef {import('./pointer.js').Problem} Problem */
/**
 * The same as in page/typing.go. A "plain" field has its text as its value, and a "rich" one as its content. An "editor"
 * or a "console" draws its text apart from the field that takes the keys; only an editor's can be replaced. A "segment"
 * is a part of a date, and a "picker" has no keyboard input that works in every locale.
 * @typedef {'plain' | 'rich' | 'editor' | 'console' | 'segment' | 'picker'} FieldKind
 */

const PICKERS = new Set(['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range']);
const DRAWING_LEVELS = 4, WIDEST_CARET = 100;

/**
 * A floating label or an editor's own drawing may lie over a field; a dialog's backdrop may not.
 * @param {Mirrored} field
 * @param {boolean} centre
 * @returns {Problem | {scrolled: boolean}}
 */
function reach(field, centre) {
  const element = elementOf(field), drawing = drawingOf(element);
  // Scrolling to a field that is kept out of sight would shift the drawing in its box.
  while (field.node !== drawing && drawing !== element && field.parent) field = field.parent;
  const spot = findSpot(field, centre);
  if (!('problem' in spot)) return { scrolled: spot.scrolled };
  if (field.unrendered || !isShown(element)) return spot;
  if (spot.problem !== 'covered') return { scrolled: true };
  const cover = records.get(spot.by ?? 0);
  for (let around = field.parent, level = 0; around && around.tag !== 'body' && level < 3; around = around.parent, level++) {
    if (isInside(cover?.node, around.node) && !isOverlay(cover, around)) return { scrolled: true };
  }
  return spot;
}

/** @type {(element: Element) => {text: string} | null | undefined} */
export const editContextOf = (element) => /** @type {any} */ (element).editContext;

/**
 * Whether a field takes keys for something else that shows the text.
 * @param {Element} field
 */
function isKeptFromSight(field) {
  if (!(field instanceof HTMLTextAreaElement) && !editContextOf(field)) return false;
  const { opacity, color, zIndex } = getComputedStyle(field), { width, height } = clientBox(field);
  return opacity === '0' || color === 'rgba(0, 0, 0, 0)' || +zIndex < 0 || width <= 2 || height <= 2 ||
    (!!field.parentElement && clientBox(field.parentElement).height <= 2 && getComputedStyle(field.parentElement).overflow !== 'visible');
}

/**
 * The box in which a field's text is drawn.
 * @param {HTMLElement} field
 */
export function drawingOf(field) {
  if (!isShown(field) || !isKeptFromSight(field)) return field;
  for (let box = field.parentElement, level = 0; box && level < DRAWING_LEVELS; box = box.parentElement, level++) {
    if (box.clientWidth > 20 && box.clientHeight > 10) return box;
  }
  return field;
}

/**
 * @param {HTMLElement} field It has the focus.
 * @returns {FieldKind}
 */
export function kindOfField(field) {
  if (field instanceof HTMLInputElement) return PICKERS.has(field.type) ? 'picker' : 'plain';
  if (editContextOf(field)) return 'editor';
  if (!(field instanceof HTMLTextAreaElement)) return matches(field, '[role=spinbutton]') ? 'segment' : field.isContentEditable ? 'rich' : 'console';
  if (!isKeptFromSight(field)) return 'plain';
  // An editor tells assistive tools of its text, or copies the caret's line. In a console, select-all is another key.
  const multiline = attribute(field, 'aria-multiline');
  if (multiline) return multiline === 'true' ? 'editor' : 'console';
  if (field.value || clientBox(field).width > WIDEST_CARET || askSelection() !== null) return 'editor';
  return field.value ? 'editor' : 'console'; // an older way to answer is to put the line in the field
}

/**
 * The element that takes the keys for an editable one.
 * @param {HTMLElement} element
 */
export function keyTakerOf(element) {
  if (element === document.documentElement && document.body?.isContentEditable) return document.body;
  if (matches(element, 'input, textarea')) return element;
  for (let around = element; around.parentElement; around = around.parentElement) {
    if (editContextOf(around) || (around.isContentEditable && (around === document.body || !around.parentElement.isContentEditable))) return around;
  }
  return element;
}

/** @param {Element} field */
export function hasFocus(field) {
  const focused = focusedElement() ?? (document.body?.isContentEditable ? document.body : null);
  return !!focused && (isInside(focused, field) || isInside(field, focused));
}

/**
 * @param {Mirrored} record
 * @param {boolean} centre
 * @returns {Problem | {scrolled: boolean}}
 */
export function focusField(record, centre) {
  const place = reach(record, centre);
  if ('problem' in place) return place;
  const field = keyTakerOf(elementOf(record));
  if (field === document.body) focus();
  field.focus({ preventScroll: true });
  return hasFocus(field) ? place : { problem: 'unfocusable' };
}

/** @param {Element} field */
function announce(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Whether an input's type lets it hold a text.
 * @param {HTMLInputElement} field
 * @param {string} text
 */
export function canHold({ type }, text) {
  const value = text.trim();
  if (type === 'range') return value !== '' && isFinite(+value);
  if (type === 'color') return /^#[\da-f]{6}$/i.test(value);
  if (!value || !(type === 'number' || PICKERS.has(type))) return true;
  return !!Object.assign(document.createElement('input'), { type, value: value.replace(/^\+/, '') }).value;
}

/**
 * @param {HTMLInputElement} field
 * @param {string} text
 */
export function setPicker(field, text) {
  field.value = text.trim();
  announce(field);
}

/**
 * @param {Mirrored} record A select element.
 * @param {boolean} centre
 * @param {string[]} wanted Labels or values.
 * @returns {Problem | {scrolled: boolean}}
 */
export function selectOptions(record, centre, wanted) {
  const place = reach(record, centre);
  if ('problem' in place) return place;
  const select = /** @type {HTMLSelectElement} */ (record.node), options = [...select.options];
  if (wanted.length > 1 && !select.multiple) return { problem: 'single' };
  /** @param {string | null} text */
  const fold = (text) => text?.replace(/\s+/g, ' ').trim().toLowerCase();
  const chosen = new Set();
  for (const name of wanted) {
    const option = options.find(({ label, ariaLabel }) => label === name || ariaLabel === name) ?? options.find(({ value }) => value === name) ??
      options.find(({ label, ariaLabel }) => fold(label) === fold(name) || fold(ariaLabel) === fold(name));
    if (!option) return { problem: 'no-option', detail: name };
    if (option.matches(':disabled')) return { problem: 'disabled-option', detail: name };
    chosen.add(option);
  }
  select.focus();
  for (const option of options) option.selected = chosen.has(option);
  announce(select);
  return place;
}
