// A probe that reads the geometry and styles of a document's elements, for a checkpoint.

import { matches } from './natives.js';

/** @type {(element: Element, name: string) => number} */
const metric = (element, name) => Reflect.get(Element.prototype, name, element);

/**
 * @param {number[]} ids Mirrored elements.
 * @param {string[]} properties
 * @returns {string} JSON. A box is null for an element without one.
 */
export function measure(ids, properties) {
  const moving = new Set(document.getAnimations().flatMap(({ playState, effect }) =>
    playState === 'running' && effect instanceof KeyframeEffect && !effect.pseudoElement && effect.getTiming().iterations === Infinity ? effect.target : []));
  /** @type {Map<string, number>} */
  const styles = new Map();
  const boxes = ids.map((id) => {
    /** @type {Element} */
    const element = /** @type {any} */ (globalThis).sensor.element(id);
    if (!Element.prototype.checkVisibility.call(element)) return null;
    const { x, y, width, height } = Element.prototype.getBoundingClientRect.call(element);
    const computed = Element.prototype.computedStyleMap.call(element);
    // A border that is not drawn still has a computed width.
    const valueOf = (/** @type {string} */ name) => name === 'border-width' ? getComputedStyle(element).borderWidth : `${computed.get(name) ?? ''}`;
    // Two deployments have their pictures at two origins.
    const style = properties.map((name) => valueOf(name).slice(0, 300)).join('\n').replaceAll(`"${location.origin}/`, '"/');
    if (!styles.has(style)) styles.set(style, styles.size);
    const root = element === document.scrollingElement, inline = !metric(element, 'clientWidth') && `${computed.get('display')}` === 'inline';
    return {
      x, y, width, height, inline,
      style: styles.get(style),
      left: root ? 0 : metric(element, 'scrollLeft'),
      top: root ? 0 : metric(element, 'scrollTop'),
      across: inline ? 0 : metric(element, 'scrollWidth') - metric(element, 'clientWidth'),
      down: inline ? 0 : metric(element, 'scrollHeight') - metric(element, 'clientHeight'),
      pointed: matches(element, ':hover, :focus'),
      animated: moving.has(element),
    };
  });
  const page = document.scrollingElement ?? document.documentElement;
  return JSON.stringify({
    boxes,
    styles: [...styles.keys()],
    left: scrollX,
    top: scrollY,
    viewport: { width: innerWidth, height: innerHeight },
    page: { width: page.scrollWidth + innerWidth - page.clientWidth, height: page.scrollHeight },
  }, (_, value) => value === false || value === 0 ? undefined : value);
}
