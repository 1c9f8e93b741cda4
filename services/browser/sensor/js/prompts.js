// Heads off the browser's own prompts, which take the tab's input and which the protocol cannot answer.

import { onHook } from './channel.js';

const OWN_SCHEME = /^(https?|about|blob|data|file|filesystem|javascript|view-source|devtools|chrome[^:]*):/;
const MOST_LINKS = 5;

/** @type {{links: string[], passkey?: boolean, print?: boolean}} */
let refused = { links: [] };

/** @type {any} */ (globalThis).navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
  if (OWN_SCHEME.test(event.destination.url) || !event.cancelable) return;
  event.preventDefault();
  if (refused.links.length < MOST_LINKS) refused.links.push(event.destination.url);
});
onHook('passkey', () => {
  refused.passkey = true;
});
onHook('print', () => {
  refused.print = true;
});

/** What has been headed off since the last call. */
export function takeRefused() {
  const taken = refused;
  refused = { links: [] };
  return taken;
}
