// Waits for what an action set going in this document.

import { tellHooks, onHook } from './channel.js';
import { activity, roots, shadowRootOf } from './mirror.js';
import { matches, queryIn, schedule } from './natives.js';

// A fast loop is followed while it keeps changing the page, since it may be drawing the outcome piece by piece.
const LONGEST_LOOP = 600;
// The load event is given this long after parsing, for pages that start from it. Slow images are not waited for.
const LOAD_GRACE = 100;
const LONGEST_ANIMATION = 2000;
// An animation whose end the page listens for is a timer, and has a timer's limit.
const LONGEST_AWAITED = 500;
const MOST_OBSERVER_FRAMES = 4, MOST_MESSAGE_HOPS = 50;
// A page that draws no frames, as in a minimised window, must not stall the wait.
const FRAME_LIMIT = 100;
// A page that always has a task queued must not either.
const DRAIN_LIMIT = 10;
// A move of this length may take a box out of sight.
const FAR = /(?<![\d.])(\d{3,}|[4-9]\d)(\.\d+)?(px|%|v[wh])/;
const CONTENT = 'slot, form, img, iframe, input, textarea, select, button, a, [role], [aria-label]';

/** @type {WeakSet<Animation>} */
let earlierAnimations = new WeakSet();
/** @type {Set<Element>} */
let animatedElements = new Set();
/** @type {Document | undefined} */
let parsed;
let armedAt = 0, parsedAt = 0, messages = 0, round = 0;
let mutationsAtFrame = 0, scrollsAtFrame = 0, observerFrames = 0;

const wakeUp = () => activity.wake();
onHook('wake', wakeUp);
const endListeners = new WeakSet();
onHook('ends', (element) => endListeners.add(element));
/** @type {string[]} What is pending, and then a line of facts. */
let report = [];
onHook('report', (text) => {
  report = text.split('\n');
});
addEventListener('load', wakeUp);
addEventListener('DOMContentLoaded', () => {
  [parsed, parsedAt] = [document, performance.now()];
  wakeUp();
});
addEventListener('message', () => messages++, true);

/**
 * Resolves at the next sign of life, or after the limit.
 * @param {number} limit
 * @returns {Promise<void>}
 */
function nextActivity(limit) {
  return new Promise((resolve) => {
    schedule(resolve, limit);
    activity.wake = () => {
      activity.wake = () => {};
      resolve();
    };
  });
}

/**
 * Lets the queued tasks run, and those that they queue, such as the steps of an import that needs no request.
 * @returns {Promise<void>}
 */
function drainTasks() {
  return new Promise((resolve) => {
    schedule(resolve, DRAIN_LIMIT);
    schedule(resolve, 0, 'background');
  });
}

const frameDrawn = () => new Promise((resolve) => {
  schedule(resolve, FRAME_LIMIT);
  requestAnimationFrame(resolve);
});

export const nextFrame = () => frameDrawn().then(drainTasks);

const runningAnimations = () => [...roots.size ? roots : [document]].flatMap((root) => root.getAnimations());

/** The elements that are animated now, or were at the last call. */
export function takeAnimated() {
  const former = animatedElements;
  animatedElements = new Set(runningAnimations().flatMap(({ effect }) => /** @type {KeyframeEffect} */ (effect)?.target ?? []));
  return [...former, ...animatedElements];
}

/** Starts a new action: whatever is under way now is not its doing. */
export function armSettling() {
  round++;
  wakeUp();
  tellHooks('arm');
  earlierAnimations = new WeakSet(runningAnimations());
  armedAt = performance.now();
  mutationsAtFrame = activity.mutations;
  scrollsAtFrame = activity.scrolls;
  observerFrames = 0;
}

/**
 * Whether an element has nothing to show or hide, as a button's ripple has not.
 * @param {Element} element
 */
const isDecoration = (element) => !matches(element, CONTENT) && !element.textContent.trim() && !queryIn(element, CONTENT) && !shadowRootOf(element);

