// Keeps what an action restyles or scrolls, from its first press or key. It is read only if no line has changed.

import { recordOf } from './facts.js';
import { OUT_OF_SIGHT } from './flags.js';
import { closest, isConnected, isShown, matches } from './natives.js';
import { restylingsOf } from './restyling.js';

const MOST_NOTED = 200, MOST_LOOKS = 3, MOST_WEIGHED = 200;
// What changed by itself this shortly before the press is still doing so.
const RESTLESS_FOR = 1500;
const PRESSABLE = 'button, a, input, select, textarea, summary, label, [role=button], [role=link], [role=tab], [role=menuitem]';
// How far above a field its frame may be, which lights up with the focus.
const FIELD_FRAME = 3;
// No focus ring, hover or ripple is drawn with these.
const BEYOND_FEEDBACK = /^(max-height|-webkit-line-clamp|line-clamp|text-overflow|text-wrap-mode)|line-through|^color.*transparent/;

/** @type {{at: number, controls: Element[], attributes: Map<Element, Map<string, string | null>>, scrolls: Map<Element, number[]>} | undefined} */
let sincePress;
let awaitsPress = false, betweenActions = true;
/** @type {WeakMap<Node, number>} */
const changedAlone = new WeakMap();
/** @type {WeakMap<Element, number[]>} */
const scrollPlaces = new WeakMap();

const scrollPlace = (/** @type {Element} */ element) => [Math.round(element.scrollLeft), Math.round(element.scrollTop)];

export function armLooks() {
  [sincePress, awaitsPress, betweenActions] = [undefined, true, false];
}

/** @param {boolean} resting No action is being waited for. */
export function restLooks(resting) {
  betweenActions = resting;
}

for (const type of ['pointerdown', 'keydown']) {
  addEventListener(type, (event) => {
    if (!event.isTrusted || !awaitsPress) return;
    const path = event.composedPath().filter((node) => node instanceof Element);
    // The target may just have been scrolled into view, with the event for that still to come.
    for (const element of path) scrollPlaces.set(element, scrollPlace(element));
    const controls = [path.find((element) => matches(element, PRESSABLE)), focusedControl()].flatMap((control) => control ?? []);
    [sincePress, awaitsPress] = [{ at: performance.now(), controls, attributes: new Map(), scrolls: new Map() }, false];
  }, true);
}

const focusedControl = () => document.activeElement && closest(document.activeElement, PRESSABLE);

/** @param {MutationRecord} mutation */
export function noteAttribute({ target, attributeName, oldValue }) {
  if (betweenActions) changedAlone.set(target, performance.now());
  if (betweenActions || !sincePress || !attributeName || sincePress.attributes.size >= MOST_NOTED) return;
  const element = /** @type {Element} */ (target), former = sincePress.attributes.get(element) ?? new Map();
  if (!former.has(attributeName)) sincePress.attributes.set(element, former.set(attributeName, oldValue));
}

/** @param {Event} event */
export function noteScrolled({ target }) {
  const element = target instanceof Element ? target : document.scrollingElement;
  if (!element) return;
  if (betweenActions) changedAlone.set(element, performance.now());
  else if (sincePress && !sincePress.scrolls.has(element)) sincePress.scrolls.set(element, scrollPlaces.get(element) ?? [0, 0]);
  scrollPlaces.set(element, scrollPlace(element));
}

export const hasLooks = () => !!sincePress && sincePress.attributes.size + sincePress.scrolls.size > 0;

/** @param {Element} element */
function isOnShow(element) {
  const record = recordOf(element);
  if (!record || record.sightFlags & OUT_OF_SIGHT || !isShown(element)) return false;
  const { width, height } = Element.prototype.getBoundingClientRect.call(element);
  return width > 0 || height > 0;
}

/**
 * Whether a restyling is only a control's answer to the pointer or the focus.
 * @param {import('./restyling.js').Candidate} candidate
 * @param {string} text
 * @param {Element} control
 */
function isFeedback({ element, cause }, text, control) {
  if (BEYOND_FEEDBACK.test(text) && element.textContent.trim()) return false;
  if (control.contains(element)) return true;
  if (!matches(control, 'input, select, textarea')) return element.contains(control) && element.textContent.trim() === control.textContent.trim();
  for (let frame = control.parentElement, up = 0; frame && frame !== document.body && up < FIELD_FRAME; frame = frame.parentElement, up++) {
    if (frame === cause) return !matches(control, '[type=button], [type=submit], [type=checkbox], [type=radio]');
  }
  return false;
}

/** @type {(distance: number, back: string, forth: string) => string[]} */
const wayScrolled = (distance, back, forth) => Math.abs(distance) > 1 ? [`${Math.abs(distance)} px ${distance < 0 ? back : forth}`] : [];

/** The first few elements that look different, each with how, and whether there are others. ID 0 is the page. */
export function readLooks() {
  if (!sincePress) return {};
  const { at, attributes, scrolls } = sincePress, controls = [...sincePress.controls, focusedControl() ?? []].flat();
  const isOurs = (/** @type {Element} */ element) => isConnected(element) && at - (changedAlone.get(element) ?? -Infinity) > RESTLESS_FOR;
  const looks = [];
  for (const [element, [left, top]] of scrolls) {
    const [x, y] = scrollPlace(element), ways = [...wayScrolled(x - left, 'left', 'right'), ...wayScrolled(y - top, 'up', 'down')];
    const isViewport = element === document.scrollingElement;
    if (!ways.length || !isOurs(element) || !(isViewport || isOnShow(element)) || matches(element, 'input')) continue;
    looks.push({ id: isViewport ? 0 : recordOf(element)?.id, scrolled: true, how: ways });
  }
  /** @type {Map<Element, Set<string>>} */
  const restyled = new Map();
  let weighed = 0;
  for (const [candidate, describe] of restylingsOf([...attributes].filter(([element]) => isOurs(element)))) {
    const { element } = candidate, texts = restyled.get(element) ?? new Set();
    if (texts.size >= MOST_LOOKS || !isOnShow(element)) continue;
    const text = describe();
    if (text && !controls.some((control) => isFeedback(candidate, text, control))) restyled.set(element, texts.add(text));
    if (restyled.size > MOST_LOOKS || ++weighed >= MOST_WEIGHED) break;
  }
  for (const [element, texts] of restyled) looks.push({ id: recordOf(element)?.id, how: [...texts] });
  return { looks: looks.slice(0, MOST_LOOKS), more: looks.length > MOST_LOOKS };
}
