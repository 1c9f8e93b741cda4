// Whether a declaration that has begun or ceased to decide a property makes any difference to the eye.

import { matches, parentNode } from './natives.js';

const INHERITED_LOOK = /^(color|fill|font-.*|text-align)$/;
// The browser's own sheet styles these, so a page's value may differ from the default though it equals the parent's.
const STYLED_BY_BROWSER = 'a, button, input, select, textarea, h1, h2, h3, h4, h5, h6, b, strong, th, i, em, cite, small, sub, sup, code, pre, mark, ' +
  'u, s, del, ins, dialog, [popover]';
const FRAMED_BY_BROWSER = 'button, input, select, textarea, mark, hr, fieldset, iframe, dialog, [popover]';
const AS_IF_UNSET = new RegExp('^((?!display)\\S+ (none|transparent|rgba\\(0, 0, 0, 0\\)|initial|unset)|(opacity|scale) 1|' +
  '(\\S*width|\\S*height|z-index|left|right|top|bottom|flex-basis|background-size) auto|(order|flex-grow) 0|' +
  '(background-position-x|min-width|min-height) 0(px|%)|flex-direction row|position (static|relative))$');
// Not even the browser's own sheet sets these.
const NEVER_PRESET = /^(background-(image|position-x|size)|min-|max-|box-shadow|transform|opacity|flex|order)/;
const MOST_TEXTS = 50;

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let swatchPad;

/**
 * Writes a value as the browser would compute it, where that takes no layout.
 * @param {string} name
 * @param {string} declared
 * @param {CSSStyleDeclaration} style The element's computed style.
 * @param {CSSStyleDeclaration} around Its parent's.
 */
function asComputed(name, declared, style, around) {
  const value = declared.replace(/var\((--[\w-]+)(?:,([^()]*))?\)/g, (_, variable, fallback) => style.getPropertyValue(variable) || (fallback ?? '').trim());
  if (value === 'inherit') return around.getPropertyValue(name);
  if (name === 'font-weight') return { normal: '400', bold: '700' }[value] ?? value;
  const [, number, unit] = /^(-?[\d.]+)(r?em|%)$/.exec(value) ?? [];
  if (unit && (unit !== '%' || name === 'font-size')) {
    const base = unit === 'rem' ? getComputedStyle(document.documentElement) : name === 'font-size' ? around : style;
    return `${Number((Number(number) * parseFloat(base.fontSize) / (unit === '%' ? 100 : 1)).toPrecision(6))}px`;
  }
  if (!/color$|^fill$/.test(name) || /currentcolor|initial|unset|revert/i.test(value) || !CSS.supports('color', value)) return value;
  swatchPad ??= new OffscreenCanvas(1, 1).getContext('2d');
  return swatchPad ? String(Object.assign(swatchPad, { fillStyle: value }).fillStyle) : value;
}

/**
 * Whether all the text in an element has a value of its own for a property that it would inherit.
 * @type {(element: Element, name: string, value: string) => boolean}
 */
function isOverriddenWithin(element, name, value) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT, (text) => Number(!!text.nodeValue?.trim()) || NodeFilter.FILTER_SKIP);
  let texts = 0;
  while (walker.nextNode()) {
    const holder = /** @type {Element} */ (parentNode(walker.currentNode));
    if (++texts > MOST_TEXTS || getComputedStyle(holder).getPropertyValue(name) === value) return false;
  }
  return texts > 0;
}

/**
 * Whether a property has nothing to act on.
 * @type {(name: string, style: CSSStyleDeclaration, around: CSSStyleDeclaration, values: string) => boolean}
 */
function isInert(name, style, around, values) {
  if (name === 'display') return /flex|grid/.test(around.display) && !/flex|grid|none|table/.test(values);
  if (name === 'width') return style.display === 'table-cell' && /^\S+%$/.test(values);
  if (/^(left|right|top|bottom)$/.test(name)) return style.position === 'static';
  if (name === 'z-index') return style.position === 'static' && !/flex|grid/.test(around.display);
  if (name === 'justify-content' || name === 'flex-direction') return !/flex|grid/.test(style.display);
  return /^border.*color/.test(name) && style.getPropertyValue(name.replace('color', 'width')) === '0px';
}

/**
 * @param {{element: Element, pseudo: string, name: string}} property
 * @param {import('./cascade.js').Declared} [present] What the page gives it, if anything.
 * @param {import('./cascade.js').Declared} [former]
 */
export function makesNoDifference({ element, pseudo, name }, present, former) {
  const style = getComputedStyle(element, pseudo), value = style.getPropertyValue(name), parent = parentNode(element);
  const around = getComputedStyle(!pseudo && parent instanceof Element ? parent : element);
  if (pseudo && (style.display === 'none' || (pseudo !== '::marker' && style.content === 'none'))) return true;
  const [is, was] = [present, former].map((one) => one && asComputed(one.name, one.value, style, around));
  if (is === was || isInert(name, style, around, `${is ?? ''} ${was ?? ''}`.trim())) return true;
  // A shorthand is told once, under its colour.
  if (/^(background|border)-/.test(name) && !name.endsWith('color') && [present, former].some((one) => one && one.name !== name)) return true;
  const isPlain = !!pseudo || !matches(element, /^(background|border)/.test(name) ? FRAMED_BY_BROWSER : STYLED_BY_BROWSER);
  const isInherited = INHERITED_LOOK.test(name);
  const isUnset = (/** @type {string | undefined} */ one) => one === undefined ? isPlain || NEVER_PRESET.test(name) : AS_IF_UNSET.test(`${name} ${one}`);
  if (!isInherited && isUnset(is) && isUnset(was)) return true;
  // A transition has yet to reach the value.
  if (Element.prototype.getAnimations.call(element, { subtree: true }).some((animation) => animation instanceof CSSTransition)) return false;
  if (was === asComputed(name, value, style, around)) return true;
  if (was === undefined && isInherited && isPlain && parent instanceof Element && around.getPropertyValue(name) === value) return true;
  return isInherited && !pseudo && name !== 'font-size' && isOverriddenWithin(element, name, value);
}