/** @param {Animation} animation */
function canShowOrHide(animation) {
  const { effect } = animation;
  if (earlierAnimations.has(animation) || animation.playState !== 'running' || !(effect instanceof KeyframeEffect)) return false;
  const { endTime } = effect.getComputedTiming();
  if (typeof endTime !== 'number' || endTime > LONGEST_ANIMATION || effect.pseudoElement) return false;
  if (!effect.target || isDecoration(effect.target)) return false;
  if (endListeners.has(effect.target) && endTime <= LONGEST_AWAITED) return true;
  return effect.getKeyframes().some((frame) => 'visibility' in frame || 'display' in frame || 'contentVisibility' in frame ||
    ['opacity', 'height', 'maxHeight', 'width', 'maxWidth', 'scale', 'fontSize'].some((property) => parseFloat(`${frame[property]}`) === 0) ||
    'clipPath' in frame || 'gridTemplateRows' in frame || /scale[XY]?\(0\)/.test(`${frame.transform}`) ||
    ['transform', 'translate', 'left', 'right', 'top', 'bottom', 'marginLeft', 'marginRight', 'marginTop'].some((property) => FAR.test(`${frame[property]}`)));
}

/**
 * @param {boolean} frame Let a frame pass in any case, as after a scroll or a hover.
 * @param {number} limit
 * @param {boolean} isNew The document came with this action, which therefore waits for it to be parsed.
 * @returns {Promise<{active: boolean, pending: string[]} | null>} Null if a later call has taken over.
 */
export async function settle(frame, limit, isNew) {
  if (isNew) armedAt = 0;
  const mine = ++round, deadline = performance.now() + limit;
  let active = false, mutationsAtLoop = -1, messagesSeen = messages, messageHops = 0;
  const passFrame = () => {
    [frame, mutationsAtFrame, scrollsAtFrame] = [false, activity.mutations, activity.scrolls];
    return frameDrawn();
  };
  wakeUp();
  for (; ; active = true) {
    await drainTasks();
    if (mine !== round) return null;
    const now = performance.now(), left = deadline - now;
    tellHooks('ask');
    const facts = report.at(-1) ?? '', pending = [...new Set(report.slice(0, -1))];
    if (document.readyState !== 'complete' && parsed !== document && !armedAt) pending.unshift('the document');
    const animations = pending.length ? [] : runningAnimations().filter(canShowOrHide);
    if (animations.length) pending.push('an animation');
    if (left <= 0) return { active, pending };
    const inTime = now < Math.max(armedAt, parsedAt) + LONGEST_LOOP;
    frame ||= facts.includes('frame') || (inTime && activity.scrolls !== scrollsAtFrame);

    if (animations.length) {
      Promise.allSettled(animations.map((animation) => animation.finished)).then(wakeUp);
      await nextActivity(Math.min(left, LONGEST_ANIMATION));
      frame = true;
    } else if (pending.length) {
      // A frame that is owed passes during the wait, so that none is left to wait for at its end.
      await (frame ? passFrame() : nextActivity(left));
    } else if (document.readyState !== 'complete' && now < parsedAt + LOAD_GRACE) {
      await nextActivity(parsedAt + LOAD_GRACE - now);
    } else if (frame || (facts.includes('observes') && activity.mutations !== mutationsAtFrame && observerFrames++ < MOST_OBSERVER_FRAMES)) {
      await passFrame();
    } else if (facts.includes('looping') && activity.mutations !== mutationsAtLoop && inTime) {
      mutationsAtLoop = activity.mutations;
      await nextActivity(FRAME_LIMIT);
    } else if (messages !== messagesSeen && messageHops++ < MOST_MESSAGE_HOPS) {
      messagesSeen = messages;
    } else {
      return { active, pending };
    }
  }
}

/**
 * Resolves once the document has mutated, or after the limit.
 * @param {boolean} already It has since the last patch.
 * @param {number} limit
 */
export async function nextMutation(already, limit) {
  const { mutations } = activity, deadline = performance.now() + limit, mine = round;
  while (!already && mine === round && mutations === activity.mutations && performance.now() < deadline) {
    await nextActivity(deadline - performance.now());
  }
}
