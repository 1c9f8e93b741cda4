// Works out, from attributes' old values alone, which declarations have begun or ceased to apply. The page is not touched.

import { attribute, matches, rootOf } from './natives.js';
import { foreignSheets } from './rules.js';

/** @typedef {{element: Element, text: string}} Restyling */

const SHOWING = new RegExp('^(--.*|(max-|min-)?(width|height)|(-webkit-)?line-clamp|text-(decoration-line|overflow|wrap-mode)|color|fill|' +
  'background-(color|position-x|size)|border-(top|bottom|left)-color|font-(weight|style|size)|z-index|order|opacity|filter|clip-path|' +
  'transform|translate|rotate|scale|left|right|top|bottom|margin-(left|top)|flex-(basis|grow|direction)|grid-template-(rows|columns)|stroke-dash.*)$');
const LONGEST_VALUE = 40, MOST_MATCHES = 50;
const SIMPLE_TEST = /\.(?:\\.|[\w\u0080-\uffff-])+|\[[^\]]*\]/g;

/** @param {[string, string | null][]} attributes */
function standInWith(attributes) {
  const standIn = /** @type {HTMLElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'div'));
  for (const [name, value] of attributes) {
    if (name === 'style') standIn.style.cssText = value ?? '';
    else if (value !== null && /^(?!on)[a-z][\w-]*$/.test(name)) standIn.setAttribute(name, value);
  }
  return standIn;
}

/** @type {(style: CSSStyleDeclaration, name: string) => string} */
function briefValue(style, name) {
  const value = style.getPropertyValue(name);
  return value.length > LONGEST_VALUE ? '…' : value;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} former
 * @returns {Generator<Restyling>}
 */
function* inlineChanges(element, former) {
  const { style } = standInWith([['style', attribute(element, 'style')]]);
  for (const name of new Set([...style, ...former])) {
    if (!SHOWING.test(name) || style.getPropertyValue(name) === former.getPropertyValue(name)) continue;
    const [is, was] = [briefValue(style, name), briefValue(former, name)];
    yield { element, text: !is ? `${name} no longer ${was}` : was ? `${name} ${is} (was ${was})` : `${name} ${is}` };
  }
}

/**
 * The style rules in force, each with its whole selector.
 * @param {CSSStyleSheet | CSSGroupingRule | CSSStyleRule} holder
 * @param {string} outer
 * @returns {Generator<[string, CSSStyleRule]>}
 */
function* rulesWithin(holder, outer) {
  if ('media' in holder && holder.media.mediaText && !matchMedia(holder.media.mediaText).matches) return;
  let rules;
  try {
    rules = holder.cssRules;
  } catch {
    rules = foreignSheets.get(/** @type {CSSStyleSheet} */ (holder).href ?? '')?.cssRules ?? [];
  }
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      const selector = outer ? rule.selectorText.replaceAll('&', `:is(${outer})`) : rule.selectorText;
      yield [selector, rule];
      if (rule.cssRules.length) yield* rulesWithin(rule, selector);
    } else if (rule instanceof CSSImportRule) {
      if (rule.styleSheet) yield* rulesWithin(rule.styleSheet, '');
    } else if (rule instanceof CSSGroupingRule) {
      yield* rulesWithin(rule, outer);
    }
  }
}

/** @type {(element: Element, selector: string) => Element[]} */
const matchesFrom = (element, selector) => [...matches(element, selector) ? [element] : [], ...Element.prototype.querySelectorAll.call(element, selector)];

/**
 * Compares what a rule matches with what it did. In the selector as it was, `:scope` gives the element its old answers.
 * @param {Element} cause
 * @param {Element} former Has the old values of the attributes that changed.
 * @param {string[]} names Of those attributes.
 * @param {[string, CSSStyleRule][]} rules
 * @returns {Generator<Restyling>}
 */
function* ruleChanges(cause, former, names, rules) {
  const classes = !names.includes('class') ? [] :
    [...former.classList, ...cause.classList].filter((name) => former.classList.contains(name) !== cause.classList.contains(name));
  const marks = [...classes.map((name) => `.${CSS.escape(name)}`), ...names.map((name) => `[${name}`)];
  for (const [whole, { style }] of rules) {
    if (!marks.some((mark) => whole.includes(mark))) continue;
    const selector = whole.replace(/::(before|after|marker)/g, '');
    let now, then;
    try {
      const asItWas = selector.replace(SIMPLE_TEST, (test) => !marks.includes(test[0] === '.' ? test : test.replace(/(^\[[\w-]+).*/s, '$1')) ? test :
        matches(former, test) ? `:is(${test}, :scope)` : `${test}:not(:scope)`);
      [now, then] = [new Set(matchesFrom(cause, selector)), new Set(matchesFrom(cause, asItWas))];
    } catch {
      continue; // A style sheet takes selectors that a query does not.
    }
    const differing = [...now, ...then].filter((element) => now.has(element) !== then.has(element)).slice(0, MOST_MATCHES);
    for (const name of differing.length ? style : []) {
      if (!SHOWING.test(name)) continue;
      const value = briefValue(style, name) || '…';
      for (const element of differing) yield { element, text: `${name} ${now.has(element) ? '' : 'no longer '}${value}` };
    }
  }
}

/**
 * @param {[Element, Map<string, string | null>][]} changed Elements, with the old values of their attributes.
 * @returns {Generator<[Element, Restyling]>} Each restyling after the element that caused it.
 */
export function* restylingsOf(changed) {
  /** @type {Map<Document | ShadowRoot, [string, CSSStyleRule][]>} */
  const rulesByRoot = new Map();
  for (const [cause, olds] of changed) {
    const differing = [...olds].filter(([name, old]) => old !== attribute(cause, name)), former = standInWith(differing);
    const names = differing.map(([name]) => name).filter((name) => name !== 'style'), root = rootOf(cause);
    if (names.length < differing.length) for (const restyling of inlineChanges(cause, former.style)) yield [cause, restyling];
    if (!names.length) continue;
    const rules = rulesByRoot.get(root) ??
      [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((sheet) => sheet.disabled ? [] : [...rulesWithin(sheet, '')]);
    rulesByRoot.set(root, rules);
    for (const restyling of ruleChanges(cause, former, names, rules)) yield [cause, restyling];
  }
}
