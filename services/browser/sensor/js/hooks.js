// Tells the sensor, from the page's own world, of shadow roots, listeners and style sheet edits.

import './logged.js';
import './pickers.js';
import './timers.js';
import './work.js';
import {
  Element, after, append, apply, create, createElement, hook, onSensor, pass, prototypeOf, remove, tell,
} from './wrap.js';
import { noteFocusListener } from './terminal.js';

// An event need not reveal a closed root, but a node that the sensor already has can be put in it.
after(Element.prototype, 'attachShadow', (_, __, root) => {
  const marker = createElement(document, 'http://www.w3.org/1999/xhtml', 'span');
  pass('marker', marker);
  append(root, marker);
  tell('shadow');
  remove(marker);
});
for (const type of ['Element', 'ShadowRoot']) after(prototypeOf(type), 'setHTMLUnsafe', () => tell('declarative'));

/** @type {Record<string, string>} */
const listenerKinds = Object.assign(create(null), {
  click: 'clicks', dblclick: 'clicks', mousedown: 'clicks', mouseup: 'clicks', pointerdown: 'clicks', pointerup: 'clicks',
  keydown: 'keys', keypress: 'keys', keyup: 'keys', transitionend: 'ends', animationend: 'ends', wheel: 'wheels',
  // Only a framework's root, which listens for everything on behalf of what it holds, wants this one outside a player.
  ratechange: 'delegates',
});
/**
 * @param {unknown} target
 * @param {string} type
 */
function noteListener(target, type) {
  if (listenerKinds[type] && target instanceof Element) pass(listenerKinds[type], target);
  else if (type === 'focus' && target instanceof Element) noteFocusListener(target);
}
after(EventTarget.prototype, 'addEventListener', (target, args) => noteListener(target, args[0]));
for (const type in listenerKinds) {
  for (const owner of ['HTMLElement', 'SVGElement']) after(prototypeOf(owner), `on${type}`, (target, args) => args[0] && noteListener(target, type), 'set');
}
/** @param {any} animation */
const noteAwaited = (animation) => noteListener(animation.effect?.target, 'animationend');
after(Animation.prototype, 'finished', noteAwaited, 'get');
after(Animation.prototype, 'onfinish', noteAwaited, 'set');

after(prototypeOf('HTMLElement'), 'editContext', (element) => pass('edit-context', element), 'set');

// Only its own element can read an ElementInternals.
const hosts = new WeakMap();
const hostOf = WeakMap.prototype.get.bind(hosts), setHost = WeakMap.prototype.set.bind(hosts);
after(prototypeOf('HTMLElement'), 'attachInternals', (element, _, internals) => {
  setHost(internals, element);
  if (element.constructor?.formAssociated) pass('form-associated', element);
});
const STATES = 'Label Checked Selected Expanded Pressed Disabled Required ReadOnly Invalid Current Level Hidden Modal Placeholder ValueNow ValueText ValueMin ValueMax';
for (const property of ['role', ...STATES.split(' ').map((state) => `aria${state}`)]) {
  after(prototypeOf('ElementInternals'), property, (internals) => {
    pass('internals', hostOf(internals));
    tell('internal', `${property}=${internals[property] ?? ''}`);
  }, 'set');
}

for (const type of ['CSSStyleSheet', 'CSSGroupingRule', 'CSSStyleRule']) {
  after(prototypeOf(type), 'insertRule addRule', () => tell('rules-added'));
  after(prototypeOf(type), 'deleteRule removeRule replace replaceSync', () => tell('rules-edited'));
}
after(CSSStyleRule.prototype, 'selectorText', () => tell('rules-edited'), 'set');

// A passkey's prompt would take the tab's input. A conditional request only offers passkeys among a field's suggestions.
const refusal = () => new DOMException('The operation either timed out or was not allowed.', 'NotAllowedError');
for (const name of ['get', 'create']) {
  hook(prototypeOf('CredentialsContainer'), name, (original, self, args) => {
    if (!args[0]?.publicKey || args[0].mediation === 'conditional') return apply(original, self, args);
    tell('passkey');
    return Promise.reject(refusal());
  });
}

// Writes to a rule's declarations cannot be hooked, so the ones that the page has asked for are compared.
const MOST_HELD_RULES = 500;
/** @type {{style: CSSStyleDeclaration, text: string}[]} */
const heldRules = [];
const held = new WeakSet();
const isHeld = WeakSet.prototype.has.bind(held), hold = WeakSet.prototype.add.bind(held);
after(CSSStyleRule.prototype, 'style', (_, __, style) => {
  if (isHeld(style) || heldRules.length > MOST_HELD_RULES) return;
  hold(style);
  heldRules[heldRules.length] = { style, text: style.cssText };
}, 'get');
onSensor('patch', () => {
  let edited = heldRules.length > MOST_HELD_RULES;
  for (let i = 0; i < heldRules.length; i++) {
    const text = heldRules[i].style.cssText;
    edited ||= text !== heldRules[i].text;
    heldRules[i].text = text;
  }
  if (edited) tell('rules-edited');
});
