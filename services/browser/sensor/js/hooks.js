// Runs in the page's own world, before the page's scripts. It tells the sensor what only this world can see:
// work that an action set going, shadow roots, listeners and style sheet edits. Pages may replace any built-in
// later, so everything used is taken now.

const { apply } = Reflect;
const { getOwnPropertyDescriptor, defineProperty, create } = Object;
const { setTimeout: nativeTimeout, queueMicrotask: microtask, Proxy, Error, CustomEvent, FocusEvent, Element } = window;
const now = performance.now.bind(performance);

/** @type {(method: Function) => (self: any, ...args: any[]) => any} */
const uncurry = (method) => Function.prototype.call.bind(method);
const then = uncurry(Promise.prototype.then);
const listen = uncurry(EventTarget.prototype.addEventListener);
const dispatch = uncurry(EventTarget.prototype.dispatchEvent);
const createElement = uncurry(Document.prototype.createElementNS);
const append = uncurry(Node.prototype.appendChild);
const remove = uncurry(Element.prototype.remove);
const postToPort = uncurry(MessagePort.prototype.postMessage);
const slice = uncurry(String.prototype.slice);

// See channel.js.
const channel = performance;
/** @type {(type: string, detail?: string) => void} */
const tell = (type, detail) => dispatch(channel, new CustomEvent(`pagesift-${type}`, { detail }));
/** @type {(type: string, element: Element) => void} */
const pass = (type, element) => dispatch(channel, new FocusEvent(`pagesift-${type}`, { relatedTarget: element }));
/** @type {(type: string, handler: () => void) => void} */
const onSensor = (type, handler) => listen(channel, `pagesift-${type}`, handler);

/**
 * Runs `wrapper` in place of a method or accessor that exists. A proxy keeps the original's name and source text.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => any} wrapper
 * @param {'value' | 'get' | 'set'} [part]
 */
function hook(owner, name, wrapper, part = 'value') {
  const property = owner && getOwnPropertyDescriptor(owner, name);
  if (!property?.[part]) return;
  property[part] = new Proxy(property[part], { apply: wrapper });
  defineProperty(owner, name, property);
}

/** @type {(owner: any, names: string, notice: (self: any, args: any[], result: any) => void, part?: 'get' | 'set') => void} */
const after = (owner, names, notice, part) => names.split(' ').forEach((name) => hook(owner, name, (original, self, args) => {
  const result = apply(original, self, args);
  notice(self, args, result);
  return result;
}, part));

/** @param {string} name */
const prototypeOf = (name) => /** @type {any} */ (window)[name]?.prototype;

// Causes

/** @typedef {{id: number, epoch: number, key: string, label: string, looping: boolean}} Job */

const LONGEST_TIMER = 500;
const FAST_LOOP = 50;
const WATCH_FOR = 10_000;
const MOST_FRAMES_OWED = 30;

let epoch = 0, lastJob = 0, watchUntil = now() + 3 * WATCH_FOR;
let background = false, backgroundHops = 0;
let wantsFrame = false, framesOwed = 0, observes = false, eventStream = false, loopSeenAt = -Infinity;
/** @type {Record<number, Job>} */
let pending = create(null);
/** @type {Record<string, number>} How often each call site's work has finished since the last input. */
let rounds = create(null);

/**
 * Notes work that is starting, unless it has nothing to do with the action. A call site whose work has already
 * finished `allowed` times is repeating itself: a slow loop is let go, and a fast one is marked.
 * @param {string} label
 * @param {number} allowed
 * @param {boolean} [fast]
 * @returns {Job | null}
 */
