// Follows requests, streams, messages and other work that ends with a promise or an event, in the page's own world.

import {
  LONGEST_TIMER, awaitEvent, begin, drop, epoch, finish, isFollowed, isPending, needFrame, note, noteEffect, noteObserver, resume,
} from './causes.js';
import { Element, after, apply, hook, listen, nativeTimeout, now, onSensor, postToPort, prototypeOf, replace, slice, tell, then } from './wrap.js';

/** @typedef {import('./causes.js').Job} Job */

// A subscription has no end to wait for, and is followed only while its messages keep coming.
const MESSAGE_GAP = 300;

let subscribed = false;
onSensor('arm', () => {
  subscribed = false;
});

/**
 * Derives a new promise, because a reaction on the original would hide an unhandled rejection.
 * @param {any} owner
 * @param {string} names
 * @param {(self: any, args: any[]) => Job | null} start
 * @param {(value: any, args: any[]) => boolean} [inspect] Reports whether the value is a failure.
 */
function hookPromises(owner, names, start, inspect) {
  for (const name of names.split(' ')) {
    hook(owner, name, (original, self, args) => {
      const promise = apply(original, self, args);
      const job = start(self, args);
      return then(promise, (/** @type {any} */ value) => {
        finish(job, !!job && inspect?.(value, args));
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

/** @param {any[]} args */
const methodOf = (args) => args[1]?.method ?? args[0]?.method ?? 'GET';

hookPromises(window, 'fetch', (_, args) => beginRequest(args[0]?.url ?? args[0], methodOf(args), args[1]?.body), (response, args) => {
  // Events that answer a POST are that request's outcome, and end with it.
  subscribed ||= methodOf(args) === 'GET' && slice(response.headers.get('content-type') ?? '', 0, 17) === 'text/event-stream';
  return invitesRetry(response.status);
});
hookPromises(Response.prototype, 'json text blob arrayBuffer bytes formData', (response) => begin(`the body of ${response.url}`, 20));

/** @param {number} since When the last message came. */
function awaitMessage(since) {
  const job = begin('an event stream', 0, true, '', 'an event stream');
  if (!job) return null;
  job.since = since;
  job.due = since + MESSAGE_GAP;
  nativeTimeout(() => drop(job), MESSAGE_GAP);
  return job;
}

// A stream's promises settle in an order that pages rely on, so here the page gets the original.
let readAt = 0;
after(prototypeOf('ReadableStreamDefaultReader'), 'read', (_, __, promise) => {
  const job = subscribed ? awaitMessage(readAt) : begin('a stream', 1000, true);
  const done = () => {
    readAt = now();
    finish(job);
  };
  then(promise, done, done);
});

/**
 * @param {EventTarget} source
 * @param {string} type
 */
function followEvents(source, type) {
  if (!isFollowed() || type === 'open' || type === 'error') return;
  const cause = epoch;
  /** @type {Job | null} */
  let next = null;
  if (epoch > 0) awaitEvent(begin('an event stream', 1), source, [type, 'error'], LONGEST_TIMER);
  listen(source, type, (/** @type {Event} */ event) => {
    drop(next);
    if (cause === epoch) next = awaitMessage(event.timeStamp);
  });
}
const { EventSource } = window;
after(EventSource.prototype, 'onmessage', (source) => followEvents(source, 'message'), 'set');
after(EventTarget.prototype, 'addEventListener', (source, args) => source instanceof EventSource && followEvents(source, args[0]));

hookPromises(prototypeOf('Scheduler'), 'postTask', (_, args) => args[1]?.delay > LONGEST_TIMER ? null : begin('a task', 20, true));
for (const [type, names] of Object.entries({
  Blob: 'text arrayBuffer bytes',
  Cache: 'match put add addAll delete keys',
  CacheStorage: 'open match',
  Clipboard: 'write writeText',
  FileSystemDirectoryHandle: 'getFileHandle getDirectoryHandle',
  FileSystemFileHandle: 'getFile',
  HTMLImageElement: 'decode',
  Scheduler: 'yield',
  SubtleCrypto: 'digest encrypt decrypt sign verify importKey exportKey generateKey deriveKey deriveBits',
})) hookPromises(prototypeOf(type), names, () => begin(`a ${type} call`, 20, true));

// The prototype of a folder's iterator has no name, and can be reached only through one.
let listingHooked = false;
after(prototypeOf('FileSystemDirectoryHandle'), 'keys values entries', (_, __, listing) => {
  if (!listingHooked) hookPromises(Object.getPrototypeOf(listing), 'next', () => begin('a folder listing', 1000, true));
  listingHooked = true;
});

/** @type {WeakMap<object, {method: unknown, url: unknown, job: Job | null}>} */
const requests = new WeakMap();
const requestOf = WeakMap.prototype.get.bind(requests), keepRequest = WeakMap.prototype.set.bind(requests);
/** @this {XMLHttpRequest} */
function resumeRequest() {
  const { job } = requestOf(this);
  // It is counted before the page's handlers run, since they may send it again.
  if (job && isPending(job) && this.readyState === 4) finish(job, !this.status || invitesRetry(this.status));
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
/** @type {Record<number, Job>} */
const echoed = Object.create(null);
echo.port1.onmessage = ({ data: id }) => {
  if (isPending(echoed[id])) finish(echoed[id]);
  delete echoed[id];
};
after(MessagePort.prototype, 'postMessage', (_, args) => {
  // A message that carries nothing is a way to yield.
  const yields = args[0] === null || args[0] === undefined, job = (yields ? note : begin)('a message', 200, true);
  if (job && yields) tell('yielded');
  if (job) postToPort(echo.port2, (echoed[job.id] = job).id);
});

after(Element.prototype, 'scroll scrollTo scrollBy scrollIntoView scrollIntoViewIfNeeded', needFrame);
after(Element.prototype, 'scrollTop scrollLeft', needFrame, 'set');
after(window, 'scroll scrollTo scrollBy', needFrame);
for (const type of ['ResizeObserver', 'IntersectionObserver']) after(prototypeOf(type), 'observe', noteObserver);

// What a timer stores or sends does not show in the page, but is its outcome all the same.
for (const [type, names] of Object.entries({ Storage: 'setItem removeItem', WebSocket: 'send', Navigator: 'sendBeacon' })) after(prototypeOf(type), names, noteEffect);
