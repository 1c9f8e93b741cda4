// Whether a declaration that has begun or ceased to decide a property makes any difference to the eye.

import { matches, parentNode } from './natives.js';

const INHERITED_LOOK = /^(color|fill|font-.*)$/;
// The browser's own sheet styles these, so a page's value may differ from the default though it equals the parent's.
const STYLED_BY_BROWSER = 'a, button, input, select, textarea, h1, h2, h3, h4, h5, h6, b, strong, th, i, em, cite, small, sub, sup, code, pre, mark, ' +
  'u, s, del, ins, dialog, [popover]';
const AS_IF_UNSET = /^(\S+ (none|transparent|rgba\(0, 0, 0, 0\)|initial|unset)|(opacity|scale) 1|(\S*width|\S*height|z-index|left|right|top|bottom|flex-basis|background-size) auto|(order|flex-grow) 0|background-position-x 0(px|%)|flex-direction row)$/;
const MOST_TEXTS = 50;

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let swatchPad;

/** @type {(name: string, value: string) => string} */
function asComputed(name, value) {
  if (name === 'font-weight') return { normal: '400', bold: '700' }[value] ?? value;
  if (!/color$|^fill$/.test(name) || /var\(|currentcolor|inherit|initial|unset/i.test(value) || !CSS.supports('color', value)) return value;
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
 * @param {{element: Element, pseudo: string, name: string}} property
 * @param {string | undefined} is The value that the page gives it, if any.
 * @param {string | undefined} was
 */
export function makesNoDifference({ element, pseudo, name }, is, was) {
  const style = getComputedStyle(element, pseudo), value = style.getPropertyValue(name), parent = parentNode(element);
  const around = pseudo ? getComputedStyle(element) : parent instanceof Element ? getComputedStyle(parent) : undefined;
  if (pseudo && (style.display === 'none' || (pseudo !== '::marker' && style.content === 'none'))) return true;
  if (/^(left|right|top|bottom)$/.test(name) && style.position === 'static') return true;
  if (name === 'z-index' && style.position === 'static' && !/flex|grid/.test(around?.display ?? '')) return true;
  if (name.startsWith('border') && style.getPropertyValue(name.replace('color', 'width')) === '0px') return true;
  if (is !== undefined && was !== undefined && asComputed(name, is) === asComputed(name, was)) return true;
  const isPlain = !!pseudo || !matches(element, STYLED_BY_BROWSER), isInherited = INHERITED_LOOK.test(name);
  if ((is === undefined || was === undefined) && isPlain && !isInherited && AS_IF_UNSET.test(`${name} ${is ?? was}`)) return true;
  // A transition has yet to reach the value.
  if (Element.prototype.getAnimations.call(element, { subtree: true }).some((animation) => animation instanceof CSSTransition)) return false;
  if (is === undefined && asComputed(name, was ?? '') === asComputed(name, value)) return true;
  if (was === undefined && isInherited && isPlain && around?.getPropertyValue(name) === value) return true;
  return isInherited && !pseudo && name !== 'font-size' && isOverriddenWithin(element, name, value);
}