function begin(label, allowed, fast = false) {
  if (background || now() > watchUntil) return null;
  const key = label + new Error().stack;
  const looping = (rounds[key] ?? 0) >= allowed;
  if (looping && !fast) return null;
  return pending[++lastJob] = { id: lastJob, epoch, key, label, looping };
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

/** @param {Job | null} job */
function finish(job) {
  if (job?.epoch === epoch) rounds[job.key] = (rounds[job.key] ?? 0) + 1;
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

hookScheduler('setTimeout', 'clearTimeout clearInterval', (delay) => {
  const job = begin(`a ${delay} ms timer`, delay > FAST_LOOP ? 1 : 3, delay <= FAST_LOOP);
  if (job && delay > LONGEST_TIMER) delete pending[job.id];
  return job;
});
hookScheduler('setInterval', 'clearInterval', () => null);
hookScheduler('requestIdleCallback', 'cancelIdleCallback', () => begin('an idle callback', 2));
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
 * @param {(value: any) => void} [inspect]
 */
function hookPromises(owner, names, start, inspect) {
  for (const name of names.split(' ')) {
    hook(owner, name, (original, self, args) => {
      const promise = apply(original, self, args);
      const job = start(self, args);
      return then(promise, (/** @type {any} */ value) => {
        if (job) inspect?.(value);
        finish(job);
        return value;
      }, (/** @type {any} */ error) => {
        finish(job);
        throw error;
      });
    });
  }
}

const replace = uncurry(RegExp.prototype[Symbol.replace]);
/**
 * Long numbers are left out of the label, so that a poll with a cache buster is seen to repeat.
 * @param {unknown} url
 */
const beginRequest = (url) => begin(`a request to ${replace(/\d{9,}/g, slice(`${url}`, 0, 2000), '…')}`, 1);

hookPromises(window, 'fetch', (_, args) => beginRequest(args[0]?.url ?? args[0]), (response) => {
  eventStream ||= slice(response.headers.get('content-type') ?? '', 0, 17) === 'text/event-stream';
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

/** @type {WeakMap<object, {url: unknown, job: Job | null}>} */
const requests = new WeakMap();
const requestOf = WeakMap.prototype.get.bind(requests), keepRequest = WeakMap.prototype.set.bind(requests);
/** @this {XMLHttpRequest} */
function resumeRequest() {
  resume(requestOf(this).job);
}
after(XMLHttpRequest.prototype, 'open', (request, args) => {
  drop(requestOf(request)?.job);
  keepRequest(request, { url: args[1], job: null });
});
after(XMLHttpRequest.prototype, 'send', (request) => {
  const state = requestOf(request);
  if (!state || request.readyState === 4) return;
  state.job = beginRequest(state.url);
  listen(request, 'readystatechange', resumeRequest, true);
  listen(request, 'load', resumeRequest, true);
  listen(request, 'loadend', resumeRequest, true);
  awaitEvent(state.job, request, ['loadend']);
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
  framesOwed = 0;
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

// Shadow roots, listeners and style sheets

// An event need not reveal a closed root, but a node that the sensor already has can be put in it.
after(Element.prototype, 'attachShadow', (_, __, root) => {
  const marker = createElement(document, 'http://www.w3.org/1999/xhtml', 'span');
  pass('marker', marker);
  append(root, marker);
  tell('shadow');
  remove(marker);
});
for (const type of ['Element', 'ShadowRoot']) after(prototypeOf(type), 'setHTMLUnsafe', () => tell('declarative'));

/** @type {Record<string, string>} */
const listenerKinds = Object.assign(create(null), {
  click: 'clicks', dblclick: 'clicks', mousedown: 'clicks', mouseup: 'clicks', pointerdown: 'clicks', pointerup: 'clicks',
  keydown: 'keys', keypress: 'keys', keyup: 'keys',
});
/**
 * @param {unknown} target
 * @param {string} type
 */
function noteListener(target, type) {
  if (listenerKinds[type] && target instanceof Element) pass(listenerKinds[type], target);
}
after(EventTarget.prototype, 'addEventListener', (target, args) => noteListener(target, args[0]));
for (const type in listenerKinds) after(HTMLElement.prototype, `on${type}`, (target, args) => args[0] && noteListener(target, type), 'set');

for (const type of ['CSSStyleSheet', 'CSSGroupingRule', 'CSSStyleRule']) {
  after(prototypeOf(type), 'insertRule addRule', () => tell('rules-added'));
  after(prototypeOf(type), 'deleteRule removeRule replace replaceSync', () => tell('rules-edited'));
}
after(CSSStyleRule.prototype, 'selectorText', () => tell('rules-edited'), 'set');

// Writes to a rule's declarations cannot be hooked, so the ones that the page has asked for are compared.
const MOST_HELD_RULES = 500;
/** @type {{style: CSSStyleDeclaration, text: string}[]} */
const heldRules = [];
const held = new WeakSet();
const isHeld = WeakSet.prototype.has.bind(held), hold = WeakSet.prototype.add.bind(held);
after(CSSStyleRule.prototype, 'style', (_, __, style) => {
  if (isHeld(style) || heldRules.length > MOST_HELD_RULES) return;
  hold(style);
  heldRules[heldRules.length] = { style, text: style.cssText };
}, 'get');
onSensor('compare-rules', () => {
  let edited = heldRules.length > MOST_HELD_RULES;
  for (let i = 0; i < heldRules.length; i++) {
    const text = heldRules[i].style.cssText;
    edited ||= text !== heldRules[i].text;
    heldRules[i].text = text;
  }
  if (edited) tell('rules-edited');
});

export {};
