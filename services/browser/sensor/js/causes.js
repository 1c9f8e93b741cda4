// Follows, in the page's own world, the work that an action sets going.

import {
  Element, Error, after, apply, create, get, hook, includes, listen, microtask, nativeTimeout, now, onSensor, postToPort, prototypeOf, replace, set, slice, tell, then,
} from './wrap.js';

/** @typedef {{id: number, epoch: number, key: string, variant: string, label: string, looping: boolean}} Job */

const LONGEST_TIMER = 500;
const FAST_LOOP = 50;
const WATCH_FOR = 10_000;
const MOST_FRAMES_OWED = 30;
const MOST_VARIANTS = 4, MOST_RETRIES = 3;
// Zone.js, RxJS and HTTP clients put more frames above their caller than a stack has by default.
const CALL_SITE_FRAMES = 32;

let epoch = 0, lastJob = 0, retries = 0, watchUntil = now() + 3 * WATCH_FOR;
let background = false, backgroundHops = 0;
let wantsFrame = false, framesOwed = 0, observes = false, eventStream = false, loopSeenAt = -Infinity;
/** @type {Record<number, Job>} */
let pending = create(null);
/** @type {Record<string, number>} How often each call site's work has finished since the last input. */
let rounds = create(null);

function callSite() {
  const limit = get(Error, 'stackTraceLimit'), formatter = get(Error, 'prepareStackTrace');
  if (formatter) set(Error, 'prepareStackTrace', undefined);
  set(Error, 'stackTraceLimit', CALL_SITE_FRAMES);
  const { stack } = new Error();
  set(Error, 'stackTraceLimit', limit);
  if (formatter) set(Error, 'prepareStackTrace', formatter);
  // The awaiting callers of a poll that calls itself grow by one each round.
  return replace(/((?:\n +at async .*){2})[^]*/, `${stack}`, '$1');
}

/**
 * Notes work that is starting, unless it has nothing to do with the action. A call site whose work has already
 * finished `allowed` times is repeating itself: a slow loop is let go, and a fast one is marked.
 * @param {string} label
 * @param {number} allowed
 * @param {boolean} [fast]
 * @param {string} [detail] Work that differs in this is not a repeat, for a few rounds.
 * @returns {Job | null}
 */
function begin(label, allowed, fast = false, detail = '') {
  if (background || now() > watchUntil) return null;
  const key = label + callSite(), variant = `${key}\n${detail}`;
  const looping = (rounds[variant] ?? 0) >= allowed || (rounds[key] ?? 0) >= allowed * MOST_VARIANTS;
  if (looping && !fast) return null;
  return pending[++lastJob] = { id: lastJob, epoch, key, variant, label, looping };
}

/** @param {Job | null | undefined} job */
function drop(job) {
  if (!job || !pending[job.id]) return;
  delete pending[job.id];
  tell('wake');
}

/**
 * Gives what runs next, and the promise reactions that follow it, the job's cause.
 * @param {Job | null} job
 */
function resume(job) {
  background = job?.epoch !== epoch && now() < watchUntil;
  if (!background) return;
  if (backgroundHops === 0) microtask(hop);
  backgroundHops = 32;
}

function hop() {
  if (--backgroundHops > 0) microtask(hop);
  else background = false;
}

/**
 * @param {Job | null} job
 * @param {boolean} [failed] What repeats after a failure is a retry, and so is the timer before it.
 */
function finish(job, failed) {
  if (job?.epoch === epoch && failed && retries++ < MOST_RETRIES) {
    rounds = create(null);
  } else if (job?.epoch === epoch) {
    rounds[job.key] = (rounds[job.key] ?? 0) + 1;
    rounds[job.variant] = (rounds[job.variant] ?? 0) + 1;
  }
  drop(job);
  resume(job);
}

/**
 * @param {string} schedule
 * @param {string} cancel
 * @param {(delay: number) => Job | null} start
 */
function hookScheduler(schedule, cancel, start) {
  /** @type {Record<number, Job>} */
  const jobs = create(null);
  hook(window, schedule, (original, self, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return apply(original, self, args);
    const job = start(args[1] > 0 ? +args[1] : 0);
    args[0] = function (/** @type {any[]} */ ...values) {
      delete jobs[handle];
      finish(job);
      return apply(callback, this, values);
    };
    const handle = apply(original, self, args);
    if (job) jobs[handle] = job;
    return handle;
  });
  after(window, cancel, (_, args) => {
    drop(jobs[args[0]]);
    delete jobs[args[0]];
  });
}

