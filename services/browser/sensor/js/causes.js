// Keeps, in the page's own world, the account of the work that an action has set going. timers.js and work.js feed it.

import { Error, after, apply, create, get, listen, microtask, nativeTimeout, now, onSensor, replace, set, tell } from './wrap.js';

/**
 * @typedef {object} Job
 * @property {number} id
 * @property {number} epoch The action that caused it. 0 is the document's loading.
 * @property {string} label
 * @property {string} key Its label and call site.
 * @property {string} variant Its key and what else makes it differ from a repeat.
 * @property {boolean} looping Its call site is repeating itself.
 * @property {boolean} [restarts] It is a scroll listener's debounce, which any other caller would set anew.
 * @property {boolean} [early] It is such a debounce from before the press, which therefore has no part in it.
 * @property {number} since When the loop's last round ended, less some slack for a fast loop.
 * @property {number} due When it should end, if that is known.
 * @property {number} [site] Numbers the call site of the slow timer that it is, or descends from.
 */

export const LONGEST_TIMER = 500;
export const FAST_LOOP = 50;
// Work is followed while the sensor may be waiting, and a little longer, in case it is asked to go on.
const WATCH_FOR = 10_000, WATCH_AFTER = 1000;
const MOST_FRAMES_OWED = 30, MOST_LOOPS = 20;
const MOST_VARIANTS = 4, MOST_RETRIES = 3;
// Frameworks and HTTP clients put more frames above their caller than a stack has by default.
const CALL_SITE_FRAMES = 32;
// A stack costs many times what a timer does, so work that comes in bulk goes by its label alone.
const MOST_STACKS = 2000, MOST_STACKS_ALIKE = 64;

export let epoch = 0;
let lastJob = 0, retries = 0, stacks = 0, watchUntil = now() + 3 * WATCH_FOR, asked = false;
let background = false, hops = 0;
/** @type {Job | null} The job whose callback, or a promise reaction of that, is running. */
export let running = null;
let wantsFrame = false, framesOwed = 0, observes = false, loopSeenAt = -Infinity;
/** @type {Record<number, Job>} */
let pending = create(null);
/** @type {Record<string, {count: number, at: number}>} How often and when each call site's work has finished since the last input. */
let rounds = create(null);
/** @type {Record<string, number>} */
let stacksByLabel = create(null);

/** @param {string} label */
function callSite(label) {
  if (stacks > MOST_STACKS || (stacksByLabel[label] = (stacksByLabel[label] ?? 0) + 1) > MOST_STACKS_ALIKE) return '';
  stacks++;
  const limit = get(Error, 'stackTraceLimit'), formatter = get(Error, 'prepareStackTrace');
  if (formatter) set(Error, 'prepareStackTrace', undefined);
  set(Error, 'stackTraceLimit', CALL_SITE_FRAMES);
  const { stack } = new Error();
  set(Error, 'stackTraceLimit', limit);
  if (formatter) set(Error, 'prepareStackTrace', formatter);
  // The awaiting callers of a poll that calls itself grow by one each round.
  return replace(/((?:\n +at async .*){2})[^]*/, `${stack}`, '$1');
}

export const isFollowed = () => !background && now() <= watchUntil;

/**
 * Notes work that is starting, unless it has nothing to do with the action. A call site whose work has already
 * finished `allowed` times is repeating itself: the loop is marked if it may be drawing the outcome, and else let go.
 * @param {string} label
 * @param {number} allowed
 * @param {boolean} [draws]
 * @param {string} [detail] Work that differs in this is not a repeat, for a few rounds.
 * @param {string} [key] In place of the caller's own.
 * @returns {Job | null}
 */
export function note(label, allowed, draws = false, detail = '', key = '') {
  if (!isFollowed()) return null;
  key ||= label + callSite(label);
  const variant = detail ? `${key}\n${detail}` : key;
  const looping = (rounds[variant]?.count ?? 0) >= allowed || (rounds[key]?.count ?? 0) >= allowed * MOST_VARIANTS;
  if (looping && !draws) return null;
  const since = (rounds[key]?.at ?? 0) - (allowed > 1 ? FAST_LOOP : 0);
  return pending[++lastJob] = { id: lastJob, epoch, key, variant, label, looping, since, due: 0 };
}

