import type { Module } from './protocol.ts';

type Exports = Record<string, unknown>;

export function importRefusal(specifier: string): string {
  const reason = specifier.startsWith('.')
    ? 'there is no such file.'
    : 'the sandbox has no packages. Import only your own files, by ./path.';
  return `Cannot import "${specifier}": ${reason}`;
}

/** Runs a bundle. Gives its exports by name, with the members of a default export among them. */
export function runModule(body: Module): Map<string, unknown> {
  const module: { exports: unknown } = { exports: {} };
  // Whatever could be imported is in the bundle already.
  body(module, module.exports, (specifier) => {
    throw new Error(importRefusal(String(specifier)));
  });
  const exports = module.exports as Exports | undefined;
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
