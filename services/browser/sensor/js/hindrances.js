// A probe that finds what keeps an element from being seen or pressed. It changes nothing, and does not scroll.

import { matches, parentNode, rootOf } from './natives.js';

/** @typedef {{kind: string, by?: number, property?: string}} Hindrance `by` is the mirrored element at fault. */

/**
 * @param {number[]} ids The element and its ancestors, nearest first.
 * @param {string[]} properties Those whose values are wanted.
 */
export function hindrances(ids, properties) {
  const { sensor } = /** @type {any} */ (globalThis);
  /** @type {Element[]} */
  const chain = ids.map((id) => sensor.element(id));
  const styles = chain.map((element) => getComputedStyle(element));
  /** @type {(kind: string, level: number, property?: string) => Hindrance | undefined} */
  const at = (kind, level, property) => level < 0 ? undefined : { kind, by: ids[level], property };
  /** @type {(kind: string, property: string, value: RegExp) => Hindrance | undefined} */
  const anywhere = (kind, property, value) => at(kind, styles.findLastIndex((style) => value.test(style.getPropertyValue(property))), property);
  /** @type {(kind: string, property: string, value: RegExp) => Hindrance | undefined} */
  const handedDown = (kind, property, value) => {
    const unaffected = styles.findIndex((style) => !value.test(style.getPropertyValue(property)));
    return at(kind, (unaffected < 0 ? styles.length : unaffected) - 1, property);
  };
  const closed = chain.findIndex((element, i) => i > 0 && matches(element, 'details:not([open])') && !matches(chain[i - 1], 'summary'));
  const unrendered = anywhere('style', 'display', /^none$/) ?? at('closed', closed) ??
    at('style', styles.findLastIndex((style, i) => i > 0 && style.contentVisibility === 'hidden'), 'content-visibility');
  const hidden = unrendered ?? handedDown('style', 'visibility', /^(hidden|collapse)$/) ?? anywhere('style', 'opacity', /^0$/) ??
    anywhere('style', 'clip', /^rect\([01]px, [01]px, [01]px, [01]px\)$/) ?? anywhere('style', 'clip-path', /^inset\((50|100)%\)$/);
  const deaf = at('inert', chain.findLastIndex((element) => matches(element, '[inert]'))) ?? handedDown('deaf', 'pointer-events', /^none$/);

  /** @type {(side: string) => Hindrance} */
  function offPage(side) {
    const pulls = (/** @type {string} */ property) => styles.findIndex((style) => parseFloat(style.getPropertyValue(property)) < -100);
    return at('outside', pulls(side), side) ?? at('outside', pulls(`margin-${side}`), `margin-${side}`) ??
      anywhere('outside', 'transform', /^matrix/) ?? { kind: 'outside' };
  }

  /** @returns {Hindrance | undefined} */
  function byPlace() {
    const rects = [...Element.prototype.getClientRects.call(chain[0])].filter(({ width, height }) => width >= 1 && height >= 1);
    if (!rects.length) return styles[0].display === 'contents' ? undefined : { kind: 'empty' };
    let { left, top, right, bottom } = rects[0], position = styles[0].position;
    for (let i = 1; i < chain.length && !matches(chain[i], 'html, body'); i++) {
      // A box clips only what it contains, which a positioned element may not be.
      const anchors = styles[i].transform !== 'none' || styles[i].filter !== 'none' || /paint|layout|strict|content/.test(styles[i].contain);
      if (!anchors && (position === 'fixed' || (position === 'absolute' && styles[i].position === 'static'))) continue;
      position = styles[i].position;
      if (/^(inline|contents)$/.test(styles[i].display)) continue;
      const clip = Element.prototype.getBoundingClientRect.call(chain[i]), { overflowX, overflowY } = styles[i];
      if (overflowX !== 'visible') [left, right] = [Math.max(left, clip.left), Math.min(right, clip.right)];
      if (overflowY !== 'visible') [top, bottom] = [Math.max(top, clip.top), Math.min(bottom, clip.bottom)];
      if (right - left >= 1 && bottom - top >= 1) continue;
      const scrolls = clip.width >= 1 && clip.height >= 1 && /auto|scroll/.test(right - left < 1 ? overflowX : overflowY);
      return scrolls ? at('scrolled', i) : at('clipped', i, 'overflow');
    }
    if (right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight) {
      const beforeStart = bottom + scrollY <= 0 || (styles.at(-1)?.direction === 'ltr' && right + scrollX <= 0);
      return position === 'fixed' || beforeStart ? offPage(right <= 0 ? 'left' : bottom <= 0 ? 'top' : left >= innerWidth ? 'right' : 'bottom') : { kind: 'scrolled' };
    }
    const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2, y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
    const hit = rootOf(chain[0]).elementFromPoint(x, y);
    const isOwn = !hit || Node.prototype.contains.call(chain[0], hit) || (chain.includes(hit) && (!!deaf || !!hit.shadowRoot));
    if (isOwn) return undefined;
    let cover = /** @type {Node | null} */ (hit);
    while (cover && !sensor.idOf(cover)) cover = parentNode(cover);
    return cover === chain[0] ? undefined : { kind: 'covered', by: cover ? sensor.idOf(cover) : 0 };
  }

  return {
    rendered: !unrendered,
    hindrances: [hidden ?? byPlace(), deaf].filter(Boolean),
    values: Object.fromEntries(properties.map((name) => [name, styles[0].getPropertyValue(name).slice(0, 500)])),
  };
}