/** Says that something has been set going, which may be the doing of a slow timer that has just fired. */
export function noteEffect() {
  if (isFollowed()) tell('effect');
}

/** @type {typeof note} Any work but that which only puts more code off until later. */
export function begin(...args) {
  noteEffect();
  return apply(note, null, args);
}

/** @param {Job} job */
export const isPending = (job) => !!pending[job.id];

/** @param {Job | null | undefined} job */
export function drop(job) {
  if (!job || !pending[job.id]) return;
  delete pending[job.id];
  if (asked) tell('wake');
  asked = false;
}

/**
 * Gives what runs next, and the promise reactions that follow it, the job's cause.
 * @param {Job | null} job
 */
export function resume(job) {
  background = job?.epoch !== epoch && now() < watchUntil;
  running = job?.epoch === epoch && job.site ? job : null;
  if (!background && !running) return;
  if (hops === 0) microtask(hop);
  hops = 32;
}

function hop() {
  if (--hops > 0) return microtask(hop);
  background = false;
  running = null;
}

/** @param {string} key */
function countRound(key) {
  const round = rounds[key] ??= { count: 0, at: 0 };
  round.count++;
  round.at = now();
}

/**
 * @param {Job | null} job
 * @param {boolean} [failed] What repeats after a failure is a retry, and so is the timer before it.
 */
export function finish(job, failed) {
  if (job?.epoch === epoch && failed && retries++ < MOST_RETRIES) {
    rounds = create(null);
  } else if (job?.epoch === epoch) {
    countRound(job.key);
    if (job.variant !== job.key) countRound(job.variant);
  }
  drop(job);
  resume(job);
}

/**
 * Follows work that ends with one of the events.
 * @param {Job | null} job
 * @param {EventTarget} target
 * @param {string[]} types
 * @param {number} [limit] For events that may never come.
 */
export function awaitEvent(job, target, types, limit) {
  if (!job) return;
  for (let i = 0; i < types.length; i++) listen(target, types[i], () => pending[job.id] && finish(job), { capture: true, once: true });
  if (limit) nativeTimeout(() => drop(job), limit);
}

/** Scroll events and observers' callbacks come with the next frame. */
export function needFrame() {
  wantsFrame ||= !background && framesOwed++ < MOST_FRAMES_OWED;
}

export function noteObserver() {
  observes = true;
  needFrame();
}

/** A render loop that was already running may be what draws the next action's outcome. */
export function noteRenderLoop() {
  loopSeenAt = now();
}

for (const type of ['pointerdown', 'pointerup', 'keydown', 'beforeinput']) {
  listen(window, type, (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    background = false;
    rounds = create(null);
    if (type === 'pointerdown') for (const id in pending) pending[id].early = pending[id].restarts;
  }, true);
}

// The action that opened a dialog goes on when it is answered, however late that is.
after(window, 'alert confirm prompt', () => {
  watchUntil = now() + WATCH_FOR;
});

onSensor('arm', () => {
  epoch++;
  framesOwed = retries = stacks = 0;
  pending = create(null);
  rounds = create(null);
  stacksByLabel = create(null);
  watchUntil = now() + WATCH_FOR;
  wantsFrame = now() - loopSeenAt < FAST_LOOP;
});

// The report is a line for each job, and then a line of flags. settle.js reads it.
onSensor('ask', () => {
  let jobs = '', loops = 0;
  for (const id in pending) {
    const { looping, early, since, due, site, label } = pending[id];
    if (looping ? loops++ < MOST_LOOPS : jobs.length < 4000) jobs += `${+looping} ${+!!early} ${since} ${due} ${site ?? 0} ${replace(/\n/g, label, ' ')}\n`;
  }
  tell('report', `${jobs}${wantsFrame ? 'frame' : ''} ${observes ? 'observes' : ''}`);
  wantsFrame = false;
  asked = true;
  watchUntil = now() + WATCH_FOR;
});

onSensor('rest', () => {
  watchUntil = now() + WATCH_AFTER;
});
