// Learns which timers only speak to screen readers. A widget announces what it has already shown, a little later so
// that the words are not lost, and no reply needs to wait for that twice. A timer that has done nothing so far is no
// such case: it may be a debounce whose input has not yet mattered, or a lock against a second click.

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
let edited = false;

onHook('fired', (site) => {
  fired.set(+site, (fired.get(+site) ?? 0) + 1);
  // Counted from the end of the callback, however long that runs.
  queueMicrotask(() => schedule(() => {
    const left = (fired.get(+site) ?? 0) - 1;
    if (left > 0) fired.set(+site, left);
    else fired.delete(+site);
  }, DRAWN_WITHIN));
});
onHook('effect', (site) => announces.set(+site, false));

/** @param {MutationRecord} mutation */
export function judge({ type, target }) {
  const element = (fired.size || !edited) && (target instanceof Element ? target : parentNode(target));
  const region = element instanceof Element && type !== 'attributes' ? closest(element, LIVE_REGION) : null;
  edited ||= type !== 'attributes' && !region;
  for (const site of fired.keys()) {
    if (region) spoken.set(region, (spoken.get(region) ?? new Set()).add(site));
    else announces.set(site, false);
  }
}

/** Starts a new action, whose changes are not an earlier timer's. */
export function armAnnouncers() {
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
