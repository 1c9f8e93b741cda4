// Reads plain facts off one element. What they mean is decided in Go.

import { onHook } from './channel.js';
import {
  BLOCK, CAPITALIZE, CHECKED, COLLAPSED, DISCLOSED, EDITING_HOST, FLOATING, HIDDEN, INDETERMINATE, INLINE_BOX, INVISIBLE, LOWERCASE, MODAL,
  PASSWORD, POINTER, PREFORMATTED, SCROLLABLE, SIZELESS, TRANSPARENT, UNTOUCHABLE, UPPERCASE,
} from './flags.js';
import { attribute, matches } from './natives.js';
import { GENERATED, MOVABLE, UNUSUAL, bitsOfClasses, bitsOfInlineStyle, contextFeatures, subjects, unescapeCSS } from './rules.js';

/**
 * What the sensor last reported of a node.
 * @typedef {object} Mirrored
 * @property {number} id
 * @property {any} node
 * @property {string} tag Empty for text.
 * @property {Mirrored | null} parent
 * @property {Mirrored[]} children
 * @property {number} scope
 * @property {number} kin The ID of the element whose style it was first given, or 0.
 * @property {number} bits What the rule index says of it.
 * @property {string[]} attributes Names and values in turn.
 * @property {boolean} unrendered It or an ancestor has display: none.
 * @property {boolean} away It has been out of the document, where nothing observes it.
 * @property {boolean} overflows Its style lets it scroll.
 * @property {string} overflow Empty if it is visible.
 * @property {string} position Empty unless it is absolute or fixed, or an inline element that is relative.
 * @property {boolean} defers The browser may skip laying out its children, and measuring one would force that.
 * @property {boolean} deferred It lies within such an element.
 * @property {string} display
 * @property {number} styleFlags
 * @property {number} liveFlags
 * @property {string} kind Under which it is listed for measuring, or empty.
 * @property {boolean} measured It can move or clip.
 * @property {boolean} windowed It may be a list that draws only some of its rows.
 * @property {boolean} varies Some of its content may be in sight and some not.
 * @property {number} measuredAt
 * @property {number} sightFlags
 * @property {string} colour
 * @property {string[]} implied Names and values of the attributes that a script has set by other means.
 * @property {string} before
 * @property {string} after
 * @property {string} value
 * @property {string} validation
 */

export const RECORD = Symbol('record');
/** @type {(node: any) => Mirrored | undefined} */
export const recordOf = (node) => node?.[RECORD];

/** @type {(record: Mirrored) => DOMRect} */
export const boundsOf = ({ node }) => Element.prototype.getBoundingClientRect.call(node);

export const clickListeners = new WeakSet(), keyListeners = new WeakSet();
export const passwords = new WeakSet(), foundInvalid = new WeakSet(), editContextHosts = new WeakSet();

/** @type {WeakMap<Element, string>} What is written on the canvases of an element, where that is known. */
export const drawnTexts = new WeakMap();
export const delegates = new WeakSet();
onHook('delegates', (element) => element instanceof HTMLMediaElement || delegates.add(element));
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
    else if (name === 'style') bits |= bitsOfInlineStyle(value);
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
  const { node, parent, tag } = record;
  let flags = 0, display = '', before = '', after = '';
  record.overflow = record.position = '';
  record.defers = false;
  if (!parent?.unrendered) {
    const style = getComputedStyle(node);
    display = tag === 'area' && parent?.tag === 'map' ? 'inline' : style.display || 'none';
    flags = display === 'none' ? HIDDEN : inheritedFlags(record, style) | boxFlags(record, style, display);
    if (display !== 'none' && record.bits & GENERATED) {
      before = generatedText(node, '::before');
      after = generatedText(node, '::after');
    }
    if (tag === 'div' && display !== 'none' && drawnTexts.get(node)) [before, flags] = [drawnTexts.get(node) ?? '', flags | PREFORMATTED];
  }
  const changed = flags !== record.styleFlags || before !== record.before || after !== record.after;
  record.unrendered = display === '' || display === 'none';
  record.deferred = !!parent && (parent.deferred || (parent.defers && tag !== 'summary'));
  record.overflows = record.overflow !== '' && /auto|scroll/.test(record.overflow);
  record.display = display;
  record.styleFlags = flags;
  record.before = before;
  record.after = after;
  return changed;
}

/**
 * Sets all that `readStyle` would, for an element without generated text.
 * @param {Mirrored} from
 * @param {Mirrored} to
 */
export function copyStyle(from, to) {
  ({
    display: to.display, styleFlags: to.styleFlags, position: to.position, overflow: to.overflow, overflows: to.overflows,
    unrendered: to.unrendered, defers: to.defers, deferred: to.deferred,
  } = from);
}

/**
 * Each property that is read costs as much as all else that is done for an element, so the rare ones are read only
 * where a rule or the parent may give them.
 * @param {Mirrored} record
 * @param {CSSStyleDeclaration} style
 */
function inheritedFlags({ bits, parent }, style) {
  let flags = TRANSFORMS[style.textTransform] ?? 0;
  if (style.visibility !== 'visible') flags |= INVISIBLE;
  if (style.cursor === 'pointer') flags |= POINTER;
  const possible = bits & UNUSUAL ? ~0 : parent?.styleFlags ?? 0;
  if (possible & UNTOUCHABLE && style.pointerEvents === 'none') flags |= UNTOUCHABLE;
  if (possible & SIZELESS && style.fontSize === '0px') flags |= SIZELESS;
  if (possible & PREFORMATTED && /^(preserve|break-spaces)$/.test(style.whiteSpaceCollapse)) flags |= PREFORMATTED;
  return flags;
}

/**
 * @param {Mirrored} record
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 */
function boxFlags(record, style, display) {
  const { node, tag } = record;
  let flags = style.opacity === '0' && display !== 'contents' ? TRANSPARENT : 0;
  if (display === 'inline' && tag === 'iframe') record.overflow = 'clip';
  if (display === 'inline' && record.bits & MOVABLE && style.position === 'relative') record.position = 'relative';
  if (display === 'inline' || display === 'contents') return flags;
  flags |= /^(inline|ruby|math$)/.test(display) ? INLINE_BOX : BLOCK;
  const { overflow, contentVisibility } = style;
  if (overflow !== 'visible' && !display.startsWith('table-row')) record.overflow = overflow;
  if (contentVisibility === 'hidden') flags |= COLLAPSED;
  record.defers = contentVisibility !== 'visible';
  if (record.bits & MOVABLE) {
    const { position } = style;
    if (position === 'absolute' || position === 'fixed') [record.position, flags] = [position, flags | FLOATING];
  }
  if (tag === 'dialog' && node.matches(':modal')) flags |= MODAL;
  if (tag === 'details' && !node.open) {
    // While it closes by a transition, its content is still visible and on its way out.
    const content = getComputedStyle(node, '::details-content');
    if (content.contentVisibility === 'visible' && content.display !== 'none' && !content.transitionBehavior.includes('allow-discrete')) flags |= DISCLOSED;
    else record.defers = true;
  }
  return flags;
}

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

/**
 * A block of code is given whole wherever it is scrolled to, and a manual has thousands.
 * @param {Mirrored} record
 */
export const hasLiveState = ({ tag, overflows, node }) => (overflows && tag !== 'pre') || editContextHosts.has(node) || tag === 'body' ||
  tag === 'input' || tag === 'textarea' || tag === 'select' || tag === 'option';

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
  if (record.tag === 'body' ? document.designMode === 'on' : editContextHosts.has(node) && node.editContext) flags |= EDITING_HOST;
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
