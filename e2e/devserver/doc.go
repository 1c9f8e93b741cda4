// Package devserver tests editing an application under a real Vite server, with React and Vue. It needs npm, and the tag ci.
package devserver