/** @param {number} delay */
function beginTimer(delay) {
  // A chain of timers without a delay is one computation that yields, and no poll.
  const job = begin(`a ${delay} ms timer`, delay > FAST_LOOP ? 1 : delay > 1 ? 3 : 40, delay <= FAST_LOOP);
  if (job && delay > LONGEST_TIMER) delete pending[job.id];
  return job;
}
hookScheduler('setTimeout', 'clearTimeout clearInterval', beginTimer);
// RxJS makes every debounce and delay of an interval, which it clears at the first tick.
hookScheduler('setInterval', 'clearInterval clearTimeout', (delay) => includes(callSite(), 'requestAsyncId') ? beginTimer(delay) : null);
hookScheduler('requestIdleCallback', 'cancelIdleCallback', () => {
  // The browser is idle only after the frame that input has made it expect, and may never be on a busy page.
  const job = begin('an idle callback', 2);
  if (job) needFrame();
  awaitEvent(job, window, [], LONGEST_TIMER);
  return job;
});
hookScheduler('requestAnimationFrame', 'cancelAnimationFrame', () => {
  const job = begin('an animation frame', 3, true);
  // A render loop that was already running may be what draws the action's outcome.
  if (!job) loopSeenAt = now();
  return job;
});

/**
 * Derives a new promise, because a reaction on the original would hide an unhandled rejection.
 * @param {any} owner
 * @param {string} names
 * @param {(self: any, args: any[]) => Job | null} start
 * @param {(value: any) => boolean} [inspect] Reports whether the value is a failure.
 */
function hookPromises(owner, names, start, inspect) {
  for (const name of names.split(' ')) {
    hook(owner, name, (original, self, args) => {
      const promise = apply(original, self, args);
      const job = start(self, args);
      return then(promise, (/** @type {any} */ value) => {
        finish(job, !!job && inspect?.(value));
        return value;
      }, (/** @type {any} */ error) => {
        finish(job, !!inspect);
        throw error;
      });
    });
  }
}

/**
 * Long numbers are left out of the label, so that a poll with a cache buster is seen to repeat.
 * @param {unknown} url
 * @param {unknown} method
 * @param {unknown} body
 */
function beginRequest(url, method, body) {
  const address = slice(`${url}`, 0, 2000), content = typeof body === 'string' ? slice(body, 0, 2000) : '';
  const detail = `${method} ${replace(/\?.*/, address, '')} ${replace(/\d{9,}/g, content, '')}`;
  return begin(`a request to ${replace(/\d{9,}/g, address, '…')}`, 1, false, detail);
}

/** @param {number} status */
const invitesRetry = (status) => status >= 500 || status === 401 || status === 408 || status === 429;

hookPromises(window, 'fetch', (_, args) => beginRequest(args[0]?.url ?? args[0], args[1]?.method ?? args[0]?.method, args[1]?.body), (response) => {
  eventStream ||= slice(response.headers.get('content-type') ?? '', 0, 17) === 'text/event-stream';
  return invitesRetry(response.status);
});
hookPromises(Response.prototype, 'json text blob arrayBuffer bytes formData', (response) => begin(`the body of ${response.url}`, 20));
// An event stream is a socket, and has no end to wait for.
hookPromises(prototypeOf('ReadableStreamDefaultReader'), 'read', () => begin('a stream', eventStream ? 0 : 1000, true));
hookPromises(prototypeOf('Scheduler'), 'postTask', (_, args) => args[1]?.delay > LONGEST_TIMER ? null : begin('a task', 20, true));
for (const [type, names] of Object.entries({
  Blob: 'text arrayBuffer bytes',
  Cache: 'match put add addAll delete keys',
  CacheStorage: 'open match',
  Clipboard: 'write writeText',
  HTMLImageElement: 'decode',
  Scheduler: 'yield',
  SubtleCrypto: 'digest encrypt decrypt sign verify importKey exportKey generateKey deriveKey deriveBits',
})) hookPromises(prototypeOf(type), names, () => begin(`a ${type} call`, 20, true));

/**
 * Follows work that ends with one of the events.
 * @param {Job | null} job
 * @param {EventTarget} target
 * @param {string[]} types
 * @param {number} [limit] For events that may never come.
 */
