// The colour of a small empty box, such as the dot that tells a status.

/** @typedef {import('./facts.js').Mirrored} Mirrored */

const SMALLEST = 5, LARGEST = 24;

/** @param {Mirrored} record */
export const mayBeSwatch = ({ tag, children, attributes, display }) => children.length === 0 && attributes.length > 0 &&
  display !== 'inline' && (tag === 'span' || tag === 'i' || tag === 'div');

/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

/**
 * Returns "r,g,b", or "" if the element is no dot of colour.
 * @param {Mirrored} record
 * @param {DOMRect} box
 */
export function colourOf({ node }, { width, height }) {
  if (Math.min(width, height) < SMALLEST || Math.max(width, height) > LARGEST || Math.abs(width - height) > 2) return '';
  const { backgroundColor } = getComputedStyle(node);
  let parts = backgroundColor.startsWith('rgb') ? backgroundColor.match(/[\d.]+/g)?.map(Number) : null;
  if (!parts) {
    // Only painting turns another colour space into this one.
    palette ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    if (!palette) return '';
    palette.reset();
    palette.fillStyle = backgroundColor;
    palette.fillRect(0, 0, 1, 1);
    parts = Array.from(palette.getImageData(0, 0, 1, 1).data, (part, i) => i < 3 ? part : part / 255);
  }
  return (parts[3] ?? 1) < 0.5 ? '' : parts.slice(0, 3).join();
}
