const SHOWN = 300;

/** Equality of plain data. A typed array equals an array of the same numbers, and numbers may differ by rounding. */
export function same(answer: unknown, expected: unknown): boolean {
  if (typeof expected === 'number' && typeof answer === 'number' && Number.isFinite(expected)) {
    const rounding = Number.isInteger(expected) ? 1e-9 : 1e-9 * Math.max(1, Math.abs(expected));
    return Math.abs(answer - expected) <= rounding;
  }
  if (typeof expected !== 'object' || expected === null) return Object.is(answer, expected);
  if (kindOf(answer) !== kindOf(expected)) return false;
  const [found, wanted] = [partsOf(answer as object), partsOf(expected)];
  return found.length === wanted.length && wanted.every((part, index) => same(found[index], part));
}

function kindOf(value: unknown): string {
  const kind = Object.prototype.toString.call(value).slice(8, -1).toLowerCase();
  return kind.endsWith('array') ? 'array' : kind;
}

/** A value as feedback shows it, whatever a program returned. */
export function show(value: unknown): string {
  if (typeof value !== 'object' && typeof value !== 'string') return String(value);
  try {
    const text = JSON.stringify(value, (_, item) => (ArrayBuffer.isView(item) ? partsOf(item) : item));
    return text.length > SHOWN ? `${text.slice(0, SHOWN)}…` : text;
  } catch {
    return 'a value with a cycle or a BigInt in it';
  }
}

function partsOf(value: object): unknown[] {
  if (value instanceof Date) return [value.getTime()];
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>);
  return Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
}
