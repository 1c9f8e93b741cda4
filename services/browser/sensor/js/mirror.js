// Brings the records up to date, and writes what has changed as a patch for dom.Document.Apply.

import { takeAttentionChanges } from './attention.js';
import { clickListeners, delegates, hasLiveState, reachesOthers, readLiveState, readStyle, recordOf, ruleBits } from './facts.js';
import { BLOCK, FORM_ASSOCIATED, LISTENS } from './flags.js';
import { formAssociated, mayImply, readImplied } from './implied.js';
import { endKinship, startKinship, takeAfterKin } from './kin.js';
import { attribute, attributeNames, firstChild, isConnected, nextSibling, parentNode, rootOf } from './natives.js';
import { catchUp, observeRoot, staleChildren, staleNodes, staleStyles, stopObserving } from './observe.js';
import { descend, nearestRecord, newRecord, records, roots, shadowRootOf } from './records.js';
import { ATTENDED, DESCENDANT, MASKED, MOVABLE, POSITIONAL, WATCHED, looseSelectors, refreshRules, subjects } from './rules.js';
import { enrol, measureSight, stir, withdraw } from './sight.js';
import { tagOf } from './tags.js';
import { offsetOf, sortPlacedRows } from './windowed.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

const OP_TEXT = 0, OP_ELEMENT = 1, OP_CHILDREN = 2, ROOT_ID = 1;
const LONGEST_ATTRIBUTE = 8192;
// The values in a part of a patch, which is about 500 elements.
const PART_LENGTH = 10_000;
const CHILDLESS = new Set(['iframe', 'frame', 'textarea', 'video', 'audio']);

/** @type {Set<Mirrored>[]} */
const [watched, live, implying] = [new Set(), new Set(), new Set()];
/** @type {Map<Mirrored, number>} The bits for which this patch has read a record's descendants. */
const sweptBelow = new Map();
/** @type {(string | number)[]} */
let patch = [];
/** @type {Mirrored[]} */
let orphans = [];
/** @type {[Mirrored, boolean][]} What `syncChildren` has yet to be called with. */
const unsynced = [];
let usedBits = 0, lastAddress = '';

/** Forgets what has been reported, so that the next patch is the whole document. */
export function startOver() {
  records.all().forEach(withdraw);
  records.clear();
  stopObserving();
  for (const table of [watched, live, implying]) table.clear();
  lastAddress = '';
}

/**
 * Returns the patch since the last call, as JSON.
 * @param {Element[]} animated Elements whose style an animation may have changed.
 * @param {(part: string) => void} [sendPart] Takes the start of a long patch, piece by piece.
 */
export function takePatch(animated, sendPart) {
  catchUp();
  for (const root of roots) if (!isConnected(root)) roots.delete(root);
  const restyled = refreshRules(roots);
  const firstNew = records.nextId(), reordered = new Set();
  if (records.isEmpty()) {
    staleChildren.add(newRecord(document, '#document', null));
    observeRoot(document);
    startKinship(animated);
  }
  writeAddress();

  for (const record of staleStyles) if (record.parent && !Number.isNaN(offsetOf(record))) reordered.add(record.parent);
  // The structure comes first: until all of it is in step, the records may not form a tree.
  for (const record of staleChildren) syncSubtree(record, sendPart);
  endKinship();
  for (const record of reordered) if (!staleChildren.has(record)) syncSubtree(record);
  for (const record of orphans) if (!record.parent) forget(record);
  for (const record of staleNodes) refresh(record, true);
  for (const record of staleChildren) if (record.id < firstNew && records.has(record.id)) restyleDescendants(record, POSITIONAL);
  for (const root of restyled) refreshAll(recordOf(root instanceof ShadowRoot ? root.host : root));
  for (const element of animated) {
    const record = recordOf(element);
    if (!record) continue;
    record.bits |= MOVABLE | MASKED;
    staleStyles.add(record);
  }
  for (const record of staleStyles) refresh(record, false);
  for (const [selector, bits] of looseSelectors) watchMatches(selector, bits);
  for (const record of takeAttentionChanges(roots).flatMap((element) => recordOf(element) ?? [])) {
    if (record.id >= firstNew) continue;
    stir(record);
    if (record.bits & ATTENDED) restyle(record, false);
    restyleDescendants(record, ATTENDED);
  }
  for (const record of watched) if (record.id < firstNew) restyle(record, false);
  for (const record of live) {
    if (!readLiveState(record)) continue;
    writeElement(record);
    stir(record.parent ?? record);
  }
  for (const record of implying) if (readImplied(record)) writeElement(record);
  for (const record of [...reordered, ...staleChildren, ...staleStyles]) if (record.tag && records.has(record.id)) enrol(record);
  for (const changed of [staleChildren, staleNodes, staleStyles]) for (const record of changed) if (records.has(record.id)) stir(record);
  measureSight(writeElement);

  const text = JSON.stringify(patch);
  for (const table of [staleChildren, staleNodes, staleStyles, sweptBelow]) table.clear();
  patch = [];
  orphans = [];
  return text;
}

