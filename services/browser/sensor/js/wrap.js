// Runs in the page's own world, before the page's scripts. It is what causes.js and hooks.js need to tell the sensor
// what only this world can see. Pages may replace any built-in later, so everything used is taken now.

export const { apply, get, set } = Reflect;
export const { getOwnPropertyDescriptor, defineProperty, create } = Object;
export const { setTimeout: nativeTimeout, queueMicrotask: microtask, Proxy, Error, CustomEvent, FocusEvent, Element } = window;
export const now = performance.now.bind(performance);

/** @type {(method: Function) => (self: any, ...args: any[]) => any} */
export const uncurry = (method) => Function.prototype.call.bind(method);
export const then = uncurry(Promise.prototype.then);
export const listen = uncurry(EventTarget.prototype.addEventListener);
export const dispatch = uncurry(EventTarget.prototype.dispatchEvent);
export const createElement = uncurry(Document.prototype.createElementNS);
export const append = uncurry(Node.prototype.appendChild);
export const remove = uncurry(Element.prototype.remove);
export const postToPort = uncurry(MessagePort.prototype.postMessage);
export const slice = uncurry(String.prototype.slice);
export const replace = uncurry(RegExp.prototype[Symbol.replace]);

// See channel.js.
const channel = performance;
/** @type {(type: string, detail?: string) => void} */
export const tell = (type, detail) => dispatch(channel, new CustomEvent(`pagesift-${type}`, { detail }));
/** @type {(type: string, element: Element) => void} */
export const pass = (type, element) => dispatch(channel, new FocusEvent(`pagesift-${type}`, { relatedTarget: element }));
/** @type {(type: string, handler: () => void) => void} */
export const onSensor = (type, handler) => listen(channel, `pagesift-${type}`, handler);

const originals = new WeakMap();
const originalOf = WeakMap.prototype.get.bind(originals), setOriginal = WeakMap.prototype.set.bind(originals);

/**
 * Runs `wrapper` in place of a method or accessor that exists. A proxy keeps the original's name and length.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => any} wrapper
 * @param {'value' | 'get' | 'set'} [part]
 */
export function hook(owner, name, wrapper, part = 'value') {
  const property = owner && getOwnPropertyDescriptor(owner, name);
  if (!property?.[part]) return;
  const original = property[part];
  property[part] = new Proxy(original, { apply: wrapper });
  setOriginal(property[part], originalOf(original) ?? original);
  defineProperty(owner, name, property);
}
hook(Function.prototype, 'toString', (original, self, args) => apply(original, originalOf(self) ?? self, args));

/** @type {(owner: any, names: string, notice: (self: any, args: any[], result: any) => void, part?: 'get' | 'set') => void} */
export const after = (owner, names, notice, part) => names.split(' ').forEach((name) => hook(owner, name, (original, self, args) => {
  const result = apply(original, self, args);
  notice(self, args, result);
  return result;
}, part));

/** @param {string} name */
export const prototypeOf = (name) => /** @type {any} */ (window)[name]?.prototype;
