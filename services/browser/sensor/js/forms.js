// Notices when the browser is about to send a form, or will not because one of its fields is invalid.

/** @type {Event | undefined} */
let submitClick;
/** @type {Event | undefined} */
let submit;
let formUnsent = false;

// Enter in a field clicks the form's submit button too.
addEventListener('click', (event) => {
  const submits = event.composedPath().some((node) => node instanceof HTMLButtonElement || node instanceof HTMLInputElement
    ? node.form && (node.type === 'submit' || node.type === 'image') : false);
  submitClick = submits ? event : undefined;
  formUnsent = false;
}, true);
addEventListener('submit', (event) => {
  submit = event;
  submitClick = undefined;
}, true);
// A script that checks the form does so while the click is being dispatched, or after it has prevented it.
addEventListener('invalid', () => {
  formUnsent ||= submitClick?.eventPhase === Event.NONE && !submitClick.defaultPrevented;
}, true);

/** Whether a form has been held back since the last call. */
export function takeUnsent() {
  const taken = formUnsent;
  formUnsent = false;
  submitClick = submit = undefined;
  return taken;
}

/** Whether a form has been submitted since then, and no script has taken that over. */
export const isFormLeaving = () => !!submit && !submit.defaultPrevented;
