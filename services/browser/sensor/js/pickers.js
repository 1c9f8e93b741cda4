// Runs in the page's own world. Tells the sensor what the page copies, and lets its file pickers be answered.

import { apply, hook, listen, onSensor, prototypeOf, tell, then } from './wrap.js';

/** @type {(name: string, textOf: (content: any) => string | Promise<string>) => void} */
const hookCopy = (name, textOf) => hook(prototypeOf('Clipboard'), name, (original, self, args) => then(apply(original, self, args), async () => {
  tell('copied', await textOf(args[0]));
}));
hookCopy('writeText', (text) => `${text}`);
hookCopy('write', async (items) => items[0]?.types.includes('text/plain') ? (await items[0].getType('text/plain')).text() : '');

/** @type {{resolve: (handles: any[]) => void, cancel: () => void} | undefined} */
let openPicker;
let awaitingFiles = false;

// The browser gives up a picker that is intercepted. It is kept open instead, and answered with a drop, which is the
// only other source of real handles.
for (const name of ['showOpenFilePicker', 'showDirectoryPicker']) {
  hook(window, name, (original, self, args) => then(apply(original, self, args), undefined, (/** @type {any} */ error) => {
    if (!`${error?.message}`.includes('Intercepted')) throw error;
    openPicker?.cancel();
    tell('picker', name === 'showDirectoryPicker' ? 'folder' : args[0]?.multiple ? 'files' : 'file');
    return new Promise((resolve, reject) => {
      openPicker = { resolve: (handles) => resolve(name === 'showDirectoryPicker' ? handles[0] : handles), cancel: () => reject(error) };
    });
  }));
}

onSensor('await-files', () => {
  awaitingFiles = true;
});
onSensor('cancel-picker', () => {
  openPicker?.cancel();
  [openPicker, awaitingFiles] = [undefined, false];
});
for (const type of ['dragenter', 'dragover', 'drop']) {
  listen(window, type, (/** @type {any} */ event) => {
    if (!awaitingFiles || !event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (type !== 'drop' || !openPicker) return;
    const { resolve, cancel } = openPicker;
    [openPicker, awaitingFiles] = [undefined, false];
    then(Promise.all(Array.from(event.dataTransfer.items, (item) => item.getAsFileSystemHandle())), (/** @type {any[]} */ handles) => {
      tell('picked');
      resolve(handles);
    }, cancel);
  }, true);
}