function awaitEvent(job, target, types, limit) {
  if (!job) return;
  for (let i = 0; i < types.length; i++) listen(target, types[i], () => pending[job.id] && finish(job), { capture: true, once: true });
  if (limit) nativeTimeout(() => drop(job), limit);
}

/** @type {WeakMap<object, {method: unknown, url: unknown, job: Job | null}>} */
const requests = new WeakMap();
const requestOf = WeakMap.prototype.get.bind(requests), keepRequest = WeakMap.prototype.set.bind(requests);
/** @this {XMLHttpRequest} */
function resumeRequest() {
  const { job } = requestOf(this);
  // It is counted before the page's handlers run, since they may send it again.
  if (job && pending[job.id] && this.readyState === 4) finish(job, !this.status || invitesRetry(this.status));
  else resume(job);
}
after(XMLHttpRequest.prototype, 'open', (request, args) => {
  drop(requestOf(request)?.job);
  keepRequest(request, { method: args[0], url: args[1], job: null });
});
after(XMLHttpRequest.prototype, 'send', (request, args) => {
  const state = requestOf(request);
  if (!state || request.readyState === 4) return;
  state.job = beginRequest(state.url, state.method, args[0]);
  listen(request, 'readystatechange', resumeRequest, true);
  listen(request, 'load', resumeRequest, true);
  listen(request, 'loadend', resumeRequest, true);
});
after(prototypeOf('FileReader'), 'readAsText readAsDataURL readAsArrayBuffer', (reader) => awaitEvent(begin('a file read', 20), reader, ['loadend']));
after(prototypeOf('IDBFactory'), 'open', (_, __, request) => awaitEvent(begin('IndexedDB', 5), request, ['success', 'error', 'blocked']));
after(prototypeOf('IDBDatabase'), 'transaction', (_, __, work) => awaitEvent(begin('IndexedDB', 20, true), work, ['complete', 'abort']));
after(prototypeOf('Worker'), 'postMessage', (worker) => awaitEvent(begin('a worker', 2), worker, ['message', 'error'], LONGEST_TIMER));
after(History.prototype, 'back forward go', () => awaitEvent(begin('a history step', 1), window, ['popstate'], LONGEST_TIMER));
after(window, 'close', () => awaitEvent(begin('the window closing', 1), window, [], LONGEST_TIMER));
after(Document.prototype, 'startViewTransition', (_, __, transition) => {
  const job = begin('a view transition', 2);
  then(transition.updateCallbackDone, () => finish(job), () => finish(job));
});

// A message is taken to be handled once a later one of our own has arrived.
const echo = new MessageChannel();
echo.port1.onmessage = ({ data: id }) => pending[id] && finish(pending[id]);
after(MessagePort.prototype, 'postMessage', () => {
  const job = begin('a message', 200, true);
  if (job) postToPort(echo.port2, job.id);
});

// Scroll events and observers' callbacks come with the next frame.
const needFrame = () => {
  wantsFrame ||= !background && framesOwed++ < MOST_FRAMES_OWED;
};
after(Element.prototype, 'scroll scrollTo scrollBy scrollIntoView scrollIntoViewIfNeeded', needFrame);
after(Element.prototype, 'scrollTop scrollLeft', needFrame, 'set');
after(window, 'scroll scrollTo scrollBy', needFrame);
for (const type of ['ResizeObserver', 'IntersectionObserver']) {
  after(prototypeOf(type), 'observe', () => {
    observes = true;
    needFrame();
  });
}

for (const type of ['pointerdown', 'pointerup', 'keydown', 'beforeinput']) {
  listen(window, type, (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    background = false;
    rounds = create(null);
  }, true);
}

onSensor('arm', () => {
  epoch++;
  framesOwed = retries = 0;
  eventStream = false;
  pending = create(null);
  rounds = create(null);
  watchUntil = now() + WATCH_FOR;
  wantsFrame = now() - loopSeenAt < FAST_LOOP;
});

onSensor('ask', () => {
  let labels = '', looping = false;
  for (const id in pending) {
    if (pending[id].looping) looping = true;
    else if (labels.length < 4000) labels += `${pending[id].label}\n`;
  }
  tell('report', `${labels}${looping ? 'looping' : ''} ${wantsFrame ? 'frame' : ''} ${observes ? 'observes' : ''}`);
  wantsFrame = false;
  watchUntil = now() + WATCH_FOR;
});
