// What scripts say of an element without an attribute: through ElementInternals, or by naming its labels as elements.

import { onHook } from './channel.js';
import { attribute } from './natives.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

/** @type {WeakMap<Element, Map<string, string>>} */
const internals = new WeakMap();
export const formAssociated = new WeakSet();

/** @type {Map<string, string> | undefined} Of the element that the hooks are speaking of. */
let spokenOf;
onHook('internals', (element) => internals.set(element, spokenOf = internals.get(element) ?? new Map()));
onHook('form-associated', (element) => formAssociated.add(element));
onHook('internal', (/** @type {string} */ text) => {
  const [, property, value] = /^(\w+)=(.*)/s.exec(text) ?? [];
  if (property) spokenOf?.set(property.replace(/^aria/, 'aria-').toLowerCase(), value);
});

/** @param {Mirrored} record */
export const mayImply = ({ node, tag, attributes }) => (tag.includes('-') && internals.has(node)) ||
  (attributes.includes('aria-labelledby') && attribute(node, 'aria-labelledby') === '');

/**
 * Reports whether the record's implied attributes have changed.
 * @param {Mirrored} record
 */
export function readImplied(record) {
  const { node, implied: former } = record, said = new Map(internals.get(node));
  /** @type {Element[]} */
  const labels = attribute(node, 'aria-labelledby') === '' && node.ariaLabelledByElements || [];
  if (labels.length) said.set('aria-label', labels.map((label) => attribute(label, 'aria-label') ?? label.textContent).join(' '));
  record.implied = [...said].filter(([name, value]) => value && attribute(node, name) === null).flat();
  return record.implied.join('\n') !== former.join('\n');
}
