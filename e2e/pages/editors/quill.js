import Quill from 'quill';
import 'quill/dist/quill.core.css';

globalThis.Quill = Quill;
