// Reads and writes an origin's local storage, IndexedDB and private files, in the form of Playwright's storage state.
// It runs in a blank page of that origin, never in the site's own.

/** @type {Record<string, any>} */
const ARRAYS = {
  i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array, ui32: Uint32Array,
  f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
};
/** @type {Record<string, unknown>} */
const SPECIALS = { undefined, null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 };

/** @param {Uint8Array} bytes */
function toBase64(bytes) {
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}

/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/**
 * Gives a value the tagged form that every version of Playwright reads, and throws for one that has none.
 * @param {any} value
 * @param {{ids: Map<object, number>, plain: boolean}} seen `plain` ends up false if JSON would not do.
 * @returns {unknown}
 */
function encode(value, seen) {
  const special = Object.keys(SPECIALS).find((name) => Object.is(SPECIALS[name], value));
  if (special) {
    seen.plain &&= value === null;
    return { v: special };
  }
  if (typeof value !== 'object' && typeof value !== 'bigint') return value;
  const known = seen.ids.get(value), isRecord = Object.getPrototypeOf(value) === Object.prototype;
  seen.plain &&= !known && (isRecord || Array.isArray(value));
  const kind = Object.keys(ARRAYS).find((name) => value instanceof ARRAYS[name]);
  if (known) return { ref: known };
  if (kind) return { ta: { k: kind, b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) } };
  if (typeof value === 'bigint') return { bi: `${value}` };
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack } };

  const id = seen.ids.size + 1;
  seen.ids.set(value, id);
  if (Array.isArray(value)) return { id, a: Array.from(value, (item) => encode(item, seen)) };
  if (value instanceof Set) return { id, s: Array.from(value, (item) => encode(item, seen)) };
  if (value instanceof Map) return { id, m: Array.from(value, ([k, v]) => ({ k: encode(k, seen), v: encode(v, seen) })) };
  if (isRecord) return { id, o: Object.entries(value).map(([k, v]) => ({ k, v: encode(v, seen) })) };
  throw new TypeError(`a ${value.constructor.name}`);
}

/**
 * Reads that form, and the later one in which a container is a list that starts with its tag.
 * @param {any} form
 * @param {Map<number, unknown>} seen
 * @returns {any}
 */
function decode(form, seen) {
  if (typeof form !== 'object' || form === null) return form;
  if ('v' in form) return SPECIALS[form.v];
  if ('ref' in form) return seen.get(form.ref);
  if ('ta' in form) return new ARRAYS[form.ta.k](fromBase64(form.ta.b).buffer);
  if ('ab' in form) return fromBase64(form.ab.b).buffer;
  if ('bi' in form) return BigInt(form.bi);
  if ('d' in form) return new Date(form.d ?? NaN);
  if ('r' in form) return new RegExp(form.r.p, form.r.f);
  if ('e' in form) return Object.assign(new Error(form.e.m), { name: form.e.n, stack: form.e.s });

  const listed = Array.isArray(form), tag = listed ? form[0] : ['a', 's', 'm', 'o'].find((name) => name in form);
  /** @type {any} */
  const made = { a: [], s: new Set(), m: new Map(), o: {} }[/** @type {'a'} */ (tag)];
  if (!made) throw new TypeError('an encoded value is of an unknown kind');
  seen.set(listed ? seen.size + 1 : form.id, made);
  const paired = tag === 'm' || tag === 'o';
  const items = listed ? form.slice(1) : paired ? form[tag].flatMap((/** @type {any} */ { k, v }) => [k, v]) : form[tag];
  for (let i = 0; i < items.length; i++) {
    const item = decode(items[i], seen);
    if (tag === 'a') made.push(item);
    else if (tag === 's') made.add(item);
    else if (tag === 'm') made.set(item, decode(items[++i], seen));
    else Object.defineProperty(made, item, { value: decode(items[++i], seen), enumerable: true });
  }
  return made;
}

/** @type {(name: string, value: unknown) => object} */
function written(name, value) {
  const seen = { ids: new Map(), plain: true }, form = encode(value, seen);
  return seen.plain ? { [name]: value } : { [`${name}Encoded`]: form };
}

/** @type {(name: string, record: any) => any} */
const stored = (name, record) => name in record ? record[name] : decode(record[`${name}Encoded`], new Map());

/** @type {(request: IDBRequest) => Promise<any>} */
const outcomeOf = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
  request.addEventListener('blocked', () => reject(new Error('another tab holds the database open')));
});

/** @param {IDBObjectStore | IDBIndex} keyed */
const pathOf = ({ keyPath }) => Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };

/** @type {(name: string, omitted: string[]) => Promise<object>} */
async function readDatabase(name, omitted) {
  /** @type {IDBDatabase} */
  const database = await outcomeOf(indexedDB.open(name));
  const stores = [];
  for (const storeName of database.objectStoreNames) {
    const store = database.transaction(storeName).objectStore(storeName);
    const indexes = Array.from(store.indexNames, (indexName) => store.index(indexName))
      .map((index) => ({ name: index.name, unique: index.unique, multiEntry: index.multiEntry, ...pathOf(index) }));
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(outcomeOf));
    const records = [];
    let reason;
    for (const [i, value] of values.entries()) {
      try {
        records.push({ ...store.keyPath === null && written('key', keys[i]), ...written('value', value) });
      } catch (error) {
        reason = /** @type {Error} */ (error).message;
      }
    }
    if (reason) omitted.push(`${values.length - records.length} of the records in IndexedDB ${name}/${storeName}, since the format cannot hold ${reason}`);
    stores.push({ name: storeName, autoIncrement: store.autoIncrement, ...pathOf(store), indexes, records });
  }
  database.close();
  return { name, version: database.version, stores };
}

/** @type {(folder: any, prefix: string) => AsyncGenerator<{path: string, file?: File}>} */
async function* filesIn(folder, prefix) {
  for await (const [name, handle] of folder) {
    yield { path: prefix + name, file: await handle.getFile?.() };
    if (handle.kind === 'directory') yield* filesIn(handle, `${prefix}${name}/`);
  }
}

/** @param {number} room About how many bytes the databases and files may take. What does not fit is named. */
export async function readStores(room) {
  const local = Object.keys(localStorage).sort().map((name) => ({ name, value: localStorage.getItem(name) }));
  const databases = [], files = [], omitted = /** @type {string[]} */ ([]);
  for (const { name = '' } of await indexedDB.databases()) {
    const database = await readDatabase(name, omitted), size = new Blob([JSON.stringify(database)]).size;
    if (size > room) {
      omitted.push(`IndexedDB ${name}, which is too large`);
    } else {
      databases.push(database);
      room -= size;
    }
  }
  for await (const { path, file } of isSecureContext ? filesIn(await navigator.storage.getDirectory(), '') : []) {
    if (!file) {
      files.push({ path, type: 'directory' });
    } else if (file.size * 4 / 3 > room) {
      omitted.push(`the private file ${path}, which is too large`);
    } else {
      files.push({ path, type: 'file', base64: toBase64(new Uint8Array(await file.arrayBuffer())) });
      room -= file.size * 4 / 3;
    }
  }
  return JSON.stringify({ localStorage: local, indexedDB: databases, opfs: files, omitted });
}

/** @param {any} saved */
async function writeDatabase({ name, version, stores }) {
  const held = (await indexedDB.databases()).find((database) => database.name === name);
  const opening = indexedDB.open(name, Math.max(version, held?.version ?? 0));
  let problem;
  opening.onupgradeneeded = () => {
    try {
      for (const { name, keyPath, keyPathArray, autoIncrement, indexes } of stores) {
        if (opening.result.objectStoreNames.contains(name)) continue;
        const store = opening.result.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
        for (const index of indexes ?? []) store.createIndex(index.name, index.keyPathArray ?? index.keyPath, index);
      }
    } catch (error) {
      problem = error;
    }
  };
  /** @type {IDBDatabase} */
  const database = await outcomeOf(opening);
  if (problem) throw problem;
  for (const { name, records } of stores) {
    const transaction = database.transaction(name, 'readwrite');
    for (const record of records ?? []) transaction.objectStore(name).put(stored('value', record), stored('key', record));
    await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: () => reject(transaction.error) }));
  }
  database.close();
}

/** @param {string} json One origin of a storage state. */
export async function writeStores(json) {
  const state = JSON.parse(json);
  for (const { name, value } of state.localStorage ?? []) localStorage.setItem(name, value);
  for (const database of state.indexedDB ?? []) await writeDatabase(database);
  for (const { path, type, base64 } of state.opfs ?? []) {
    const names = path.split('/'), last = type === 'file' && names.pop();
    let folder = await navigator.storage.getDirectory();
    for (const name of names) folder = await folder.getDirectoryHandle(name, { create: true });
    if (!last) continue;
    const stream = await (await folder.getFileHandle(last, { create: true })).createWritable();
    await stream.write(fromBase64(base64 ?? ''));
    await stream.close();
  }
}
