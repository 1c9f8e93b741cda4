// Reads plain facts off one element. What they mean is decided in Go.

import { onHook } from './channel.js';
import { attribute, matches } from './natives.js';
import { GENERATED, WATCHED, bitsOfClasses, contextFeatures, subjects, unescapeCSS } from './rules.js';

// The same bits as dom.Flags.
export const HIDDEN = 1, INVISIBLE = 2, COLLAPSED = 4, BLOCK = 8, INLINE_BOX = 16, POINTER = 32;
export const UPPERCASE = 64, LOWERCASE = 128, CAPITALIZE = 256, SCROLLABLE = 512, LISTENS = 1024;
export const CHECKED = 2048, INDETERMINATE = 4096, PASSWORD = 8192, MODAL = 16384;

/**
 * What the sensor last reported of a node.
 * @typedef {object} Mirrored
 * @property {number} id
 * @property {any} node
 * @property {string} tag Empty for text.
 * @property {Mirrored | null} parent
 * @property {Mirrored[]} children
 * @property {number} scope
 * @property {number} bits What the rule index says of it.
 * @property {string[]} attributes Names and values in turn.
 * @property {boolean} unrendered It or an ancestor has display: none.
 * @property {boolean} away It has been out of the document, where nothing observes it.
 * @property {boolean} overflows Its style lets it scroll.
 * @property {string} display
 * @property {number} styleFlags
 * @property {number} liveFlags
 * @property {string} before
 * @property {string} after
 * @property {string} value
 * @property {string} validation
 */

export const RECORD = Symbol('record');
/** @type {(node: any) => Mirrored | undefined} */
export const recordOf = (node) => node?.[RECORD];

export const clickListeners = new WeakSet(), keyListeners = new WeakSet();
export const passwords = new WeakSet(), foundInvalid = new WeakSet();

onHook('keys', (element) => keyListeners.add(element));

/** @param {Mirrored} record */
export function ruleBits(record) {
  const { attributes } = record;
  let bits = (subjects.get(record.tag) ?? 0) | (subjects.get('*') ?? 0);
  for (let i = 0; i < attributes.length; i += 2) {
    const name = attributes[i], value = attributes[i + 1];
    bits |= subjects.get(`[${name}`) ?? 0;
    if (name === 'id') bits |= subjects.get(`#${value.toLowerCase()}`) ?? 0;
    else if (name === 'class') bits |= classBits(value);
    else if (name === 'style' && value.includes('var(')) bits |= WATCHED;
  }
  return record.parent?.tag === 'slot' ? bits | (subjects.get('::slotted') ?? 0) : bits;
}

/** @param {string} classes */
function classBits(classes) {
  let bits = bitsOfClasses.get(classes);
  if (bits === undefined) {
    bits = classes.toLowerCase().split(/\s+/).reduce((all, name) => all | (subjects.get(`.${name}`) ?? 0), 0);
    bitsOfClasses.set(classes, bits);
  }
  return bits;
}

/**
 * Whether a change of an element's attributes can change which rules other elements match.
 * @param {string[]} before
 * @param {string[]} after
 */
export function reachesOthers(before, after) {
  const [had, has] = [before, after].map(featuresOf);
  return [...had.keys(), ...has.keys()].some((feature) => contextFeatures.has(feature) && had.get(feature) !== has.get(feature));
}

/** @param {string[]} attributes */
function featuresOf(attributes) {
  const features = new Map();
  for (let i = 0; i < attributes.length; i += 2) {
    const name = attributes[i].toLowerCase(), value = attributes[i + 1];
    features.set(`[${name}`, value);
    if (name === 'id') features.set(`#${value.toLowerCase()}`, value);
    if (name === 'class') for (const token of value.split(/\s+/)) features.set(`.${token.toLowerCase()}`, token);
  }
  return features;
}

/** @type {Record<string, number>} */
const TRANSFORMS = { uppercase: UPPERCASE, lowercase: LOWERCASE, capitalize: CAPITALIZE };

/**
 * Reports whether anything that Go is told has changed.
 * @param {Mirrored} record
 */
