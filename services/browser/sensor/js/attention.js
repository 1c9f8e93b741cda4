// Follows which elements match :hover, :active and the focus pseudo-classes, which change with no mutation.

import { matches } from './natives.js';

// In quirks mode a bare :hover or :active matches only links.
const ATTENDED_TO = ':is(:hover, :active, :focus-within)';
const STATES = [':is(:hover)', ':is(:active)', ':focus-within', ':focus', ':focus-visible'];

/** @type {Map<Element, string>} */
let attended = new Map();

/**
 * Returns the elements whose states have changed since the last call.
 * @param {Iterable<Document | ShadowRoot>} roots
 */
export function takeAttentionChanges(roots) {
  const former = attended;
  attended = new Map();
  for (const root of roots) {
    // Whatever is in one of these states has its host in one too.
    if (root instanceof ShadowRoot && !matches(root.host, ATTENDED_TO)) continue;
    for (const element of root.querySelectorAll(ATTENDED_TO)) {
      attended.set(element, STATES.filter((state) => matches(element, state)).join());
    }
  }
  return [...former.keys(), ...attended.keys()].filter((element) => former.get(element) !== attended.get(element));
}
