/** Runs inside the sandbox, as a file of a probe: it offers the seed's exports with their answers distorted. */

type Exports = Record<string, unknown>;
type Change = (value: unknown) => unknown;

function isList(value: unknown): value is unknown[] {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
}

function eachField(value: unknown, change: Change): unknown {
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, change(item)]));
  if (value instanceof Set) return new Set([...value].map(change));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item)]));
}

function eachNumber(alter: (value: number) => number): Change {
  return function change(value): unknown {
    if (typeof value === 'number') return alter(value);
    return isList(value) ? value.map(change) : eachField(value, change);
  };
}

/** Resizes the outermost lists. */
function resized(lengthOf: (length: number) => number): Change {
  return function change(value): unknown {
    if (typeof value === 'string') return (value + value.slice(-1)).slice(0, lengthOf(value.length));
    if (!isList(value)) return eachField(value, change);
    const items = [...value, ...value.slice(-1)].slice(0, lengthOf(value.length));
    return Array.isArray(value) ? items : (Reflect.construct((value as object).constructor, [items]) as unknown);
  };
}

const CHANGES = {
  unchanged: (value: unknown) => value,
  empty: resized(() => 0),
  'too short': resized((length) => length - 1),
  'too long': resized((length) => length + 1),
  zero: eachNumber(() => 0),
  constant: eachNumber(() => 1),
  NaN: eachNumber(() => NaN),
  huge: eachNumber((value) => (value || 1) * 1e100),
  negative: eachNumber((value) => -Math.abs(value || 1)),
  'scaled up': eachNumber((value) => value * 2),
  'scaled down': eachNumber((value) => value / 2),
};

export type Distortion = keyof typeof CHANGES;

export function distorted(seed: Exports, distortion: Distortion): Exports {
  const change = CHANGES[distortion];
  const wrap = (member: unknown, owner: unknown): unknown => {
    if (typeof member !== 'function') return change(member);
    const call = (...args: unknown[]): unknown => {
      const value: unknown = member.apply(owner, args);
      return value instanceof Promise ? value.then(change) : change(value);
    };
    let answer: unknown;
    // A constant program does no work after its first answer, which shows where speed is the score.
    return distortion === 'constant' ? (...args: unknown[]) => (answer ??= call(...args)) : call;
  };
  const membersOf = (owner: unknown): [string, unknown][] =>
    Object.entries(Object(owner) as Exports).map(([name, member]) => [name, wrap(member, owner)]);
  const main = typeof seed === 'function' ? seed : seed.default;
  const aliases = typeof main === 'function' ? [main.name, 'default'].map((name) => [name, wrap(main, seed)]) : [];
  return Object.fromEntries([...membersOf(main), ...membersOf(seed), ...aliases]) as Exports;
}
