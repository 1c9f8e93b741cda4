// A probe that reads the geometry and styles of a document's elements, for a checkpoint.

import { matches } from './natives.js';

/** @type {(name: string) => (this: Element) => number} */
const getterOf = (name) => /** @type {any} */ (Object.getOwnPropertyDescriptor(Element.prototype, name)).get;

// For these getComputedStyle gives what layout made of the value. For the others it gives the same as
// computedStyleMap, in half the time.
const LAID_OUT = new Set(['line-height', 'inset', 'width', 'height', 'min-width', 'min-height', 'margin', 'padding', 'grid-template-columns', 'transform']);

/**
 * @param {number[]} ids Mirrored elements.
 * @param {string[]} properties
 * @returns {string} JSON. A box is null for an element without one.
 */
export function measure(ids, properties) {
  const moving = new Set(document.getAnimations().flatMap(({ playState, effect }) =>
    playState === 'running' && effect instanceof KeyframeEffect && !effect.pseudoElement && effect.getTiming().iterations === Infinity ? effect.target : []));
  const { checkVisibility, getBoundingClientRect, computedStyleMap } = Element.prototype;
  const [scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight] =
    ['scrollLeft', 'scrollTop', 'scrollWidth', 'scrollHeight', 'clientWidth', 'clientHeight'].map(getterOf);
  const laidOut = properties.map((name) => LAID_OUT.has(name)), display = properties.indexOf('display'), root = document.scrollingElement;
  /** @type {Map<string, number>} */
  const styles = new Map();
  const boxes = ids.map((id) => {
    /** @type {Element} */
    const element = /** @type {any} */ (globalThis).sensor.element(id);
    if (!checkVisibility.call(element)) return null;
    const { x, y, width, height } = getBoundingClientRect.call(element);
    const computed = computedStyleMap.call(element), resolved = getComputedStyle(element);
    const values = properties.map((name, i) => (laidOut[i] ? computed.get(name)?.toString() ?? '' : resolved.getPropertyValue(name)).slice(0, 300));
    const style = values.join('\n');
    if (!styles.has(style)) styles.set(style, styles.size);
    const inline = values[display] === 'inline' && !clientWidth.call(element), scrolls = !inline && element !== root;
    return {
      x, y, width, height,
      style: styles.get(style),
      inline: inline || undefined,
      left: (scrolls && scrollLeft.call(element)) || undefined,
      top: (scrolls && scrollTop.call(element)) || undefined,
      across: (!inline && scrollWidth.call(element) - clientWidth.call(element)) || undefined,
      down: (!inline && scrollHeight.call(element) - clientHeight.call(element)) || undefined,
      pointed: matches(element, ':hover, :focus') || undefined,
      animated: moving.has(element) || undefined,
    };
  });
  const page = root ?? document.documentElement;
  return JSON.stringify({
    boxes,
    // Two deployments have their pictures at two origins.
    styles: [...styles.keys()].map((style) => style.replaceAll(`"${location.origin}/`, '"/')),
    left: scrollX,
    top: scrollY,
    viewport: { width: innerWidth, height: innerHeight },
    page: { width: page.scrollWidth + innerWidth - page.clientWidth, height: page.scrollHeight },
  });
}
