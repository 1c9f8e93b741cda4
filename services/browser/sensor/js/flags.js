// Code generated from dom/flags.go by go generate. DO NOT EDIT.

export const HIDDEN = 1;
export const INVISIBLE = 2;
export const COLLAPSED = 4;
export const BLOCK = 8;
export const INLINE_BOX = 16;
export const POINTER = 32;
export const UPPERCASE = 64;
export const LOWERCASE = 128;
export const CAPITALIZE = 256;
export const SCROLLABLE = 512;
export const LISTENS = 1024;
export const CHECKED = 2048;
export const INDETERMINATE = 4096;
export const PASSWORD = 8192;
export const MODAL = 16384;
export const TRANSPARENT = 32768;
export const UNTOUCHABLE = 65536;
export const SIZELESS = 131072;
export const PREFORMATTED = 262144;
export const FLOATING = 524288;
export const OUT_OF_SIGHT = 1048576;
export const PINHOLE = 2097152;
export const PARTIAL = 4194304;
export const DISCLOSED = 8388608;
export const FORM_ASSOCIATED = 16777216;
export const EDITING_HOST = 33554432;
