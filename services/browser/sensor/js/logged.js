// Runs in the page's own world. The browser previews one level of a logged object, and the rest may have changed by
// the time that it can be asked for. But it calls a custom formatter at once, and sends the answer with the message.

import { defineProperty, getOwnPropertyDescriptor } from './wrap.js';

/** @typedef {{key: string, value: any, text: string, outer?: Logged, inner?: Logged[], more?: number}} Logged */

// A reply cuts a message at 500 characters.
const LOGGED_ROOM = 450, MOST_LOGGED_ENTRIES = 30, MOST_LOGGED_ROWS = 8, LONGEST_LOGGED_STRING = 100;

/** @type {(value: any) => boolean} */
const isListed = (value) => Array.isArray(value) || value instanceof Set || (ArrayBuffer.isView(value) && 'length' in value);

/** @param {any} value */
const opensUp = (value) => typeof value === 'object' && value !== null && value !== window &&
  ![Error, Node, Date, RegExp, Promise, URL].some((type) => value instanceof type) &&
  (isListed(value) || value instanceof Map || Object.prototype.toString.call(value) === '[object Object]');

/**
 * A value without what is in it.
 * @param {any} value
 * @returns {string}
 */
function briefly(value) {
  if (typeof value === 'string') return JSON.stringify(value.length > LONGEST_LOGGED_STRING ? `${value.slice(0, LONGEST_LOGGED_STRING)}…` : value);
  if (typeof value === 'function') return 'function';
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null || value instanceof RegExp) return String(value);
  if (value instanceof Error || value instanceof URL) return briefly(String(value));
  if (value instanceof Date) return String(value.toJSON());
  if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
  if (Array.isArray(value)) return `Array(${value.length})`;
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  return kind === 'Object' ? '{…}' : kind;
}

/**
 * The first entries of a value, and how many it has. No getter is run.
 * @param {any} value
 * @returns {[{key: string, value: any, text?: string}[], number]}
 */
function entriesOf(value) {
  /** @type {(key: string | number, prefix: string) => {key: string, value: any, text?: string}} */
  const own = (key, prefix) => {
    const property = getOwnPropertyDescriptor(value, key);
    return { key: prefix, value: property?.value, text: property?.get && '(getter)' };
  };
  if (value instanceof Map || value instanceof Set) {
    const first = [];
    for (const [key, item] of value.entries()) {
      if (first.push({ key: value instanceof Map ? `${briefly(key)} => ` : '', value: item }) === MOST_LOGGED_ENTRIES) break;
    }
    return [first, value.size];
  }
  if (isListed(value)) {
    const length = Math.min(value.length, opensUp(own(0, '').value) ? MOST_LOGGED_ROWS : MOST_LOGGED_ENTRIES);
    return [Array.from({ length }, (_, i) => own(i, '')), value.length];
  }
  const keys = Object.keys(value);
  return [keys.slice(0, MOST_LOGGED_ENTRIES).map((key) => own(key, `${key}: `)), keys.length];
}

/** @type {(entry: Logged) => string} */
function written({ value, text, inner, more }) {
  if (!inner) return text;
  const items = [...inner.map((entry) => entry.key + written(entry)), ...more ? [`… ${more} more`] : []].join(', ');
  return isListed(value) ? `[${items}]` : `{${items}}`;
}

/**
 * Opens a value level by level, for as long as there is room.
 * @param {object} root
 */
function describeLogged(root) {
  /** @type {Logged[]} */
  const queue = [{ key: '', value: root, text: '' }];
  for (let i = 0, room = LOGGED_ROOM; i < queue.length; i++) {
    const entry = queue[i];
    if (!opensUp(entry.value)) continue;
    let outer = entry.outer;
    while (outer && outer.value !== entry.value) outer = outer.outer;
    if (outer) {
      entry.text = '(circular)';
      continue;
    }
    const [entries, count] = entriesOf(entry.value), inner = [];
    for (const { key, value, text = briefly(value) } of entries) {
      if (i > 0 && key.length + text.length + 2 > room) break;
      room -= key.length + text.length + 2;
      inner.push({ key, value, text, outer: entry });
    }
    if (count && !inner.length) break;
    queue.push(...inner);
    Object.assign(entry, { inner, more: count - inner.length });
  }
  return written(queue[0]);
}

defineProperty(window, 'devtoolsFormatters', {
  configurable: true,
  writable: true,
  value: [{
    hasBody: () => false,
    /** @param {object} value */
    header(value) {
      try {
        return opensUp(value) ? ['span', { title: 'pagesift' }, describeLogged(value)] : null;
      } catch {
        return null; // such as a revoked proxy, which the browser's own preview describes
      }
    },
  }],
});
