// Keeps a record of each rendered node.

import { RECORD, recordOf } from './facts.js';
import { openShadowRoot, parentNode } from './natives.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

/** @type {string[]} */
const NONE = [];

/** @type {Mirrored[]} By ID. A Map would take a twelfth of a first patch's time to grow. */
const recordsById = [];
let lastId = 0;
export const records = {
  /** @type {(id: number) => Mirrored | undefined} */
  get: (id) => recordsById[id],
  has: (/** @type {number} */ id) => recordsById[id] !== undefined,
  isEmpty: () => !lastId,
  nextId: () => lastId + 1,
  all: () => Object.values(recordsById),
  /** @param {Mirrored} record */
  delete({ id, node }) {
    delete recordsById[id];
    node[RECORD] = undefined;
  },
  clear() {
    records.all().forEach(records.delete);
    recordsById.length = lastId = 0;
  },
};
/** @type {Set<Document | ShadowRoot>} */
export const roots = new Set();
/** @type {WeakMap<Element, ShadowRoot>} */
export const shadowRoots = new WeakMap();

/** @param {Element} host */
export const shadowRootOf = (host) => shadowRoots.get(host) ?? openShadowRoot(host);

/**
 * The record of a node or, if it is not mirrored, of its nearest ancestor that is.
 * @param {Node | null} node
 */
export function nearestRecord(node) {
  while (node && !recordOf(node)) node = node instanceof ShadowRoot ? node.host : parentNode(node);
  return recordOf(node);
}

/**
 * Half of all nodes are text, and share what only an element can vary.
 * @type {new (id: number, node: Node, parent: Mirrored | null) => Mirrored}
 */
const TextRecord = /** @type {any} */ (class {
  constructor(/** @type {number} */ id, /** @type {Node} */ node, /** @type {Mirrored | null} */ parent) {
    this.id = id;
    this.node = node;
    this.parent = parent;
    this.scope = 0;
    this.away = false;
  }
});
Object.assign(TextRecord.prototype, { tag: '', children: NONE, attributes: NONE, bits: 0, styleFlags: 0, liveFlags: 0, sightFlags: 0, display: '', kind: '' });

/**
 * @param {any} node
 * @param {string} tag
 * @param {Mirrored | null} parent
 * @returns {Mirrored}
 */
export function newRecord(node, tag, parent) {
  const record = !tag ? new TextRecord(++lastId, node, parent) : {
    id: ++lastId, node, tag, parent, children: [], scope: 0, kin: 0, bits: 0, attributes: [], unrendered: false, away: false, overflows: false,
    overflow: '', position: '', defers: false, deferred: false, display: '', styleFlags: 0, liveFlags: 0, sightFlags: 0, colour: '',
    kind: '', measured: false, windowed: false, varies: false, measuredAt: 0, implied: NONE, before: '', after: '', value: '', validation: '',
  };
  return recordsById[record.id] = node[RECORD] = record;
}

/**
 * Visits a record and, where the visitor says so, its descendants. A branch can be deeper than the call stack.
 * @param {Mirrored} top
 * @param {(record: Mirrored) => boolean} visit
 */
export function descend(top, visit) {
  for (const stack = [top]; stack.length;) {
    const record = /** @type {Mirrored} */ (stack.pop());
    if (!visit(record)) continue;
    for (let { children } = record, i = children.length; i--;) if (children[i].parent === record) stack.push(children[i]);
  }
}
