// xterm.js may draw on a canvas, from which no text can be had: its letters are cut from a picture of them all. So
// the screen is read from its buffer. It offers no way there from the DOM, but while it opens, it puts its parts in
// a list to be disposed of, and some of them hold the buffer.

import { Element, apply, microtask, onSensor, pass, tell, uncurry } from './wrap.js';

const MOST_TERMINALS = 50;
const isMatch = uncurry(Element.prototype.matches);

/** @type {{screen: WeakRef<Element>, buffers: WeakRef<any>, text: string}[]} */
let terminals = [];
let opening = false;
const met = new WeakSet();

/** @param {Element} element One that has just got a listener for its focus. */
export function noteFocusListener(element) {
  if (opening || !isMatch(element, '.xterm-helper-textarea') || met.has(element)) return;
  met.add(element);
  /** @type {any} */
  let buffers;
  /** @type {[any, string][]} */
  const collectors = [[Array.prototype, 'push'], [Set.prototype, 'add']];
  const originals = collectors.map(([owner, name]) => owner[name]);
  collectors.forEach(([owner, name], i) => {
    owner[name] = function (/** @type {any[]} */ ...parts) {
      buffers ??= parts[0]?._bufferService;
      return apply(originals[i], this, parts);
    };
  });
  opening = true;
  microtask(() => {
    collectors.forEach(([owner, name], i) => owner[name] = originals[i]);
    opening = false;
    const screen = element.closest('.xterm-screen');
    if (buffers && screen) terminals = [...terminals.slice(-MOST_TERMINALS), { screen: new WeakRef(screen), buffers: new WeakRef(buffers), text: '' }];
  });
}

/** @param {any} buffers */
function screenText({ buffer, rows }) {
  let text = '';
  for (let y = 0; y < rows; y++) {
    const line = buffer.lines.get(buffer.ydisp + y), continued = buffer.lines.get(buffer.ydisp + y + 1)?.isWrapped && y + 1 < rows;
    text += (line?.translateToString(!continued) ?? '') + (continued ? '' : '\n');
  }
  return text.replace(/ +$/gm, '').trimEnd();
}

onSensor('patch', () => {
  for (const terminal of terminals) {
    const screen = terminal.screen.deref(), buffers = terminal.buffers.deref();
    if (!screen || !buffers?.buffer?.lines) continue;
    const text = screen.querySelector('.xterm-rows') ? '' : screenText(buffers);
    if (text === terminal.text) continue;
    terminal.text = text;
    pass('drawn', screen);
    tell('drawn-text', text);
  }
});
