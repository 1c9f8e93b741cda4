// A probe for the longhands that CSS properties set. The browser lists them for no declaration that has a var() in it.

/** @param {string[]} properties */
export function longhands(properties) {
  const { style } = /** @type {HTMLElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'div'));
  return Object.fromEntries(properties.map((name) => {
    style.cssText = '';
    style.setProperty(name, 'inherit');
    return [name, [...style]];
  }));
}
