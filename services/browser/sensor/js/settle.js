// Waits for what an action set going in this document.

import { tellHooks, onHook } from './channel.js';
import { armLoops, weighLoops } from './loops.js';
import { matches, queryIn, schedule } from './natives.js';
import { activity } from './observe.js';
import { roots, shadowRootOf } from './records.js';
import { THIN } from './regions.js';
import { armSites, endsScrollIdly, onlyAnnounces } from './sites.js';

// A scroll that a script animates is followed for this long.
const LONGEST_SCROLL = 600;
// The load event is given this long after parsing, for pages that start from it. Slow images are not waited for.
const LOAD_GRACE = 100;
const LONGEST_ANIMATION = 2000;
// An animation whose end the page listens for is a timer, and has a timer's limit.
const LONGEST_AWAITED = 500;
// The progress by which a transition has something to show.
const UNDER_WAY = 0.25;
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
/** @type {{animations: Set<Animation>, mutations: number} | undefined} How things stood at the action's first press. */
let atPress;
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
let report = '', dueTimes = '', nextTimer = '';
onHook('report', (text) => {
  report = text;
});
onHook('due', (text) => {
  dueTimes = text;
});
onHook('next', (text) => {
  nextTimer = text;
});
addEventListener('load', wakeUp);
addEventListener('DOMContentLoaded', () => {
  [parsed, parsedAt] = [document, performance.now()];
  wakeUp();
});
addEventListener('message', () => messages++, true);
addEventListener('pointerdown', ({ isTrusted }) => {
  if (isTrusted) atPress ??= { animations: new Set(runningAnimations()), mutations: activity.mutations };
}, true);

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

/** One frame brings the scroll event, and the next whatever its handlers have changed or put off. */
export async function drawScroll() {
  const { mutations } = activity;
  await nextFrame();
  if (activity.mutations !== mutations || askHooks().awaitsFrame) await nextFrame();
}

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
  armLoops();
  armSites();
  earlierAnimations = new WeakSet(runningAnimations().filter(({ playState }) => playState === 'running'));
  atPress = undefined;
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
    'clipPath' in frame || 'gridTemplateRows' in frame || /scale[XY]?\(0\)|rotate[XY]\(-?180deg/.test(`${frame.transform}`) ||
    /^[xy] -?180deg/.test(`${frame.rotate}`) || `${frame.filter}`.includes('opacity(0)') ||
    ['transform', 'translate', 'left', 'right', 'top', 'bottom', 'marginLeft', 'marginRight', 'marginTop'].some((property) => FAR.test(`${frame[property]}`)));
}

/**
 * Whether an animation that is too long to wait for has yet to show its element, as one does that fades or slides a
 * toast in, holds it, and takes it away.
 * @param {Animation} animation
 */
function isBringingIn(animation) {
  const { effect, playState, currentTime } = animation;
  if (earlierAnimations.has(animation) || playState !== 'running' || !(effect instanceof KeyframeEffect) || Number(currentTime) > LONGEST_AWAITED) return false;
  const { target } = effect, endTime = Number(effect.getComputedTiming().endTime);
  if (endTime <= LONGEST_ANIMATION || endTime === Infinity || !target || effect.pseudoElement || isDecoration(target)) return false;
  const { opacity, visibility, position } = getComputedStyle(target), box = Element.prototype.getBoundingClientRect.call(target);
  return opacity === '0' || visibility !== 'visible' ||
    (position === 'fixed' && Math.min(box.right, box.bottom, innerWidth - box.left, innerHeight - box.top) <= THIN);
}

/**
 * Whether a transition only slides icons in or out because the pointer came by, on its way to a click that has an
 * outcome of its own. It is waited for until it is under way, and so shows what it brings.
 * @param {Animation} animation
 */
function isIncidental(animation) {
  const target = /** @type {KeyframeEffect} */ (animation.effect).target;
  return animation instanceof CSSTransition && !!atPress?.animations.has(animation) && activity.mutations > atPress.mutations &&
    !!target && !target.textContent.trim() && !shadowRootOf(target) && !queryIn(target, 'slot, iframe') && !endListeners.has(target);
}

/** @param {Animation} animation */
const isStarting = ({ effect }) => Number(effect?.getComputedTiming().progress) < UNDER_WAY;

