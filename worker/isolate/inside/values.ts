import type { Primitive, Reply, Thrown } from './protocol.ts';

export function isPrimitive(value: unknown): value is Primitive {
  return value === null || (typeof value !== 'object' && typeof value !== 'function' && typeof value !== 'symbol');
}

/** A fault in how a value is used, rather than in any line of code; its message stands alone. */
export function misuse(message: string): Error {
  return Object.assign(new Error(message), { stack: '' });
}

/**
 * Copies plain data, for a crossing. Getters run now, on the sender's time, and a view of a buffer keeps only
 * the bytes that it shows. `replace` may give a stand-in for any object or function.
 */
export function copyOf(root: unknown, replace?: (value: object) => unknown): unknown {
  const copies = new Map<unknown, unknown>();
  const keep = <Copy>(value: unknown, copy: Copy): Copy => (copies.set(value, copy), copy);

  function visit(value: unknown): unknown {
    if (isPrimitive(value)) return value;
    const known = copies.get(value) ?? replace?.(value as object);
    if (known) return known;
    if (Array.isArray(value)) {
      // An array filled by `push` has no holes, and V8 serialises it several times as fast.
      const copy = keep<unknown[]>(value, []);
      for (let index = 0; index < value.length; index++) copy.push(visit(value[index]));
      return copy;
    }
    if (typeof value !== 'object') throw misuse(`a ${typeof value}, which cannot be copied; only plain data crosses`);
    if (value instanceof Promise) throw misuse('a promise, which cannot be copied; await it first');
    if (ArrayBuffer.isView(value)) return keep(value, shownBytes(value));
    if (value instanceof ArrayBuffer || value instanceof Date || value instanceof RegExp) return value;
    if (value instanceof Error) return keep(value, misuse(value.message));
    if (value instanceof Set) {
      const copy = keep(value, new Set());
      value.forEach((item) => copy.add(visit(item)));
      return copy;
    }
    if (value instanceof Map) {
      const copy = keep(value, new Map());
      value.forEach((item, key) => copy.set(visit(key), visit(item)));
      return copy;
    }
    // Spreading defines each key, so one named `__proto__` stays a key.
    const copy = keep<Record<string, unknown>>(value, { ...value });
    for (const key of Object.keys(copy)) if (!isPrimitive(copy[key])) copy[key] = visit(copy[key]);
    return copy;
  }

  return visit(root);
}

function shownBytes(view: ArrayBufferView): ArrayBufferView {
  const { buffer, byteOffset, byteLength } = view;
  if (byteLength === buffer.byteLength) return view;
  if (view instanceof DataView) return new DataView(buffer.slice(byteOffset, byteOffset + byteLength));
  return (view as Uint8Array).slice();
}

/** `copyOf`, with a refusal that begins with `subject`, such as "solve() returned". */
export function copyFor(subject: string, value: unknown, replace?: (value: object) => unknown): unknown {
  try {
    return copyOf(value, replace);
  } catch (error) {
    throw error instanceof Error && error.stack === '' ? new Error(`${subject} ${error.message}.`) : error;
  }
}

export function replyOf(subject: string, value: unknown): Reply {
  if (isPrimitive(value)) return value;
  // Its rejection would otherwise be reported in place of the refusal.
  if (value instanceof Promise) value.catch(() => {});
  return { value: copyFor(subject, value) };
}

export function thrownOf(error: unknown): Thrown {
  try {
    if (!(error instanceof Error)) return { message: `Uncaught ${textOf(error, 2_000)}`, stack: '' };
    const message = error.name === 'Error' && error.message ? `${error.message}` : `${error.name}: ${error.message}`;
    return { message: message.slice(0, 4_000), stack: `${error.stack}`.slice(-4_000) };
  } catch {
    return { message: 'Uncaught a value that cannot be shown', stack: '' };
  }
}

/** A value as a log or a trace shows it. The work is bounded by `limit`, however large the value. */
export function textOf(root: unknown, limit: number): string {
  let room = limit;
  const leaf = (text: string): string => ((room -= text.length + 1), text);

  function listed<Item>(items: Iterable<Item>, show: (item: Item) => string): string {
    const parts: string[] = [];
    for (const item of items) {
      if (room-- <= 0) return [...parts, '…'].join(', ');
      parts.push(show(item));
    }
    return parts.join(', ');
  }

  function show(value: unknown, depth: number): string {
    if (typeof value === 'string') return leaf(JSON.stringify(value.slice(0, limit)));
    if (typeof value === 'function') return leaf(`[function ${value.name}]`);
    if (typeof value !== 'object' || value === null) return leaf(String(value));
    if (value instanceof Error || value instanceof Date || value instanceof RegExp) return leaf(String(value));
    if (depth > 5) return '…';
    if (Symbol.iterator in value && !('next' in value)) {
      return `[${listed(value as Iterable<unknown>, (item) => show(item, depth + 1))}]`;
    }
    return `{ ${listed(Object.entries(value), ([key, item]) => `${leaf(key)}: ${show(item, depth + 1)}`)} }`;
  }

  const text = typeof root === 'string' ? root : show(root, 0);
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}
