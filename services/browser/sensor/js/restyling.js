// Works out, from attributes' old values alone, which properties another declaration now decides. The page is not touched.

import { decidingStyle, declaredIn, declares, pageRulesOf, subjectsOfRule } from './cascade.js';
import { attribute, firstChild, nextSibling, openShadowRoot, parentNode, rootOf } from './natives.js';
import { makesNoDifference } from './showing.js';

/**
 * @typedef {import('./cascade.js').PageRule} PageRule
 * @typedef {{element: Element, pseudo: string, name: string, cause: Element}} Candidate A property that may have changed.
 * @typedef {{cause: Element, former: HTMLElement, names: string[]}} Alteration `former` has the old values of those attributes.
 */

const SHOWING = new RegExp('^(--.*|(max-|min-)?(width|height)|(-webkit-)?line-clamp|text-(decoration-line|overflow|wrap-mode)|color|fill|' +
  'background-(color|image|position-x|size)|border-(top|bottom|left)-(color|style)|box-shadow|outline-style|font-(weight|style|size|family)|' +
  'z-index|order|opacity|filter|clip-path|transform|translate|rotate|scale|left|right|top|bottom|(margin|padding)-(left|top)|display|float|' +
  'position|text-align|justify-content|flex-(basis|grow|direction)|grid-template-(rows|columns)|stroke-dash.*)$');
const LONGEST_VALUE = 40, MOST_MATCHES = 50;
const SIMPLE_TEST = /\.(?:\\[\da-f]{1,6} ?|\\.|[\w\u0080-\uffff-])+|\[[^\]]*\]/gi;

/** @param {[string, string | null][]} attributes */
function standInWith(attributes) {
  const standIn = /** @type {HTMLElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'div'));
  for (const [name, value] of attributes) {
    if (name === 'style') standIn.style.cssText = value ?? '';
    else if (value !== null && /^(?!on)[a-z][\w-]*$/.test(name)) standIn.setAttribute(name, value);
  }
  return standIn;
}

const inlineStyleOf = (/** @type {Element} */ element) => standInWith([['style', attribute(element, 'style')]]).style;

/**
 * A selector for one element of a tree.
 * @param {Element} element
 * @returns {string}
 */
function selectorFor(element) {
  const parent = /** @type {ParentNode} */ (parentNode(element));
  let place = 1;
  for (let node = firstChild(parent); node && node !== element; node = nextSibling(node)) place += Number(node instanceof Element);
  return parent instanceof Element ? `${selectorFor(parent)} > :nth-child(${place})` : `:nth-child(${place}):not(* > *)`;
}

/**
 * How the tests start whose answers an alteration may have changed.
 * @param {Alteration} alteration
 */
function marksOf({ cause, former, names }) {
  const now = (attribute(cause, 'class') ?? '').split(/\s+/), then = [...former.classList];
  const classes = names.includes('class') ? [...now, ...then].filter((name) => name && now.includes(name) !== then.includes(name)) : [];
  return [...classes.map((name) => `.${CSS.escape(name)}`), ...names.filter((name) => name !== 'style').map((name) => `[${name}`)];
}

/** What an action's alterations have done to the styles of one document or shadow tree. */
class Restyler {
  /**
   * @param {Document | ShadowRoot} root
   * @param {Alteration[]} alterations
   */
  constructor(root, alterations) {
    this.root = root;
    this.alterations = alterations;
    /** @type {PageRule[] | undefined} */
    this.read = undefined;
    this.byMark = Map.groupBy(alterations.flatMap((alteration) => marksOf(alteration).map((mark) => ({ mark, ...alteration }))), ({ mark }) => mark);
    /** @type {Map<string, PageRule[]>} */
    this.declaring = new Map();
    /** @type {Map<string, string>} */
    this.formerTests = new Map();
    this.declarations = '';
  }

  get rules() {
    return this.read ??= pageRulesOf(this.root);
  }