/** What the hooks know of the action's work. */
function askHooks() {
  tellHooks('ask');
  const lines = report.split('\n'), flags = lines.pop() ?? '';
  const jobs = lines.map((line) => {
    const [looping, early, since, due, site, ...label] = line.split(' ');
    return { looping: looping === '1', early: early === '1', since: +since, due: +due, site: +site, label: label.join(' ') };
  });
  const awaited = jobs.filter(({ looping, early, site }) => !looping && !onlyAnnounces(site) && !(early && endsScrollIdly(site)));
  return {
    pending: [...new Set(awaited.map((job) => job.label))],
    awaitsFrame: flags.includes('frame') || jobs.some((job) => !job.due),
    loops: jobs.filter((job) => job.looping),
    wantsFrame: flags.includes('frame'),
    observes: flags.includes('observes'),
  };
}

/** Names the action's next timer, which is not waited for, if its timers have been changing the page. */
function nextStep() {
  if (activity.mutatedAt < armedAt) return undefined;
  tellHooks('ask-next');
  const [since, ...label] = nextTimer.split(' ');
  return nextTimer && activity.mutatedAt >= +since ? label.join(' ') : undefined;
}

/**
 * @param {boolean} frame Let a frame pass in any case, as after a scroll or a hover.
 * @param {number} limit
 * @param {boolean} isNew The document came with this action, which therefore waits for it to be parsed.
 * @returns {Promise<{active: boolean, pending: string[], arriving?: string} | null>} Null if a later call has taken over.
 */
export async function settle(frame, limit, isNew) {
  if (isNew) armedAt = 0;
  const mine = ++round, deadline = performance.now() + limit;
  let active = false, messagesSeen = messages, messageHops = 0;
  const passFrame = () => {
    [frame, mutationsAtFrame, scrollsAtFrame] = [false, activity.mutations, activity.scrolls];
    return frameDrawn();
  };
  wakeUp();
  for (; ; active = true) {
    await drainTasks();
    if (mine !== round) return null;
    const now = performance.now(), left = deadline - now;
    const { pending, loops, wantsFrame, observes } = askHooks();
    const loading = document.readyState !== 'complete';
    if (loading && parsed !== document && !armedAt) pending.unshift('the document');
    const running = pending.length ? [] : runningAnimations(), showing = running.filter(canShowOrHide);
    const animations = showing.filter((animation) => !isIncidental(animation));
    if (animations.length) pending.push('an animation');
    const { follow, arriving } = weighLoops(loops, now);
    const scrolling = activity.scrolls !== scrollsAtFrame && now < Math.max(armedAt, parsedAt) + LONGEST_SCROLL;
    const observersOwed = observes && activity.mutations !== mutationsAtFrame && observerFrames < MOST_OBSERVER_FRAMES;
    const messaged = messages !== messagesSeen && messageHops < MOST_MESSAGE_HOPS;
    frame ||= wantsFrame || scrolling || showing.some(isStarting) || running.some(isBringingIn);

    const rest = () => {
      tellHooks('rest');
      return { active, pending, arriving: arriving ?? (pending.length ? undefined : nextStep()) };
    };
    if (left <= 0) return rest();
    if (animations.length) {
      Promise.allSettled(animations.map((animation) => animation.finished)).then(wakeUp);
      await nextActivity(Math.min(left, LONGEST_ANIMATION));
      frame = true;
    } else if (pending.length) {
      // A frame that is owed passes during the wait, so that none is left to wait for at its end.
      await (frame ? passFrame() : nextActivity(left));
    } else if (loading && now < parsedAt + LOAD_GRACE) {
      await nextActivity(parsedAt + LOAD_GRACE - now);
    } else if (frame || observersOwed) {
      if (!frame) observerFrames++;
      await passFrame();
    } else if (follow) {
      await nextActivity(Math.min(left, FRAME_LIMIT));
    } else if (messaged) {
      [messagesSeen, messageHops] = [messages, messageHops + 1];
    } else {
      return rest();
    }
  }
}

/**
 * How many ms from now the last timer or animation ends, of those that end within the limit. Timers count if an action
 * or the document's loading started them.
 * @param {number} limit
 */
export function dueIn(limit) {
  tellHooks('ask-due');
  const now = performance.now();
  const animations = runningAnimations().map(({ effect, currentTime, playState }) =>
    playState === 'running' ? Number(effect?.getComputedTiming().endTime) - Number(currentTime) : 0);
  return Math.ceil(Math.max(0, ...[...dueTimes.split(' ').map((due) => +due - now), ...animations].filter((wait) => wait <= limit)));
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
