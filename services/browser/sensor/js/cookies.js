// A cookie that a script has set is a secret before any request has carried it.

let reported = '';

/** @returns {string | undefined} The document's cookies, if they have changed since the last call. */
export function takeCookies() {
  try {
    const cookies = Reflect.get(Document.prototype, 'cookie', document);
    return cookies === reported ? undefined : reported = cookies;
  } catch {
    return undefined; // a sandboxed frame has none
  }
}
