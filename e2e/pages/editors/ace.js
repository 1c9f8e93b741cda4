import ace from 'ace-builds';
import 'ace-builds/src-noconflict/mode-python.js';

globalThis.ace = ace;
