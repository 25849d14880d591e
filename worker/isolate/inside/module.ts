import type { Module, Modules } from './protocol.ts';

type Exports = Record<string, unknown>;

export function importRefusal(specifier: string, packages: Iterable<string>): string {
  const known = [...packages].join(', ');
  const offer = known ? `the only packages are ${known}` : 'the sandbox has no packages';
  const reason = specifier.startsWith('.') ? 'there is no such file.' : `${offer}. Import your own files by ./path.`;
  return `Cannot import "${specifier}": ${reason}`;
}

/** Runs a bundle. Gives its exports by name, with the members of a default export among them. */
export function runModule(body: Module, packages: Modules = {}): Map<string, unknown> | Promise<Map<string, unknown>> {
  const loaded = new Map<string, unknown>();
  // The code's own files are in the bundle already.
  function require(specifier: string): unknown {
    if (!Object.hasOwn(packages, specifier)) throw new Error(importRefusal(String(specifier), Object.keys(packages)));
    if (!loaded.has(specifier)) {
      const module = { exports: {} };
      void packages[specifier]?.(module, module.exports);
      loaded.set(specifier, module.exports);
    }
    return loaded.get(specifier);
  }
  const module: { exports: Exports | undefined } = { exports: {} };
  const running = body(module, module.exports, require);
  return running ? running.then(() => offeredBy(module.exports)) : offeredBy(module.exports);
}

function offeredBy(exports: Exports | undefined): Map<string, unknown> {
  const fallback = exports?.__esModule ? exports.default : exports;
  const offered = new Map([...membersOf(fallback), ...membersOf(exports)]);
  if (typeof fallback !== 'function') return offered;
  // A function without a name of its own takes that of the variable which the compiler made for it.
  if (/^(?!__vite)./.test(fallback.name) && !offered.has(fallback.name)) offered.set(fallback.name, fallback);
  return offered.set('default', fallback);
}

/** The members of an exported object, with its methods bound to it. */
function membersOf(owner: unknown): [string, unknown][] {
  if (Object(owner) !== owner || Array.isArray(owner) || ArrayBuffer.isView(owner)) return [];
  return Object.entries(owner as Exports)
    .filter(([name]) => name !== '__esModule')
    .map(([name, member]) => [name, typeof member === 'function' ? member.bind(owner) : member]);
}
