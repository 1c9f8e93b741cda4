// A form's fields shadow its properties in every world (<input name="firstChild">), so elements are read through
// their prototypes.

/** @type {(method: Function) => any} */
const unbound = (method) => Function.prototype.call.bind(method);
/** @type {(type: Function, name: string) => any} */
const getter = (type, name) => unbound(/** @type {Function} */ (Object.getOwnPropertyDescriptor(type.prototype, name)?.get));

/** @type {(node: Node) => number} */
export const nodeType = getter(Node, 'nodeType');
/** @type {(node: Node) => Node | null} */
export const firstChild = getter(Node, 'firstChild');
/** @type {(node: Node) => Node | null} */
export const nextSibling = getter(Node, 'nextSibling');
/** @type {(node: Node) => Node | null} */
export const parentNode = getter(Node, 'parentNode');
/** @type {(node: Node) => boolean} */
export const isConnected = getter(Node, 'isConnected');
/** @type {(node: Node) => Document | ShadowRoot} */
export const rootOf = unbound(Node.prototype.getRootNode);
/** @type {(element: Element) => string} */
export const localName = getter(Element, 'localName');
/** @type {(element: Element) => ShadowRoot | null} */
export const openShadowRoot = getter(Element, 'shadowRoot');
/** @type {(element: Element) => string[]} */
export const attributeNames = unbound(Element.prototype.getAttributeNames);
/** @type {(element: Element, name: string) => string | null} */
export const attribute = unbound(Element.prototype.getAttribute);
/** @type {(element: Element, selector: string) => boolean} */
export const matches = unbound(Element.prototype.matches);
/** @type {(element: Element, selector: string) => Element | null} */
export const closest = unbound(Element.prototype.closest);
/** @type {(element: Element, selector: string) => Element | null} */
export const queryIn = unbound(Element.prototype.querySelector);

/** @type {(element: Element) => boolean} */
export const isShown = (element) => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });

/**
 * Unlike setTimeout, this works in a sandboxed frame that may not run scripts.
 * @type {(callback: (value?: any) => void, delay: number, priority?: string) => void}
 */
export const schedule = (callback, delay, priority) => /** @type {any} */ (globalThis).scheduler.postTask(callback, { delay: Math.max(0, Math.ceil(delay)), priority });
