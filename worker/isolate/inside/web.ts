/** What packages expect of a browser, and a bare V8 lacks. */

type Bytes = ArrayBuffer | ArrayBufferView;

interface Wasm {
  Module: new (bytes: Bytes) => object;
  Instance: new (module: object, imports?: object) => object;
}

const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

function atob(encoded: string): string {
  let [decoded, bits, count] = ['', 0, 0];
  for (const digit of encoded.replace(/[\s=]/g, '')) {
    bits = (bits << 6) | BASE64.indexOf(digit);
    if ((count += 6) >= 8) decoded += String.fromCharCode((bits >> (count -= 8)) & 255);
  }
  return decoded;
}

class TextEncoder {
  encode(text = ''): Uint8Array {
    const bytes = unescape(encodeURIComponent(text.replace(/\p{Surrogate}/gu, '\uFFFD')));
    return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
  }

  encodeInto(text: string, target: Uint8Array): { read: number; written: number } {
    const bytes = this.encode(text);
    let written = Math.min(bytes.length, target.length);
    // Only whole characters are written.
    while (((bytes[written] ?? 0) & 0xc0) === 0x80) written--;
    const kept = bytes.subarray(0, written);
    target.set(kept);
    return { read: written === bytes.length ? text.length : new TextDecoder().decode(kept).length, written };
  }
}

/** For UTF-8 alone, and throws at bytes that are not. */
class TextDecoder {
  decode(source: Bytes = new ArrayBuffer(0)): string {
    const bytes = ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
    return decodeURIComponent(escape(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')));
  }
}

/** V8 would compile on another thread, and answer when the evaluation is over. */
function compileAtOnce(wasm: Wasm): void {
  const { Module, Instance } = wasm;
  const compile = (bytes: Bytes): Promise<object> => Promise.resolve().then(() => new Module(bytes));
  async function instantiate(source: object, imports?: object): Promise<object> {
    if (source instanceof Module) return new Instance(source, imports);
    const module = await compile(source as Bytes);
    return { module, instance: new Instance(module, imports) };
  }
  Object.assign(wasm, { compile, instantiate });
}

export function addWebGlobals(): void {
  const queueMicrotask = (task: () => void): void => void Promise.resolve().then(task);
  Object.assign(globalThis, { self: globalThis, atob, queueMicrotask, TextEncoder, TextDecoder });
  const wasm = Reflect.get(globalThis, 'WebAssembly') as Wasm | undefined;
  if (wasm) compileAtOnce(wasm);
}
