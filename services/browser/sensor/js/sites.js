// Learns what the slow timers of each call site do. A widget announces what it has already shown, a little later so
// that the words are not lost, and no reply needs to wait for that twice. An action's timer that has done nothing so far
// is no such case: it may be a debounce whose input has not yet mattered, or a lock against a second click.

import { onHook } from './channel.js';
import { closest, parentNode, schedule } from './natives.js';

const LIVE_REGION = '[aria-live=polite], [aria-live=assertive], [role=status], [role=log]';
// What a timer has changed may be drawn by a later frame.
const DRAWN_WITHIN = 40;

/** @type {Map<number, boolean>} Call sites that have had an effect, and whether it has only ever been to announce. */
const announces = new Map();
/** @type {Map<number, number>} The sites that have just fired, and how often. */
const fired = new Map();
/** @type {Map<Element, Set<number>>} The live regions that they have written to. */
const spoken = new Map();
/** @type {Set<number>} The sites that have fired, and have had the time to show what they did. */
const proven = new Set();
let edited = false, editedSincePress = false;
addEventListener('pointerdown', () => {
  editedSincePress = false;
}, true);

/**
 * Puts what happens next down to a site, counting from the end of the running callback.
 * @param {number} site
 */
function watchSite(site) {
  fired.set(site, (fired.get(site) ?? 0) + 1);
  queueMicrotask(() => schedule(() => {
    const left = (fired.get(site) ?? 0) - 1;
    if (left === 0) proven.add(site);
    if (left > 0) fired.set(site, left);
    else fired.delete(site);
  }, DRAWN_WITHIN));
}
onHook('fired', (site) => watchSite(+site));
onHook('yielded', () => fired.forEach((_, site) => watchSite(site)));
onHook('effect', () => fired.forEach((_, site) => announces.set(site, false)));

/** @param {MutationRecord} mutation */
export function judge({ type, target }) {
  const element = (fired.size || !edited || !editedSincePress) && (target instanceof Element ? target : parentNode(target));
  const region = element instanceof Element && type !== 'attributes' ? closest(element, LIVE_REGION) : null;
  if (type !== 'attributes' && !region) edited = editedSincePress = true;
  for (const site of fired.keys()) {
    if (region) spoken.set(region, (spoken.get(region) ?? new Set()).add(site));
    else announces.set(site, false);
  }
}

/** Starts a new action, whose changes are not an earlier timer's. */
export function armSites() {
  for (const [region, sites] of spoken) {
    const { width, height, right, bottom } = Element.prototype.getBoundingClientRect.call(region);
    const unseen = Math.max(width, height) <= 1 || right + scrollX <= 0 || bottom + scrollY <= 0;
    for (const site of sites) announces.set(site, unseen && announces.get(site) !== false);
  }
  spoken.clear();
  fired.clear();
  edited = false;
}

/**
 * Whether a timer can only tell of what the action has already shown.
 * @param {number} site
 */
export const onlyAnnounces = (site) => edited && !!announces.get(site);

/**
 * Whether a scroll's debounce has fired before and never to any effect, while the press has had one of its own.
 * @param {number} site
 */
export const endsScrollIdly = (site) => editedSincePress && proven.has(site) && !announces.has(site);
