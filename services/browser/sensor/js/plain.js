// Runs in the page's own world, where JSON and the array methods may have been replaced.

const DEEPEST = 100;

let room = 0;

/**
 * @param {any} value
 * @param {string} format
 * @param {number} limit About how long its JSON may be.
 * @returns {{value?: any, tooLarge?: boolean}}
 */
export function plain(value, format, limit) {
  room = limit;
  try {
    const converted = measured(format === 'string' ? `${value}` : value, format === 'json');
    return converted === undefined ? {} : { value: converted };
  } catch (error) {
    if (room < 0) return { tooLarge: true };
    throw error;
  }
}

/** @type {typeof convert} */
function measured(value, strict, path) {
  const converted = convert(value, strict, path);
  room -= typeof converted === 'string' ? converted.length : 2;
  if (room < 0) throw new RangeError();
  return converted;
}

/**
 * @param {any} value
 * @param {boolean} strict Follow JSON.stringify: describe nothing, and refuse cycles.
 * @param {{value: object, outer: any, depth: number}} [path]
 * @returns {any}
 */
function convert(value, strict, path) {
  const type = typeof value;
  if (type === 'bigint') return `${value}n`;
  if (type === 'function' || type === 'symbol') return strict ? undefined : `[${type} ${value.name ?? value.description}]`;
  if (type === 'number') return value - value === 0 ? value : strict ? null : `${value}`;
  if (type !== 'object' || value === null) return value;
  for (let step = path; step; step = step.outer) {
    if (step.value !== value) continue;
    if (strict) throw new TypeError('the value has a cycle, so it has no JSON form');
    return '[circular]';
  }
  const inner = { value, outer: path, depth: (path?.depth ?? 0) + 1 };
  if (inner.depth > DEEPEST) return '[too deep]';
  if (value === window) return '[window]';
  if (!strict && value instanceof Node) return value instanceof Element ? value.outerHTML : value.textContent ?? value.nodeName;
  if (!strict && (value instanceof Error || value instanceof RegExp)) return `${value}`;
  if (!(value instanceof Array) && typeof value.toJSON === 'function') return convert(value.toJSON(), strict, inner);
  if (value instanceof Array || (!strict && typeof value[Symbol.iterator] === 'function')) {
    /** @type {any[]} */
    const items = [];
    for (const item of value) items[items.length] = measured(item, strict, inner) ?? null;
    return items;
  }
  /** @type {any} */
  const fields = { __proto__: null };
  for (const key in value) {
    const field = typeof value[key] === 'function' && !Object.hasOwn(value, key) ? undefined : measured(value[key], strict, inner);
    room -= key.length;
    if (field !== undefined) fields[key] = field;
  }
  return fields;
}
