import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';

globalThis.Terminal = Terminal;
