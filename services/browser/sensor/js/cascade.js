// Finds which of a page's declarations decides a property. CDP could tell, but only of the page as it is now.

import { matches } from './natives.js';
import { foreignSheets } from './rules.js';

/**
 * @typedef {{selector: string, style: CSSStyleDeclaration, layer: number[], unsure: boolean, subjects?: Subject[]}} PageRule
 * `unsure` marks one under a condition that no script can ask about, such as a container's size.
 * @typedef {{selector: string, pseudo: string, ownClass?: string}} Subject One selector of a list.
 * @typedef {{name: string, value: string}} Declared
 */

const LAYER_DEPTH = 4;
const SELECTOR_TOKEN = /\\.|"(?:\\.|[^"])*"|[()[\],]/gs;
const WEIGHED = /\[(?:\\.|"(?:\\.|[^"])*"|[^\]])*\]|(?:[#.]|::?)?(?:\\[\da-f]{1,6} ?|\\.|[\w\u0080-\uffff-])+\(?/gis;

/**
 * The style rules in force in a document or a shadow tree, in order.
 * @param {Document | ShadowRoot} root
 */
export function pageRulesOf(root) {
  /** @type {PageRule[]} */
  const found = [];
  /** @type {Map<string, number>} */
  const layers = new Map();
  /** @type {(outer: number[], name: string) => number[]} */
  const layerIn = (outer, name) => (name || ` ${layers.size}`).split('.').reduce((path, part) =>
    [...path, /** @type {number} */ (layers.get(`${path}.${part}`) ?? layers.set(`${path}.${part}`, layers.size).size - 1)], outer);
  /** @type {(holder: CSSStyleSheet | CSSGroupingRule | CSSStyleRule, outer: string, layer: number[], unsure: boolean) => void} */
  const read = (holder, outer, layer, unsure) => {
    if ('media' in holder && holder.media.mediaText && !matchMedia(holder.media.mediaText).matches) return;
    for (const rule of rulesHeldBy(holder)) {
      if (rule instanceof CSSStyleRule) {
        const selector = outer ? rule.selectorText.replaceAll('&', `:is(${outer})`) : rule.selectorText;
        found.push({ selector, style: rule.style, layer, unsure });
        if (rule.cssRules.length) read(rule, selector, layer, unsure);
      } else if (rule instanceof CSSImportRule) {
        if (rule.styleSheet) read(rule.styleSheet, '', rule.layerName === null ? layer : layerIn(layer, rule.layerName), unsure);
      } else if (rule instanceof CSSLayerStatementRule) {
        for (const name of rule.nameList) layerIn(layer, name);
      } else if (rule instanceof CSSLayerBlockRule) {
        read(rule, outer, layerIn(layer, rule.name), unsure);
      } else if (rule instanceof CSSSupportsRule) {
        if (CSS.supports(rule.conditionText)) read(rule, outer, layer, unsure);
      } else if (rule instanceof CSSGroupingRule) {
        if (!(rule instanceof CSSStartingStyleRule)) read(rule, outer, layer, unsure || !(rule instanceof CSSMediaRule));
      } else if (outer && 'style' in rule) {
        found.push({ selector: outer, style: /** @type {CSSStyleDeclaration} */ (rule.style), layer, unsure });
      }
    }
  };
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) if (!sheet.disabled) read(sheet, '', [], false);
  return found;
}

/** @param {CSSStyleSheet | CSSGroupingRule | CSSStyleRule} holder */
function rulesHeldBy(holder) {
  try {
    return holder.cssRules;
  } catch {
    return foreignSheets.get(/** @type {CSSStyleSheet} */ (holder).href ?? '')?.cssRules ?? [];
  }
}

/**
 * Splits a list of selectors, which ends with the text or with a bracket that it has not opened.
 * @param {string} list
 */
function splitSelectors(list) {
  const parts = [];
  let depth = 0, start = 0;
  for (const { 0: token, index } of list.matchAll(SELECTOR_TOKEN)) {
    depth += Number('(['.includes(token)) - Number(')]'.includes(token));
    if (depth < 0) return [...parts, list.slice(start, index)];
    if (depth || token !== ',') continue;
    parts.push(list.slice(start, index));
    start = index + 1;
  }
  return [...parts, list.slice(start)];
}