export function readStyle(record) {
  let flags = 0, display = '', before = '', after = '';
  record.overflows = false;
  if (!record.parent?.unrendered) {
    const style = getComputedStyle(record.node);
    display = record.tag === 'area' && record.parent?.tag === 'map' ? 'inline' : style.display || 'none';
    if (display !== 'none' && isFadedOut(record, style)) {
      display = 'none';
      record.bits |= WATCHED;
    }
    if (display === 'none') {
      flags = HIDDEN;
    } else {
      if (style.visibility !== 'visible') flags |= INVISIBLE;
      if (style.cursor === 'pointer') flags |= POINTER;
      flags |= TRANSFORMS[style.textTransform] ?? 0;
      if (display !== 'inline' && display !== 'contents') {
        flags |= /^(inline|ruby|math$)/.test(display) ? INLINE_BOX : BLOCK;
        const { overflow } = style;
        const clipped = !overflow.endsWith('visible') && style.maxHeight === '0px';
        if (clipped) record.bits |= WATCHED;
        if (clipped || style.contentVisibility === 'hidden') flags |= COLLAPSED;
        record.overflows = /auto|scroll/.test(overflow);
      }
      if (record.tag === 'dialog' && record.node.matches(':modal')) flags |= MODAL;
      if (record.bits & GENERATED) {
        before = generatedText(record.node, '::before');
        after = generatedText(record.node, '::after');
      }
    }
  }
  const changed = flags !== record.styleFlags || before !== record.before || after !== record.after;
  record.unrendered = display === '' || display === 'none';
  record.display = display;
  record.styleFlags = flags;
  record.before = before;
  record.after = after;
  return changed;
}

/**
 * What can be neither seen nor clicked is hidden. A field may still be the real one behind a drawing.
 * @type {(record: Mirrored, style: CSSStyleDeclaration) => boolean}
 */
const isFadedOut = ({ tag }, style) => style.opacity === '0' && style.pointerEvents === 'none' && !/^(input|textarea|select)$/.test(tag);

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === 'none' || style.visibility !== 'visible') return '';
  let text = '', apart = style.display !== 'inline';
  for (const [token, quoted] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)"])*\)|"((?:\\.|[^"\\])*)"|\//gs)) {
    // What follows a slash is the alternative text.
    if (token === '/') [text, apart] = ['', true];
    else text += unescapeCSS(quoted ?? '');
  }
  return text && apart ? ` ${text} ` : text;
}

/** @param {Mirrored} record */
export const hasLiveState = ({ tag, overflows }) => overflows || tag === 'input' || tag === 'textarea' || tag === 'select' || tag === 'option';

/**
 * Reads what can change with no mutation and no change of style, and reports whether it has.
 * @param {Mirrored} record
 */
export function readLiveState(record) {
  const { node } = record;
  let flags = 0, value = '', validation = '';
  if (node instanceof HTMLInputElement) {
    const { type } = node;
    if (type === 'checkbox' || type === 'radio') {
      flags = (node.checked ? CHECKED : 0) | (node.indeterminate ? INDETERMINATE : 0);
    } else {
      value = type === 'file' ? Array.from(node.files ?? [], (file) => file.name).join(', ') : node.value;
      if (type === 'password' || /-password\b|\bcc-(?:number|csc)\b/i.test(attribute(node, 'autocomplete') ?? '')) passwords.add(node);
      if (passwords.has(node)) flags = PASSWORD;
    }
    validation = validationOf(node, value);
  } else if (node instanceof HTMLTextAreaElement) {
    value = node.value;
    validation = validationOf(node, value);
  } else if (node instanceof HTMLOptionElement) {
    flags = node.selected ? CHECKED : 0;
  } else if (node instanceof HTMLSelectElement) {
    validation = validationOf(node, '');
  } else if (record.overflows && (node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1)) {
    flags = SCROLLABLE;
  }
  const changed = flags !== record.liveFlags || value !== record.value || validation !== record.validation;
  record.liveFlags = flags;
  record.value = value;
  record.validation = validation;
  return changed;
}

/**
 * An empty required field is not shown as invalid until a person has left it or tried to submit it.
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} field
 * @param {string} value
 */
function validationOf(field, value) {
  const message = field.validationMessage;
  return message && (value || foundInvalid.has(field) || field.validity.badInput || matches(field, ':user-invalid')) ? message : '';
}
