// Notes which records a change has made stale.

import { onHook } from './channel.js';
import { clickListeners, drawnTexts, editContextHosts, foundInvalid, passwords, recordOf } from './facts.js';
import { noteAttribute, noteScrolled } from './looks.js';
import { isConnected, parentNode } from './natives.js';
import { records, roots, shadowRoots } from './records.js';
import { indexRoot } from './rules.js';
import { judge } from './sites.js';
import { suspect } from './transients.js';

/** @typedef {import('./facts.js').Mirrored} Mirrored */

/** @type {Set<Mirrored>[]} */
export const [staleChildren, staleNodes, staleStyles] = [new Set(), new Set(), new Set()];
/** Counts what happens in the document, so that a wait can tell whether anything has. */
export const activity = { mutations: 0, mutatedAt: -Infinity, scrolls: 0, wake() {} };

const observer = new MutationObserver(noteMutations);
const typeObserver = new MutationObserver((mutations) => {
  for (const { target, oldValue } of mutations) if (oldValue?.toLowerCase() === 'password') passwords.add(target);
});
const TYPE_CHANGES = { subtree: true, attributeFilter: ['type'], attributeOldValue: true };
typeObserver.observe(document, TYPE_CHANGES);

/** @param {MutationRecord[]} mutations */
function noteMutations(mutations) {
  if (!mutations.length) return;
  for (const mutation of mutations) {
    const { target, type } = mutation;
    const record = recordOf(target instanceof ShadowRoot ? target.host : target);
    if (type === 'childList') {
      if (record) staleChildren.add(record);
      for (const node of mutation.removedNodes) {
        const removed = recordOf(node);
        if (removed && !isConnected(node)) removed.away = true;
      }
    } else if (record) {
      (mutation.attributeName === 'style' ? staleStyles : staleNodes).add(record);
    } else if (target instanceof SVGElement) {
      markStale(staleChildren, parentNode(target));
    }
    if (type === 'attributes') noteAttribute(mutation);
    suspect(mutation);
    judge(mutation);
  }
  activity.mutations++;
  activity.mutatedAt = performance.now();
  activity.wake();
}

/**
 * @param {Set<Mirrored>} set
 * @param {unknown} node
 */
function markStale(set, node) {
  const record = recordOf(node);
  if (record) set.add(record);
}

/** @param {ShadowRoot} root */
export function addShadowRoot(root) {
  shadowRoots.set(root.host, root);
  markStale(staleChildren, root.host);
  markStale(staleNodes, root.host);
}

/** @type {Element} */
let marker;
onHook('marker', (element) => {
  marker = element;
});
onHook('shadow', () => addShadowRoot(/** @type {ShadowRoot} */ (marker.parentNode)));
onHook('clicks', (element) => {
  if (clickListeners.has(element)) return;
  clickListeners.add(element);
  markStale(staleNodes, element);
  if (element instanceof SVGElement) markStale(staleChildren, parentNode(element));
});

/** @type {Element} */
let drawn;
onHook('drawn', (element) => markStale(staleNodes, drawn = element));
onHook('drawn-text', (text) => drawnTexts.set(drawn, text));
onHook('internals', (element) => markStale(staleNodes, element));
onHook('edit-context', (element) => {
  editContextHosts.add(element);
  markStale(staleNodes, element);
});

/** @type {Record<string, (event: Event) => void>} These events do not leave their shadow root. */
const ROOT_LISTENERS = {
  slotchange: ({ target }) => markStale(staleChildren, target),
  invalid: ({ target }) => foundInvalid.add(/** @type {Element} */ (target)),
  animationend: ({ target }) => markStale(staleStyles, target),
  transitionend: ({ target }) => markStale(staleStyles, target),
  scroll: (event) => {
    activity.scrolls++;
    noteScrolled(event);
  },
};

/** @param {Document | ShadowRoot} root */
export function observeRoot(root) {
  // Listeners are added each time because document.open removes them.
  for (const type in ROOT_LISTENERS) root.addEventListener(type, ROOT_LISTENERS[type], { capture: true, passive: true });
  if (roots.has(root)) return;
  roots.add(root);
  indexRoot(root);
  observer.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
  typeObserver.observe(root, TYPE_CHANGES);
}

export function stopObserving() {
  observer.disconnect();
  for (const table of [roots, staleChildren, staleNodes, staleStyles]) table.clear();
}

/** Takes in the mutations that the observer has yet to be told of. */
export const catchUp = () => noteMutations(observer.takeRecords());

/** Whether nodes have changed since the last patch. */
export function isBehind() {
  catchUp();
  return records.isEmpty() || staleChildren.size + staleNodes.size > 0;
}