  /** @param {string} test */
  alteredFor(test) {
    return this.byMark.get(test[0] === '.' ? test : test.replace(/(^\[[\w-]+).*/s, '$1')) ?? [];
  }

  /** Rewrites a selector to match now what it matched before. */
  asItWas = (/** @type {string} */ selector) => selector.replace(SIMPLE_TEST, (test) => {
    const altered = this.alteredFor(test);
    if (altered.length && !this.formerTests.has(test)) {
      const those = (/** @type {boolean} */ matched) => altered.filter(({ former }) => former.matches(`:is(${test})`) === matched).map(({ cause }) => selectorFor(cause));
      this.formerTests.set(test, `:is(${[test, ...those(true)]}):not(:is(${those(false)}))`);
    }
    return this.formerTests.get(test) ?? test;
  });

  /** @returns {Generator<Candidate>} */
  * candidates() {
    for (const { cause, former, names } of this.alterations) {
      if (!names.includes('style')) continue;
      const style = inlineStyleOf(cause);
      for (const name of new Set([...style, ...former.style])) {
        if (SHOWING.test(name) && style.getPropertyValue(name) !== former.style.getPropertyValue(name)) yield { element: cause, pseudo: '', name, cause };
      }
    }
    const marks = [...this.byMark.keys()];
    for (const rule of marks.length ? this.rules : []) {
      if (!marks.some((mark) => rule.selector.includes(mark))) continue;
      const names = [...rule.style].filter((name) => SHOWING.test(name));
      for (const { selector, pseudo } of names.length ? subjectsOfRule(rule) : []) {
        const causes = (selector.match(SIMPLE_TEST) ?? []).flatMap((test) => this.alteredFor(test)).map(({ cause }) => cause);
        for (const element of causes.length ? this.answeringAnew(selector) : []) {
          const cause = causes.find((one) => Node.prototype.contains.call(one, element)) ?? causes[0];
          for (const name of names) yield { element, pseudo, name, cause };
        }
      }
    }
  }

  /**
   * The first elements that have begun or ceased to match a selector.
   * @param {string} selector
   */
  answeringAnew(selector) {
    const query = (this.root instanceof Document ? Document : DocumentFragment).prototype.querySelectorAll, then = this.asItWas(selector);
    try {
      const [matching, matched] = [selector, then].map((one) => new Set(query.call(this.root, one)));
      return [...matching, ...matched].filter((element) => matching.has(element) !== matched.has(element)).slice(0, MOST_MATCHES);
    } catch {
      return []; // A style sheet takes selectors that a query does not.
    }
  }

  /**
   * Says how a property has changed, or nothing if it has not.
   * @param {Candidate} candidate
   */
  describe(candidate) {
    const { element, name } = candidate, altered = this.alterations.find(({ cause }) => cause === element);
    const rules = this.declaring.get(name) ?? this.rules.filter(({ style }) => declares(style, name));
    this.declaring.set(name, rules);
    const inline = inlineStyleOf(element), classes = attribute(element, 'class') ?? '';
    const styles = [
      decidingStyle(candidate, rules, { inline, classes, rewrite: (selector) => selector }),
      decidingStyle(candidate, rules, {
        inline: altered?.names.includes('style') ? altered.former.style : inline,
        classes: altered?.names.includes('class') ? altered.former.className : classes,
        rewrite: this.asItWas,
      }),
    ];
    const [is, was] = styles.map((style) => style && declaredIn(style, name));
    if (is?.value === was?.value || makesNoDifference(candidate, is, was) || (name.startsWith('--') && !this.uses(name))) return '';
    const [now, before] = [is, was].map((one) => one?.value && one.value.length <= LONGEST_VALUE ? one.value : '…');
    if (!is) return `${was?.name} no longer ${before}`;
    return before === '…' || was?.name !== is.name ? `${is.name} ${now}` : `${is.name} ${now} (was ${before})`;
  }

  /** @param {string} variable */
  uses(variable) {
    this.declarations ||= [
      ...this.rules.map(({ style }) => style.cssText),
      ...[...this.root.querySelectorAll('[style*="var("]')].map((element) => attribute(element, 'style')),
    ].join();
    // A custom element's own sheets may read it.
    return this.declarations.includes(`(${variable}`) || this.alterations.some(({ cause }) => openShadowRoot(cause));
  }
}

/**
 * @param {[Element, Map<string, string | null>][]} changed Elements, with the old values of their attributes.
 * @returns {Generator<[Candidate, () => string]>} What may have been restyled, and the costlier question of how.
 */
export function* restylingsOf(changed) {
  const alterations = changed.flatMap(([cause, olds]) => {
    const differing = [...olds].filter(([name, old]) => old !== attribute(cause, name));
    return differing.length ? [{ cause, former: standInWith(differing), names: differing.map(([name]) => name) }] : [];
  });
  for (const [root, own] of Map.groupBy(alterations, ({ cause }) => rootOf(cause))) {
    const restyler = new Restyler(root, own);
    for (const candidate of restyler.candidates()) yield [candidate, () => restyler.describe(candidate)];
  }
}
