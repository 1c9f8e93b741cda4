// Which elements CSS can change without touching them. Asking every element for its style after each action costs
// more than all the rest, so the style sheets are indexed by the subject of each rule that bears on a fact.

import { tellHooks, onHook } from './channel.js';
import { schedule } from './natives.js';

// Each bit says when a rule may change one of an element's facts, and so when its style has to be read again.
/** At any time: the rule depends on a field's state, on descendants or on a variable. */
export const WATCHED = 1;
/** When one of `contextFeatures` changes on an ancestor. */
export const DESCENDANT = 2;
/** Also when the pointer or the focus enters or leaves an ancestor. */
export const ATTENDED = 4;
/** Also when its siblings or an ancestor's come and go, or one of those features changes on them. */
export const POSITIONAL = 8;

// These bits are not times. They say what a rule may give the element, and so what is worth reading.
export const GENERATED = 16;
/** A place away from where it would flow, or a scale. */
export const MOVABLE = 32;
/** A clip, a clip path, a filter that fades it out, or a back that does not show. */
export const MASKED = 64;
/** No pointer events, a font of no size, or white space that is kept. */
export const UNUSUAL = 128;

const ATTENTION = /:(hover|active|focus(-within|-visible)?)(?![\w-])/g;
const POSITION = /[+~](?!=)|:(first|last|only|nth|nth-last)-(child|of-type)/g;
const OTHER_PSEUDO_CLASS = /(?<![:\\]):(?!:|(not|is|where|root|host|before|after)(?![\w-]))/;
const FEATURE = /[#.[](?:\\[\da-f]{1,6} ?|\\.|[\w\u0080-\uffff-])+/gis;

const FACT_PROPERTIES = new Set([
  'display', 'visibility', 'content-visibility', 'content', 'cursor', 'text-transform', 'overflow-x', 'overflow-y',
  'float', 'position', 'opacity', 'pointer-events', 'all',
]);
const NEGATIVE = /(^|[\s(])-[\d.]/, NOT_ZERO = /^(?!(auto|none|0|0px|0%|initial|unset)$)/;
/** @type {Map<string, [RegExp, number]>} The bits that a property gives, with the values that give them. */
const EFFECTS = new Map(/** @type {[string, RegExp, number][]} */ ([
  ['position', /^$|absolute|fixed|var|inherit/, MOVABLE],
  ['left right top bottom inset-inline-start inset-inline-end inset-block-start transform translate scale', NOT_ZERO, MOVABLE],
  ['margin-left margin-right margin-top margin-inline-start', NEGATIVE, MOVABLE],
  ['clip clip-path', NOT_ZERO, MASKED | MOVABLE],
  ['filter', /opacity\(0%?\)/, MASKED],
  ['backface-visibility', /hidden/, MASKED],
  ['pointer-events', /none|var/, UNUSUAL],
  ['white-space-collapse', /^$|^preserve$|break-spaces|var/, UNUSUAL],
  // Too many rules could undo this one to follow them all.
  ['font-size', /^0[a-z%]*$/, UNUSUAL | WATCHED],
]).flatMap(([names, values, bits]) => names.split(' ').map((name) => [name, [values, bits]])));
const INLINE_EFFECTS = /** @type {const} */ ([
  [/var\(/, WATCHED],
  [/absolute|fixed|translate|scale|matrix|(^|[\s;])(left|right|top|bottom|inset)\s*:|margin[^;]*[\s:(]-[\d.]|clip/i, MOVABLE],
  [/clip|opacity\(|backface/i, MASKED],
  [/pointer-events|white-space|font(-size)?\s*:\s*0(?!\.)/i, UNUSUAL],
]);

/** @param {string} style */
export const bitsOfInlineStyle = (style) => INLINE_EFFECTS.reduce((all, [pattern, bits]) => pattern.test(style) ? all | bits : all, 0);

/** @type {Map<string, number>} The bits above by subject: "#id", ".class", "[attribute", "tag", "*", ":host" or "::slotted". */
export const subjects = new Map([
  ['[popover', WATCHED | MOVABLE], ['dialog', WATCHED | MOVABLE], ['[pointer-events', UNUSUAL],
  ...['pre', 'xmp', 'listing', 'plaintext', 'textarea', 'select', 'option', 'input'].map((tag) => /** @type {const} */ ([tag, UNUSUAL])),
]);
/** @type {Map<string, number>} The same for whole selectors whose subject names nothing, such as ".open > *". */
export const looseSelectors = new Map();
/** @type {Map<string, number>} Lookups by class attribute, kept for one patch. */
export const bitsOfClasses = new Map();
/** @type {Set<string>} The ids, classes and attributes that DESCENDANT rules name, written as subjects are. */
export const contextFeatures = new Set();
/** @type {Set<string>} Cross-origin sheets, which the browser service must fetch for us. */
export const wantedSheets = new Set();

/** @type {Map<string, MediaQueryList>} */
const mediaQueries = new Map();
/** @type {WeakMap<Document | ShadowRoot, CSSStyleSheet[]>} */
const sheetsOfRoot = new WeakMap();
/** @type {Map<string, CSSStyleSheet>} Copies of the cross-origin sheets, by URL. */
export const foreignSheets = new Map();
const suppliedSheets = new Set();
let indexed = new WeakSet(), mediaState = '';
let rulesAdded = false, everythingStale = false, foundRule = false;

onHook('rules-added', () => {
  rulesAdded = true;
});
onHook('rules-edited', () => {
  rulesAdded = everythingStale = true;
  indexed = new WeakSet();
});

// A large sheet takes longer to index than its page to read, so that is done while the page waits for the network.
document.addEventListener('load', ({ target }) => {
  if (!(target instanceof HTMLLinkElement)) return;
  schedule(() => {
    if (target.sheet && !sheetsOfRoot.has(document)) indexSheet(target.sheet);
  }, 0, 'background');
}, true);

/** Has the next patch read every element's style again. */
export function distrustStyles() {
  everythingStale = true;
}

/**
 * Brings the index up to date, and returns the roots under which every element's style must be read again.
 * @param {Set<Document | ShadowRoot>} roots
 */
export function refreshRules(roots) {
  tellHooks('patch');
  bitsOfClasses.clear();
  const rescan = rulesAdded;
  rulesAdded = false;
  // Before the first patch there are no roots, but sheets may have been indexed.
  if (rescan && !roots.size) indexRoot(document, true);
  foundRule = false;
  const stale = [...roots].filter((root) => indexRoot(root, rescan));
  const media = Array.from(mediaQueries.values(), (query) => +query.matches).join('');
  const everything = everythingStale || (rescan && foundRule) || !media.startsWith(mediaState);
  mediaState = media;
  everythingStale = false;
  return everything ? [document] : stale;
}

/**
 * Reports whether the root's list of sheets has changed.
 * @param {Document | ShadowRoot} root
 * @param {boolean} [rescan] Look for new rules in sheets that were seen before.
 */
export function indexRoot(root, rescan = false) {
  const sheets = [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled);
  const former = sheetsOfRoot.get(root) ?? [];
  sheetsOfRoot.set(root, sheets);
  for (const sheet of sheets) if (rescan || !indexed.has(sheet)) indexSheet(sheet);
  return sheets.length !== former.length || sheets.some((sheet, i) => sheet !== former[i]);
}

/**
 * Takes the text of a wanted sheet. Without it, every element has to be watched.
 * @param {string} url
 * @param {string | null} text
 */
export function supplySheet(url, text) {
  wantedSheets.delete(url);
  suppliedSheets.add(url);
  everythingStale = true;
  if (text === null) {
    subjects.set('*', WATCHED | GENERATED | MOVABLE | MASKED | UNUSUAL);
    return;
  }
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text.replace(/@import\s*(?:url\(\s*)?(?:"([^"]*)"|'([^']*)'|([^\s)]+))[^;]*;/g, (_, ...urls) => {
    wantSheet(URL.parse(urls[0] ?? urls[1] ?? urls[2], url)?.href);
    return '';
  }));
  foreignSheets.set(url, sheet);
  indexSheet(sheet);
}

/** @param {string | null | undefined} url */
function wantSheet(url) {
  if (url && !suppliedSheets.has(url)) wantedSheets.add(url);
}

/** @param {CSSStyleSheet} sheet */
function indexSheet(sheet) {
  indexed.add(sheet);
  watchMedia(sheet.media);
  try {
    indexRules(sheet.cssRules, '', false);
  } catch {
    wantSheet(sheet.href);
  }
}

/** @param {MediaList} media */
function watchMedia({ mediaText }) {
  if (mediaText && !mediaQueries.has(mediaText)) mediaQueries.set(mediaText, matchMedia(mediaText));
}

/**
 * @param {CSSRuleList} rules
 * @param {string} outer The selector of the enclosing style rule.
 * @param {boolean} contextual Inside a container query or a scope.
 */
function indexRules(rules, outer, contextual) {
  for (let i = 0, count = rules.length; i < count; i++) {
    const rule = rules[i];
    if (rule instanceof CSSStyleRule) {
      const selector = () => outer ? rule.selectorText.replaceAll('&', `:is(${outer})`) : rule.selectorText;
      indexDeclarations(rule, selector, contextual);
      if (rule.cssRules.length) indexRules(rule.cssRules, selector(), contextual);
    } else if (rule instanceof CSSImportRule) {
      if (rule.styleSheet) indexSheet(rule.styleSheet);
      else rulesAdded = true;
    } else if (rule instanceof CSSGroupingRule) {
      if (rule instanceof CSSMediaRule) watchMedia(rule.media);
      indexRules(rule.cssRules, outer, contextual || rule instanceof CSSContainerRule || 'start' in rule);
    } else if (outer && 'style' in rule) {
      indexDeclarations(/** @type {CSSStyleRule} */ (rule), () => outer, contextual);
    }
  }
}

/**
 * @param {CSSStyleRule} rule
 * @param {() => string} selector
 * @param {boolean} contextual
 */
function indexDeclarations(rule, selector, contextual) {
  if (indexed.has(rule)) return;
  indexed.add(rule);
  const { style } = rule;
  let bears = false, bits = contextual ? WATCHED : 0;
  for (let i = 0, count = style.length; i < count; i++) {
    const property = style[i];
    const fact = FACT_PROPERTIES.has(property), effect = EFFECTS.get(property);
    if (!fact && !effect) continue;
    const value = style.getPropertyValue(property), given = effect?.[0].test(value) ? effect[1] : 0;
    bits |= given;
    if (!fact && !(given & UNUSUAL)) continue;
    bears = true;
    // A longhand is empty when its shorthand holds a variable.
    if (!value || /(var|if)\(/.test(value)) bits |= WATCHED;
    if (property === 'content' && !/^(""|none|normal)$/.test(value)) bits |= GENERATED;
  }
  // What is only measured is measured for every patch, and needs no time.
  if (!bears && !(bits &= ~WATCHED)) return;
  foundRule = true;
  bitsOfClasses.clear();
  indexSelectors(selector(), bits, bears);
}

/**
 * @param {string} list
 * @param {number} bits
 * @param {boolean} bears The rule can change a fact that is read from the style.
 */
function indexSelectors(list, bits, bears) {
  const shape = outline(list);
  for (const { 0: whole, index } of shape.matchAll(/[^,\s][^,]*/g)) {
    const length = whole.replace(/::(?!part|slotted).*/, '').length;
    const start = index + whole.slice(0, length).search(/[^\s>+~]*$/), end = index + length;
    const selector = list.slice(index, end), lone = start === index && !shape.slice(start, end).includes(':');
    // A pseudo-element's box is not its owner's.
    const generated = /::(?!part|slotted)|:(before|after)\s*$/.test(whole);
    const own = (generated ? bits & ~(MOVABLE | MASKED | UNUSUAL) : bits) | (lone || !bears ? 0 : dependencies(selector));
    if (!own) continue;
    if (own & DESCENDANT) for (const [feature] of selector.matchAll(FEATURE)) contextFeatures.add(keyOf(feature));
    const subject = subjectOf(list.slice(start, end), shape.slice(start, end)) || (lone && !(own & WATCHED) ? '*' : '');
    const [table, key] = subject ? [subjects, subject] :
      [looseSelectors, (selector + (start === end ? '*' : '')).replaceAll(':scope', '*')];
    table.set(key, (table.get(key) ?? 0) | own);
  }
}

/** @param {string} selector */
function dependencies(selector) {
  const inattentive = selector.replace(ATTENTION, ''), plain = inattentive.replace(POSITION, '');
  const bits = (inattentive === selector ? 0 : ATTENDED) | (plain === inattentive ? 0 : POSITIONAL);
  return OTHER_PSEUDO_CLASS.test(plain) || bits === (ATTENDED | POSITIONAL) ? WATCHED : bits | DESCENDANT;
}

/**
 * Blanks escapes and whatever is inside brackets, keeping every character's position.
 * @param {string} selector
 */
function outline(selector) {
  let depth = 0;
  return selector.replace(/\\[\da-f]{1,6} ?|\\.|"(?:\\.|[^"\\])*"|[()[\]]|[^\\"()[\]]+/gis, (token) => {
    if (token === '(' || token === '[') return depth++ ? '_' : token;
    if (token === ')' || token === ']') return --depth ? '_' : token;
    return depth || token[0] === '\\' ? '_'.repeat(token.length) : token;
  });
}

/**
 * @param {string} compound
 * @param {string} shape Its outline.
 */
function subjectOf(compound, shape) {
  if (shape.includes('::part')) return '[part';
  if (shape.includes('::slotted')) return '::slotted';
  if (shape.includes(':host')) return ':host';
  const found = /[#.][^#.:[]+/.exec(shape) ?? /^[\w-]+(?![\w|-])/.exec(shape);
  const name = found ? compound.slice(found.index, found.index + found[0].length) :
    shape.includes('[') ? /^\[[\w-]+/.exec(compound.slice(shape.indexOf('[')))?.[0] : '';
  return name && keyOf(name);
}

/** @param {string} text From a selector or a CSS string. */
export const unescapeCSS = (text) => text.replace(/\\(?:([\da-f]{1,6}) ?|(.))/gis, (_, hex, char) => char ?? String.fromCodePoint(parseInt(hex, 16)));

/** @param {string} feature Documents in quirks mode ignore its case. */
const keyOf = (feature) => unescapeCSS(feature).toLowerCase();
