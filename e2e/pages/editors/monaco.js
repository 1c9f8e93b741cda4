import * as monaco from 'monaco-editor/editor/editor.api.js';
import 'monaco-editor/features/register.all.js';
import 'monaco-editor/languages/definitions/python/register.js';

globalThis.MonacoEnvironment = { getWorker: () => new Worker('/editors/monaco-worker.js') };
globalThis.monaco = monaco;
