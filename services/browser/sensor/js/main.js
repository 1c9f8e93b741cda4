// What the browser service calls. The sensor lives in a world of its own, which the page's scripts cannot reach.

import { onHook } from './channel.js';
import { focusedElement, takeCopied } from './clipboard.js';
import { takeCookies } from './cookies.js';
import { fetchShown } from './download.js';
import { takeUnsent } from './forms.js';
import { inputMethods } from './input.js';
import { armLooks, hasLooks, readLooks, restLooks } from './looks.js';
import { startOver, takePatch } from './mirror.js';
import { isConnected } from './natives.js';
import { addShadowRoot, isBehind } from './observe.js';
import { elementAt, elementOf } from './pointer.js';
import { guardPress, releaseGuard } from './press.js';
import { takeRefused } from './prompts.js';
import { nearestRecord, records, roots } from './records.js';
import { distrustStyles, supplySheet, wantedSheets } from './rules.js';
import { armSettling, drawScroll, dueIn, nextFrame, nextMutation, settle, takeAnimated } from './settle.js';
import { takeTransients } from './transients.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

let landed = 0, downloads = 0, declarative = false;
/** @type {Event | undefined} */
let lastKey;
addEventListener('keydown', (event) => {
  lastKey = event;
}, true);

/** @type {any} */ (globalThis).navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
  if (event.downloadRequest !== null) downloads++;
});
onHook('declarative', () => {
  declarative = true;
});

/**
 * A line of JSON, and then the patch.
 * @param {number} stamp
 * @param {object} more
 * @param {boolean} inParts Go takes in the start of a first patch while the rest is being read.
 */
function collect(stamp, more, inParts) {
  const first = records.isEmpty();
  let parts = 0;
  const send = (/** @type {string} */ part) => {
    parts++;
    /** @type {any} */ (globalThis).sendPart(part);
  };
  const patch = takePatch(takeAnimated(), first && inParts ? send : undefined);
  const facts = {
    ...more,
    first,
    parts,
    title: document.title,
    cookies: takeCookies(),
    focus: nearestRecord(focusedElement())?.id,
    transients: takeTransients(stamp),
    sheets: [...wantedSheets],
    declarative,
    refused: takeRefused(),
    copied: takeCopied(),
    unsent: takeUnsent(),
    looks: hasLooks(),
  };
  restLooks(true);
  declarative = false;
  return `${JSON.stringify(facts)}\n${patch}`;
}

/**
 * @param {boolean} [guarded] A press is coming that is meant for another frame.
 * @returns {boolean} The document has changed since the last patch.
 */
function arm(guarded) {
  landed = downloads = 0;
  lastKey = undefined;
  armSettling();
  armLooks();
  if (guarded) guardPress(undefined);
  else releaseGuard();
  return isBehind();
}

/**
 * Makes a method that starts an action on an element, provided that Go's view of the page is up to date.
 * @template {any[]} A
 * @param {(record: Mirrored, centre: boolean, ...rest: A) => object} prepare
 * @returns {(id: number, options: {fresh: boolean, centre: boolean, resumed: boolean}, ...rest: A) => object}
 */
const onTarget = (prepare) => (id, { fresh, centre, resumed }, ...rest) => {
  const record = records.get(id);
  if ((!fresh && isBehind()) || !record || !isConnected(record.node)) return { problem: 'behind' };
  if (resumed) landed = 0;
  else arm();
  return prepare(record, centre, ...rest);
};

/**
 * The IDs of what a search finds, or null if it is not valid.
 * @param {() => (Node | null)[]} search
 */
function idsOf(search) {
  try {
    return [...new Set(search().map(nearestRecord))].flatMap((record) => record?.parent ? record.id : []);
  } catch {
    return null;
  }
}

/** @type {any} */ (globalThis).sensor = {
  arm,
  document: () => document,
  frameAt: (/** @type {number} */ x, /** @type {number} */ y) => !!elementAt(x, y)?.matches('iframe, frame, object, embed'),
  keyWasTaken: () => !!lastKey?.defaultPrevented,
  drawScroll,
  dueIn,
  readLooks,
  nextFrame,
  /** @param {ShadowRoot} root One that the parser has attached, whose host may have lent its style to its kin. */
  addShadowRoot(root) {
    addShadowRoot(root);
    distrustStyles();
  },
  supplySheet,
  ...inputMethods(onTarget),
  fetchShown: (/** @type {number} */ id, /** @type {number} */ limit) => fetchShown(records.get(id)?.node, limit),

  /** @type {(options: {stamp: number, frame: boolean, limit: number, whole: boolean, inParts: boolean}) => Promise<string>} */
  async settle({ stamp, frame, limit, whole, inParts }) {
    landed ||= releaseGuard();
    if (whole) startOver();
    if (limit > 0) restLooks(false);
    const outcome = await settle(frame, limit, whole);
    return outcome ? collect(stamp, { ...outcome, landed, downloads }, inParts) : '';
  },

  /** @param {number} limit */
  nextMutation: (limit) => nextMutation(isBehind(), limit),
  /** @param {number} id */
  element: (id) => elementOf(/** @type {Mirrored} */ (records.get(id))),
  /** @param {number} id */
  reveal(id) {
    const record = records.get(id);
    if (record) /** @type {any} */ (Element.prototype).scrollIntoViewIfNeeded.call(elementOf(record));
  },
  /** @param {Node} node */
  idOf: (node) => nearestRecord(node)?.node === node ? nearestRecord(node)?.id : 0,
  viewport: () => ({ width: innerWidth, height: innerHeight, ratio: devicePixelRatio }),

  query: (/** @type {string} */ selector) => idsOf(() => [...roots].flatMap((root) => [...root.querySelectorAll(selector)])),
  xpath: (/** @type {string} */ path) => idsOf(() => {
    const found = new XPathEvaluator().evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, i) => {
      const node = found.snapshotItem(i);
      return node instanceof Attr ? node.ownerElement : node instanceof Text ? node.parentElement : node;
    });
  }),

  /** @type {(area: 'localStorage' | 'sessionStorage', method: string, args: string[]) => object} */
  storage(area, method, args) {
    try {
      const store = window[area], call = (/** @type {string} */ name, /** @type {unknown[]} */ ...rest) => Storage.prototype[name].apply(store, rest);
      if (method !== 'entries') return { value: call(method, ...args) };
      return { value: Array.from({ length: store.length }, (_, i) => call('key', i)).sort().map((key) => [key, call('getItem', key)]) };
    } catch (error) {
      return { problem: `${error}` };
    }
  },

  /** @param {number[]} ids */
  boxes: (ids) => ids.map((id) => {
    const record = records.get(id);
    const { x, y, width, height } = record?.parent ? Element.prototype.getBoundingClientRect.call(elementOf(record)) : new DOMRect();
    return [x, y, width, height];
  }),
};
