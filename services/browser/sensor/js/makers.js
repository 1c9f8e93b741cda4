// A probe, for the page's own world, of what libraries keep on an element: the handlers that their one listener calls,
// and the components that made it.

import { attribute, localName, matches, parentNode } from './natives.js';

/**
 * A dispatcher is a library's own listener, for which its handlers stand.
 * @typedef {{type: string, level: number, selector?: string, dispatcher?: boolean}} Handler
 * @typedef {{library: string, name: string, file?: string, line?: number, stack?: string}} Component
 */

const MOST_COMPONENTS = 6, MOST_HANDLERS = 100;

/** @type {(owner: object, name: RegExp) => any[]} */
const kept = (owner, name) => Reflect.ownKeys(owner).filter((key) => name.test(String(key))).map((key) => Reflect.get(owner, key));

/** @param {Element} element */
function brief(element) {
  const id = attribute(element, 'id'), name = attribute(element, 'class')?.trim().split(/\s/)[0];
  return localName(element) + (id ? `#${id}` : name ? `.${name}` : '');
}

/**
 * @param {any} element
 * @returns {Component[]}
 */
function components(element) {
  /** @type {Component[]} */
  const found = [];
  // React's owners are the components whose JSX made each element, and a development build notes where.
  for (let fiber = kept(element, /^__reactFiber\$/)[0]; fiber?._debugOwner && found.length < MOST_COMPONENTS; fiber = fiber._debugOwner) {
    const { type, name } = fiber._debugOwner, inner = type?.render ?? type?.type ?? type;
    found.push({
      library: 'React', name: type?.displayName || inner?.name || name || 'anonymous',
      file: fiber._debugSource?.fileName, line: fiber._debugSource?.lineNumber, stack: (fiber._debugStack ?? fiber.debugStack)?.stack,
    });
  }
  for (let vue = element.__vueParentComponent ?? element.__vue__; vue && found.length < MOST_COMPONENTS; vue = vue.$options ? vue.$parent : vue.parent) {
    const { name, __name, __file } = vue.$options ?? vue.type;
    if (name || __name || __file) found.push({ library: 'Vue', name: name || __name || __file.replace(/^.*\/|\.\w+$/g, ''), file: __file });
  }
  return found;
}

/**
 * @param {Element} element
 * @returns {object} `facts` is JSON, `on0`… are the element and what its events bubble to, and `call0`… the handlers.
 */
export function makers(element) {
  /** @type {any[]} */
  const path = [];
  for (let node = /** @type {any} */ (element); node instanceof Element;) {
    path.push(node);
    node = Reflect.get(Element.prototype, 'assignedSlot', node) ?? parentNode(node);
    if (node instanceof ShadowRoot) node = node.host;
  }
  path.push(document, window);
  /** @type {Record<string, unknown>} */
  const answer = { __proto__: null };
  /** @type {Handler[]} */
  const handlers = [];
  /** @type {(call: unknown, handler: Handler) => void} */
  const add = (call, handler) => {
    if (typeof call === 'function' && handlers.length < MOST_HANDLERS) answer[`call${handlers.push(handler) - 1}`] = call;
  };
  /** @type {(selector: string, level: number) => boolean} */
  const selects = (selector, level) => {
    try {
      return path.slice(0, level).some((node) => node instanceof Element && matches(node, selector.replace(/(^|,)\s*>/g, '$1')));
    } catch {
      return false; // one of jQuery's own selectors
    }
  };
  path.forEach((node, level) => {
    answer[`on${level}`] = node;
    for (const props of kept(node, /^__reactProps\$/)) {
      for (const name of Object.keys(props ?? {})) if (/^on[A-Z]/.test(name)) add(props[name], { type: name.slice(2).toLowerCase(), level });
      if (props?.onClick) add(node.onclick, { type: '', level, dispatcher: true });
    }
    for (const [name, invoker] of kept(node, /^(Symbol\(_vei\)|_vei)$/).flatMap((invokers) => Object.entries(invokers))) {
      add(invoker, { type: '', level, dispatcher: true });
      for (const call of [invoker?.value].flat()) add(call, { type: name.replace(/^on:?/, '').toLowerCase(), level });
    }
    for (const data of kept(node, /^jQuery\d+$/)) {
      add(data?.handle, { type: '', level, dispatcher: true });
      for (const { origType, selector, handler } of data?.handle ? Object.values(data.events ?? {}).flat() : []) {
        if (!selector || selects(selector, level)) add(handler, { type: origType, level, selector });
      }
    }
  });
  answer.facts = JSON.stringify({
    handlers,
    path: path.map((node) => node === window ? 'window' : node === document ? 'document' : brief(node)),
    components: path.slice(0, -2).map(components).find((found) => found.length) ?? [],
  });
  return answer;
}