function writeAddress() {
  const [url, base] = [location.href, Reflect.get(Node.prototype, 'baseURI', document)].map((address) => address.slice(0, LONGEST_ATTRIBUTE));
  if (lastAddress === url + base) return;
  lastAddress = url + base;
  patch.push(OP_ELEMENT, ROOT_ID, '#document', 0, BLOCK, 3, 'url', url, 'base', base, 'type', Reflect.get(Document.prototype, 'contentType', document), 0);
}

/**
 * @param {string} selector
 * @param {number} bits
 */
function watchMatches(selector, bits) {
  for (const root of roots) {
    for (const element of root.querySelectorAll(`:is(${selector})`)) {
      const record = recordOf(element);
      if (!record || (record.bits & bits) === bits) continue;
      record.bits |= bits;
      usedBits |= bits;
      restyle(record, false);
    }
  }
}

/** @param {Mirrored} top */
function forget(top) {
  descend(top, (record) => {
    if (!records.has(record.id)) return false;
    records.delete(record);
    watched.delete(record);
    live.delete(record);
    implying.delete(record);
    withdraw(record);
    return true;
  });
}

/**
 * @param {Mirrored} top
 * @param {(part: string) => void} [sendPart]
 */
function syncSubtree(top, sendPart) {
  syncChildren(top, false);
  for (let next; (next = unsynced.pop());) {
    syncChildren(next[0], next[1]);
    enrol(next[0]);
    if (sendPart && patch.length >= PART_LENGTH) {
      sendPart(JSON.stringify(patch));
      patch = [];
    }
  }
}

/**
 * Brings a record's list of children in step with the rendered tree.
 * @param {Mirrored} record
 * @param {boolean} deep Distrust what is known of the descendants.
 */
function syncChildren(record, deep) {
  if (CHILDLESS.has(record.tag)) return;
  const { node, children: former } = record;
  const root = node === document ? document : shadowRootOf(node);
  if (root) observeRoot(root);
  const assigned = record.tag === 'slot' && node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  const scope = assigned.length ? recordOf(/** @type {ShadowRoot} */ (rootOf(assigned[0])).host)?.id ?? 0 :
    root && node !== document ? record.id : record.scope;

  /** @type {Mirrored[]} */
  const children = [];
  if (assigned.length) for (const child of assigned) adopt(child, record, scope, deep, children);
  else for (let child = firstChild(root ?? node); child; child = nextSibling(child)) adopt(child, record, scope, deep, children);
  sortPlacedRows(children);
  if (children.length === former.length && children.every((child, i) => child === former[i])) return;

  if (former.length) {
    const leaving = former.filter((child) => child.parent === record);
    for (const child of leaving) child.parent = null;
    for (const child of children) child.parent = record;
    for (const child of leaving) if (!child.parent) orphans.push(child);
  }
  record.children = children;
  patch.push(OP_CHILDREN, record.id, children.length);
  for (const child of children) patch.push(child.id);
}

/**
 * @param {Node} node
 * @param {Mirrored} parent
 * @param {number} scope
 * @param {boolean} deep
 * @param {Mirrored[]} children
 */
function adopt(node, parent, scope, deep, children) {
  let record = recordOf(node);
  if (!record) {
    const tag = tagOf(node, parent.tag);
    if (tag === null) return;
    record = newRecord(node, tag, parent);
    record.scope = scope;
    describe(record);
    if (tag) unsynced.push([record, false]);
  } else if (deep || record.away || record.parent !== parent) {
    Object.assign(record, { parent, scope, away: false });
    staleNodes.add(record);
    if (record.tag) unsynced.push([record, true]);
  }
  children.push(record);
}

/** @param {Mirrored} record */
function describe(record) {
  if (!record.tag) {
    patch.push(OP_TEXT, record.id, record.node.data);
    return;
  }
  classify(record);
  if (!takeAfterKin(record)) readStyle(record);
  track(record);
  writeElement(record);
}

