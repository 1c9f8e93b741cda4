// The sensor's end of its line to the hooks in the page's own world.

/** @type {Map<string, (event: Event, channel: Element) => void>} */
const handlers = new Map();
/** @type {Element | undefined} */
let line;

addEventListener('pagesift-channel', (event) => {
  const channel = line = /** @type {Element} */ (/** @type {FocusEvent} */ (event).relatedTarget);
  for (const [type, handler] of handlers) channel.addEventListener(type, (message) => handler(message, channel));
}, { once: true });

/**
 * Must be called as the sensor loads, which is before the hooks do.
 * @param {string} type
 * @param {(event: Event, channel: Element) => void} handler
 */
export function onHook(type, handler) {
  handlers.set(type, handler);
}

/**
 * The hooks answer at once, in the attributes of the returned element.
 * @param {'arm' | 'report' | 'compare-rules'} type
 */
export function askHooks(type) {
  line?.dispatchEvent(new Event(type));
  return line;
}
