// Which nodes are mirrored.

import { clickListeners } from './facts.js';
import { localName, nodeType } from './natives.js';

const SKIPPED = new Set(['head', 'script', 'style', 'noscript', 'template', 'link', 'meta', 'source', 'track', 'param', 'base']);
const SVG_KEPT = new Set(['svg', 'g', 'a', 'title', 'text', 'tspan', 'textpath', 'foreignobject', 'switch']);

/**
 * The tag under which a node is mirrored: empty for text, and null if it is not mirrored.
 * @param {Node} node
 * @param {string} parentTag
 */
export function tagOf(node, parentTag) {
  const type = nodeType(node);
  if (type !== Node.ELEMENT_NODE) return type === Node.TEXT_NODE || type === Node.CDATA_SECTION_NODE ? '' : null;
  const element = /** @type {Element} */ (node);
  const tag = localName(element).toLowerCase();
  if (SKIPPED.has(tag)) return null;
  const shape = SVG_KEPT.has(parentTag) && !SVG_KEPT.has(tag) && element instanceof SVGElement;
  return shape && !mayBeTarget(element) ? null : tag;
}

/**
 * Most shapes only draw an icon. One that a style sheet or a script can single out may be a bar, a seat or a country.
 * @param {Element} shape
 */
function mayBeTarget(shape) {
  if (clickListeners.has(shape) || shape.matches('use, [role], [aria-label], [tabindex], [onclick], :has(> title)')) return true;
  return shape.matches('path, rect, circle, ellipse, polygon, image') &&
    (shape.matches('[id], [class], [cursor], [style*=cursor]') || shape.getAttributeNames().some((name) => name.startsWith('data-')));
}
