import { python } from '@codemirror/lang-python';
import { EditorView, basicSetup } from 'codemirror';

globalThis.codeMirror = (parent, doc) => new EditorView({ parent, doc, extensions: [basicSetup, python()] });