/** @param {PageRule} rule */
export function subjectsOfRule(rule) {
  return rule.subjects ??= splitSelectors(rule.selector).map((whole) => {
    const [, start, pseudo = ''] = /** @type {string[]} */ (/^(.*?)(::(?:before|after|marker))?$/s.exec(whole.trim()));
    const ownClass = start.includes('\\') ? undefined : /\.([\w-]+)(:[\w-]+)*$/.exec(start)?.[1];
    return { selector: /(^|[\s>+~])$/.test(start) ? `${start}*` : start, pseudo, ownClass };
  });
}

/**
 * @param {string} selector
 * @returns {number}
 */
function specificityOf(selector) {
  let sum = 0, read = 0;
  for (const { 0: token, index } of selector.matchAll(WEIGHED)) {
    if (index < read) continue;
    if (!token.endsWith('(') || token.endsWith('\\(')) {
      sum += token[0] === '#' ? 1e6 : /^([.[]|:[^:])/.test(token) ? 1e3 : 1;
      continue;
    }
    const inner = splitSelectors(selector.slice(index + token.length));
    read = index + token.length + inner.join().length;
    if (token !== ':where(') sum += /^:(is|not|has)\($/.test(token) ? Math.max(...inner.map(specificityOf)) : 1e3;
  }
  return sum;
}

/**
 * @param {Element} element
 * @param {string} selector
 */
function matchesIfValid(element, selector) {
  try {
    return matches(element, selector);
  } catch {
    return false; // A style sheet takes selectors that a query does not.
  }
}

/** @type {(a: number[], b: number[]) => boolean} */
const outweighs = (a, b) => (a.map((weight, i) => weight - b[i]).find((lead) => lead) ?? 0) >= 0;

/**
 * Returns the declarations that decide a property, or nothing if the page has none for it.
 * @param {{element: Element, pseudo: string, name: string}} property
 * @param {PageRule[]} rules Those that declare it.
 * @param {{inline: CSSStyleDeclaration, classes: string, rewrite: (selector: string) => string}} state Of the element, at some time.
 */
export function decidingStyle({ element, pseudo, name }, rules, { inline, classes, rewrite }) {
  /** @type {{style?: CSSStyleDeclaration, weight: number[]}} */
  let best = { weight: [-1] };
  /** @type {(style: CSSStyleDeclaration, layer: number[], specificity: number) => void} */
  const consider = (style, layer, specificity) => {
    const important = style.getPropertyPriority(name) ? 1 : 0;
    const order = Array.from({ length: LAYER_DEPTH }, (_, depth) => (layer[depth] ?? 1e9) * (important ? -1 : 1));
    const weight = [important, Number(style === inline), ...order, specificity];
    if (outweighs(weight, best.weight)) best = { style, weight };
  };
  for (const rule of rules) {
    for (const subject of subjectsOfRule(rule)) {
      if (subject.pseudo !== pseudo || !classes.includes(subject.ownClass ?? '') || !matchesIfValid(element, rewrite(subject.selector))) continue;
      const holds = !rule.unsure || getComputedStyle(element, pseudo).getPropertyValue(name) === rule.style.getPropertyValue(name);
      if (holds) consider(rule.style, rule.layer, specificityOf(subject.selector));
    }
  }
  if (!pseudo && declares(inline, name)) consider(inline, [], 0);
  return best.style;
}

/** @type {(style: CSSStyleDeclaration, name: string) => boolean} */
export const declares = (style, name) => Array.prototype.includes.call(style, name);

/**
 * A property's value. A shorthand with a variable in it gives its longhands none, and then stands for them.
 * @param {CSSStyleDeclaration} style
 * @param {string} longhand
 * @returns {Declared}
 */
export function declaredIn(style, longhand) {
  const [family, side, part] = longhand.split('-');
  const name = [longhand, family, `${family}-${side}`, `${family}-${part}`, 'inset'].find((one) => style.getPropertyValue(one)) ?? longhand;
  return { name, value: style.getPropertyValue(name) };
}
