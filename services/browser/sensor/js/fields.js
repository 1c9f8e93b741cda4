// Readies form fields for real key events, and sets the few that take none.

import { keyListeners } from './facts.js';
import { records, shadowRootOf } from './mirror.js';
import { matches } from './natives.js';
import { elementOf, findSpot, isInside } from './pointer.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */
/** @typedef {import('./pointer.js').Problem} Problem */

// Their keyboard input depends on the locale, or there is none.
const PICKERS = new Set(['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range']);

export function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowRootOf(element)?.activeElement);) element = inner;
  return element === document.body ? null : element;
}

/**
 * A floating label or an editor's own drawing may lie over a field; a dialog's backdrop may not.
 * @param {Mirrored} field
 * @param {boolean} centre
 * @returns {Problem | {scrolled: boolean, indirect?: boolean}}
 */
function reach(field, centre) {
  const spot = findSpot(field, centre);
  if (!('problem' in spot)) return spot;
  if (field.unrendered) return spot;
  if (spot.problem !== 'covered') return { scrolled: true, indirect: true };
  const cover = records.get(spot.by ?? 0);
  for (let around = field.parent, level = 0; around && around.tag !== 'body' && level < 3; around = around.parent, level++) {
    if (isInside(cover?.node, around.node) && !isOverlay(cover, around)) return { scrolled: true, indirect: true };
  }
  return spot;
}

/**
 * @param {Mirrored | undefined} record
 * @param {Mirrored} within
 */
function isOverlay(record, within) {
  for (; record && record !== within; record = record.parent ?? undefined) {
    if (getComputedStyle(record.node).position === 'fixed' || matches(record.node, 'dialog, [role=dialog]')) return true;
  }
  return false;
}

/** @param {Element} field */
function announce(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Focuses a field, and says how to enter text: "set" (done already), "keys", "insert", or "editor" (select all first).
 * @param {Mirrored} record
 * @param {boolean} centre
 * @param {string} text
 * @returns {Problem | {scrolled: boolean, indirect?: boolean, entry: string}}
 */
export function focusField(record, centre, text) {
  const place = reach(record, centre);
  if ('problem' in place) return place;
  const field = elementOf(record);
  field.focus();
  const focused = focusedElement() ?? (document.body?.isContentEditable ? document.body : null);
  if (!focused || !(isInside(focused, field) || isInside(field, focused))) return { problem: 'unfocusable' };
  if (!(field instanceof HTMLInputElement)) {
    const empty = field instanceof HTMLTextAreaElement && !field.value && !place.indirect;
    return { ...place, entry: empty ? 'insert' : 'editor' };
  }
  if (PICKERS.has(field.type)) {
    const { type, value: former } = field, value = text.trim();
    field.value = value;
    const taken = type === 'range' ? value !== '' && isFinite(+value) : type === 'color' ? /^#[\da-f]{6}$/i.test(value) : !value || field.value;
    if (!taken) {
      field.value = former;
      return { problem: 'format', detail: type };
    }
    announce(field);
    return { ...place, entry: 'set' };
  }
  field.select();
  const keyDriven = field.maxLength === 1 || [field, field.parentElement].some((element) =>
    element && element !== document.body && (keyListeners.has(element) || matches(element, '[onkeydown], [onkeypress], [onkeyup]')));
  return { ...place, entry: keyDriven ? 'keys' : 'insert' };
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
  /** @param {string} text */
  const fold = (text) => text.replace(/\s+/g, ' ').trim().toLowerCase();
  const chosen = new Set();
  for (const name of wanted) {
    const option = options.find(({ label }) => label === name) ?? options.find(({ value }) => value === name) ??
      options.find(({ label }) => fold(label) === fold(name));
    if (!option) return { problem: 'no-option', detail: name };
    if (option.matches(':disabled')) return { problem: 'disabled-option', detail: name };
    chosen.add(option);
  }
  select.focus();
  for (const option of options) option.selected = chosen.has(option);
  announce(select);
  return place;
}
