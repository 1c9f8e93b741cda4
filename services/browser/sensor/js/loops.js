// Decides how long to follow work that repeats itself. A loop may be drawing the outcome piece by piece, or be a clock.

import { activity } from './observe.js';
import { roots } from './records.js';

// A loop is followed while its rounds change the page: for about as long as an animation takes, or as an answer that
// streams in if they keep adding text.
const LONGEST_LOOP = 800, LONGEST_AT_LOAD = 600, LONGEST_STREAM = 4000;
const GROWTH_GAP = 550;
// A loop that rests longer between rounds is a poll or a debounce, and draws nothing piece by piece.
const LONGEST_ROUND = 350;
// Reading a large page's text takes milliseconds.
const READ_EVERY = 50;

/** @typedef {{since: number, due: number}} Loop When its last round ended, and when the next is due, if that is known. */

const start = (/** @type {boolean} */ loading) => ({
  loading, seenAt: 0, readAt: -Infinity, text: '', longest: Infinity, rewordedAt: -Infinity, grewAt: -Infinity, streamedAt: -Infinity,
});
let followed = start(true);

export function armLoops() {
  followed = start(false);
}

/** @param {number} now */
function readText(now) {
  const text = [...roots.size ? roots : [document]].map((root) => (root instanceof Document ? root.documentElement : root)?.textContent).join('');
  if (followed.text && text !== followed.text) followed.rewordedAt = now;
  // A counter gains a digit now and then. An answer grows again and again.
  if (text.length > followed.longest) {
    if (now - followed.grewAt < GROWTH_GAP) followed.streamedAt = now;
    followed.grewAt = now;
  }
  followed.longest = followed.text ? Math.max(followed.longest, text.length) : text.length;
  [followed.text, followed.readAt] = [text, now];
}

/**
 * @param {Loop[]} loops
 * @param {number} now
 * @returns {{follow: boolean, arriving?: string}} `arriving` names what is not followed any further, though it goes on.
 */
export function weighLoops(loops, now) {
  const drawing = loops.filter((loop) => activity.mutatedAt >= loop.since && loop.due - loop.since <= LONGEST_ROUND);
  if (!drawing.length) return { follow: false };
  followed.seenAt ||= now;
  if (now - followed.readAt >= READ_EVERY) readText(now);
  const { loading, seenAt, streamedAt, rewordedAt } = followed;
  const until = loading ? seenAt + LONGEST_AT_LOAD : Math.min(Math.max(seenAt + LONGEST_LOOP, streamedAt + GROWTH_GAP), seenAt + LONGEST_STREAM);
  const follow = drawing.some((loop) => Math.max(loop.due, now) < until);
  if (now - streamedAt < GROWTH_GAP) return { follow, arriving: 'text that is still arriving' };
  return !loading && now - rewordedAt < GROWTH_GAP ? { follow, arriving: 'a loop that keeps changing the text' } : { follow };
}
