// Follows timers, animation frames and idle callbacks, in the page's own world.

import {
  FAST_LOOP, LONGEST_TIMER, awaitEvent, begin, drop, epoch, finish, needFrame, note, noteRenderLoop, running,
} from './causes.js';
import { Proxy, after, apply, create, get, hook, now, onSensor, slice, tell } from './wrap.js';

/** @typedef {import('./causes.js').Job} Job */

// A page that is loading starts its polls and clocks, whose first ticks are no part of it.
const LONGEST_FIRST_INTERVAL = 100;
// A countdown is due again and again, but so is a clock.
const LONGEST_COUNTDOWN = 10_000;
const MOST_SITES = 500;
// A timer that is further off takes a message away or ends a session, and is no next step.
const LONGEST_STEP = 2500;

/** @type {Record<string, number>} */
const siteNumbers = create(null);
let siteCount = 0;
/** @type {Record<string, number>} When the action's first timer from each call site fired. */
let firedAtBySite = create(null);
let slowFiredAt = Infinity;
/** @type {Record<number, number>} The handle of the last timer that each call site has set for a scroll event. */
const scrollTimers = create(null);
/** @type {unknown} The handle that was cancelled last, until the next timer is set. */
let cancelled;

/** @param {Job} job */
const siteOfTimer = ({ key, label }) => slice(key, label.length);

/**
 * The handler of a proxy that stands for a callback. Looking up its trap does our part and finds none, so the browser
 * calls the callback itself, and no frame of ours is on the stack.
 */
class Scheduled {
  handle = 0;
  delay = 0;

  /**
   * @param {Record<number, Scheduled>} table Those that have a job, by their handles.
   * @param {Job | null} job
   * @param {number} [period] Of an interval.
   */
  constructor(table, job, period) {
    this.table = table;
    this.job = job;
    this.period = period;
    this.began = job && period !== undefined ? now() : 0;
  }

  get apply() {
    const { job, period } = this;
    finish(job);
    if (!job) return undefined;
    if (job.epoch === epoch && job.due) {
      firedAtBySite[siteOfTimer(job)] ??= now();
      if (this.delay > FAST_LOOP && slowFiredAt === Infinity) slowFiredAt = now();
    }
    if (job.site && job.epoch === epoch) tell('fired', `${job.site}`);
    this.job = period !== undefined && now() - this.began < LONGEST_COUNTDOWN ? beginTimer(period, job.key) : null;
    if (!this.job) delete this.table[this.handle];
    return undefined;
  }
}
Object.setPrototypeOf(Scheduled.prototype, null);

/**
 * @param {string} schedule
 * @param {Record<number, Scheduled>} table
 * @param {(delay: number) => Job | null} start
 */
function hookScheduler(schedule, table, start) {
  const untracked = new Scheduled(table, null);
  hook(window, schedule, (original, self, args) => {
    if (typeof args[0] !== 'function') return apply(original, self, args);
    const delay = typeof args[1] !== 'object' && args[1] > 0 ? +args[1] : 0, job = start(delay);
    const scheduled = job ? new Scheduled(table, job, schedule === 'setInterval' ? delay : undefined) : untracked;
    args[0] = new Proxy(args[0], /** @type {any} */ (scheduled));
    const handle = apply(original, self, args);
    if (job) {
      scheduled.delay = delay;
      table[scheduled.handle = handle] = scheduled;
      if (job.site && get(window, 'event')?.type === 'scroll') {
        job.restarts = !!cancelled && cancelled === scrollTimers[job.site];
        scrollTimers[job.site] = handle;
      }
    }
    cancelled = undefined;
    return handle;
  });
}

/** @param {string} cancel */
function tableFor(cancel) {
  /** @type {Record<number, Scheduled>} */
  const table = create(null);
  after(window, cancel, (_, args) => {
    drop(table[args[0]]?.job);
    cancelled = args[0];
    delete table[args[0]];
  });
  return table;
}

/**
 * @param {number} delay
 * @param {string} [key]
 */
function beginTimer(delay, key) {
  // A chain of timers without a delay is one computation that yields, and no poll.
  const job = note(`a ${delay} ms timer`, delay > FAST_LOOP ? 1 : delay > 1 ? 3 : 40, true, '', key);
  if (!job) return null;
  job.due = now() + delay;
  if (delay > LONGEST_TIMER) {
    drop(job);
  } else if (running) {
    job.site = running.site;
  } else if (delay > FAST_LOOP && siteCount < MOST_SITES) {
    job.site = siteNumbers[job.key] ??= ++siteCount;
  }
  return job;
}

const timers = tableFor('clearTimeout clearInterval');
hookScheduler('setTimeout', timers, beginTimer);
// Each tick of an interval is a timer, so one that is cleared at its first tick is no more than that.
hookScheduler('setInterval', timers, (delay) => epoch > 0 || delay <= LONGEST_FIRST_INTERVAL ? beginTimer(delay) : null);
hookScheduler('requestIdleCallback', tableFor('cancelIdleCallback'), () => {
  // The browser is idle only after the frame that input has made it expect, and may never be on a busy page.
  const job = begin('an idle callback', 2);
  if (job) needFrame();
  awaitEvent(job, window, [], LONGEST_TIMER);
  return job;
});
hookScheduler('requestAnimationFrame', tableFor('cancelAnimationFrame'), () => {
  const job = begin('an animation frame', 3, true);
  if (!job) noteRenderLoop();
  return job;
});

onSensor('arm', () => {
  firedAtBySite = create(null);
  slowFiredAt = Infinity;
});

// Tells of the action's next timer that follows a slow one, or one from the same call site, and when that one fired.
onSensor('ask-next', () => {
  let next = '', due = now() + LONGEST_STEP;
  for (const handle in timers) {
    const { job, delay } = timers[handle];
    if (!job || !epoch || job.epoch !== epoch || delay <= FAST_LOOP || job.due > due) continue;
    const site = siteOfTimer(job), alike = (site && firedAtBySite[site]) || Infinity, since = alike < slowFiredAt ? alike : slowFiredAt;
    if (since === Infinity) continue;
    next = `${since} ${job.label}`;
    due = job.due;
  }
  tell('next', next);
});

onSensor('ask-due', () => {
  let times = '';
  for (const handle in timers) if (times.length < 4000) times += `${timers[handle].job?.due} `;
  tell('due', times);
});
