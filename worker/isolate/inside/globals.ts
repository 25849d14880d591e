import { type Extras, type Key, LOG_LIMIT } from './protocol.ts';
import { copyFor, textOf } from './values.ts';
import { addWebGlobals } from './web.ts';

/** The first three escape the memory or time limit; the last two would let code act after its evaluation. */
const WITHHELD = ['WebAssembly', 'SharedArrayBuffer', 'Atomics', 'FinalizationRegistry', 'WeakRef'];

/** Uniform in [0, 1), with 53 bits from two steps of the sfc32 generator. */
export function generator(key: Key): () => number {
  const state = new Int32Array(key) as Int32Array & Record<0 | 1 | 2 | 3, number>;
  const step = (): number => {
    const output = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + output;
    return output;
  };
  return () => ((step() >>> 5) * 67_108_864 + (step() >>> 6)) / 9_007_199_254_740_992;
}

/** Gives a new context the globals that user code may rely on, and takes away those it may not have. */
export function prepareGlobals(key: Key, { web, wasm }: Extras, log: (text: string) => void): void {
  for (const name of WITHHELD) if (!wasm || name !== 'WebAssembly') Reflect.deleteProperty(globalThis, name);
  Reflect.deleteProperty(ArrayBuffer.prototype, 'resize');
  // The hook would be shown the objects on the stack, ours among them.
  Object.defineProperty(Error, 'prepareStackTrace', { get: () => undefined, set: () => {}, configurable: false });
  Math.random = generator(key);
  if (web) addWebGlobals();

  let logged = 0;
  const write = (...values: unknown[]): void => {
    if (logged > LOG_LIMIT) return;
    const line = `${values.map((value) => textOf(value, LOG_LIMIT)).join(' ')}\n`;
    logged += line.length;
    log(line);
  };
  Object.assign(console, { log: write, info: write, debug: write, warn: write, error: write, table: write });

  const started = Date.now();
  Object.assign(globalThis, {
    performance: { now: () => Date.now() - started },
    structuredClone: (value: unknown) => copyFor('structuredClone() was given', value, ownBytes),
  });
}

/** A crossing copies bytes by itself, so `copyOf` leaves them shared; a clone must not. */
function ownBytes(value: object): unknown {
  if (value instanceof Date) return new Date(value);
  if (value instanceof DataView) return new DataView(value.buffer.slice(0), value.byteOffset, value.byteLength);
  return value instanceof ArrayBuffer || ArrayBuffer.isView(value) ? (value as Uint8Array).slice(0) : undefined;
}