/**
 * Reads the element's attributes, and looks them up in the rule index.
 * @param {Mirrored} record
 */
function classify(record) {
  const { node } = record, attributes = [];
  for (const name of attributeNames(node)) attributes.push(name, attribute(node, name) ?? '');
  record.attributes = attributes;
  if (mayImply(record)) implying.add(record);
  usedBits |= record.bits |= ruleBits(record) | (subjects.has(':host') && shadowRootOf(node) ? subjects.get(':host') ?? 0 : 0);
}

/**
 * Enrols the record in the sweeps that it needs, and reports whether its live state has changed.
 * @param {Mirrored} record
 */
function track(record) {
  if (record.bits & WATCHED) watched.add(record);
  if (hasLiveState(record)) live.add(record);
  else if (!live.delete(record)) return false;
  return readLiveState(record);
}

/**
 * @param {Mirrored} record
 * @param {boolean} rewrite Its text or attributes have changed.
 */
function refresh(record, rewrite) {
  if (!records.has(record.id)) return;
  if (!record.tag) {
    describe(record);
    return;
  }
  const { attributes } = record;
  classify(record);
  restyle(record, rewrite);
  if (!reachesOthers(attributes, record.attributes)) return;
  restyleDescendants(record, DESCENDANT);
  // Slotted siblings are spread over their host's slots.
  restyleDescendants(nearestRecord(parentNode(record.node)) ?? record, POSITIONAL);
}

/**
 * @param {Mirrored} top
 * @param {number} bit Which of them to read.
 */
function restyleDescendants(top, bit) {
  if (!(usedBits & bit)) return;
  descend(top, (record) => {
    if (record !== top && record.bits & bit) restyle(record, false);
    if (!record.children.length || record.unrendered) return false;
    const swept = sweptBelow.get(record) ?? 0;
    sweptBelow.set(record, swept | bit);
    return !(swept & bit);
  });
}

/** @param {Mirrored | undefined} top */
function refreshAll(top) {
  if (!top) return;
  descend(top, (record) => {
    if (record.tag && record.node !== document) {
      classify(record);
      restyleOne(record, false);
      enrol(record);
    }
    return true;
  });
}

/**
 * Reads an element's style again, and its descendants' as far as the change reaches.
 * @param {Mirrored} top
 * @param {boolean} rewrite
 */
function restyle(top, rewrite) {
  if (!restyleOne(top, rewrite)) return;
  // An element without a box passes a change on: a flex container makes blocks through it.
  descend(top, (record) => record === top || (record.tag !== '' && (restyleOne(record, false) || record.display === 'contents')));
}

/**
 * Reports whether the change may reach the element's children.
 * @param {Mirrored} record
 * @param {boolean} rewrite
 */
function restyleOne(record, rewrite) {
  const { styleFlags, display, unrendered, overflow, overflows, position, defers, deferred } = record;
  let changed = readStyle(record);
  const reaches = styleFlags !== record.styleFlags || display !== record.display || unrendered !== record.unrendered ||
    defers !== record.defers || deferred !== record.deferred;
  if (reaches || rewrite || overflow !== record.overflow || position !== record.position || (record.bits & MOVABLE && !record.measured)) enrol(record);
  if (rewrite || record.overflows !== overflows || (record.bits & WATCHED && !watched.has(record))) changed = track(record) || changed;
  if (changed || rewrite) writeElement(record);
  return reaches;
}

/** @param {Mirrored} record */
function writeElement(record) {
  const { attributes } = record;
  const flags = record.styleFlags | record.liveFlags | record.sightFlags | (clickListeners.has(record.node) && !delegates.has(record.node) ? LISTENS : 0) |
    (formAssociated.has(record.node) ? FORM_ASSOCIATED : 0);
  const count = patch.push(OP_ELEMENT, record.id, record.tag, record.scope, flags, 0) - 1;
  for (let i = 0; i < attributes.length; i += 2) {
    const value = attributes[i + 1];
    if (attributes[i] !== 'style') patch.push(attributes[i], value.length > LONGEST_ATTRIBUTE ? `${value.slice(0, LONGEST_ATTRIBUTE)}…` : value);
  }
  if (record.implied.length) patch.push(...record.implied);
  patch[count] = (patch.length - count - 1) / 2;
  const { before, after, value, validation, colour } = record;
  if (before || after || value || validation || colour) patch.push(5, before, after, value, validation, colour);
  else patch.push(0);
}
