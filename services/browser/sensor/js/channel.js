// The sensor's end of its line to the hooks in the page's own world. The worlds share only the browser's objects, so
// they talk in events on `performance`, whose listeners outlive document.open and a window's first blank document.

/**
 * @param {string} type
 * @param {(subject: any) => void} handler Given the element or the text that the message carries.
 */
export function onHook(type, handler) {
  performance.addEventListener(`pagesift-${type}`, (/** @type {any} */ event) => handler(event.relatedTarget ?? event.detail));
}

/**
 * The hooks answer before this returns.
 * @param {'arm' | 'ask' | 'ask-due' | 'ask-next' | 'rest' | 'patch' | 'await-files' | 'cancel-picker'} type
 */
export function tellHooks(type) {
  performance.dispatchEvent(new Event(`pagesift-${type}`));
}
