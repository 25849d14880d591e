import type { Modules } from './protocol.ts';

type Exports = Record<string, unknown>;

/** Runs a bundle's entry. Gives its exports by name, with the members of a default export among them. */
export function loadModules(modules: Modules): Map<string, unknown> {
  const loaded = new Map<string, { exports: unknown }>();
  /** The exports of ES modules, as opposed to whatever a CommonJS module put in their place. */
  const namespaces = new Set<unknown>();

  function load([path, links, body]: Modules[number]): unknown {
    const known = loaded.get(path);
    if (known) return known.exports;
    const exports: Exports = {};
    const module = { exports };
    loaded.set(path, module);

    const require = (specifier: string): unknown => {
      const target = links.find(([name]) => name === specifier)?.[1];
      const found = modules.find(([name]) => name === target);
      if (found) return load(found);
      if (specifier.startsWith('.')) throw new Error(`Cannot import "${specifier}": there is no such file.`);
      throw new Error(
        `Cannot import "${specifier}": the sandbox has no packages. Import only your own files, by ./path.`,
      );
    };
    const importFrom = (specifier: string, { importedNames = [] }: { importedNames?: string[] } = {}): Exports => {
      const namespace = namespaceOf(require(specifier));
      const absent = importedNames.find((name) => !(name in namespace));
      if (absent) throw new SyntaxError(`"${specifier}" has no export named "${absent}".`);
      return namespace;
    };
    const exportAll = (source: Exports): void => {
      for (const name of Object.keys(source).filter((key) => key !== 'default' && !Object.hasOwn(exports, key))) {
        Object.defineProperty(exports, name, { enumerable: true, get: () => source[name] });
      }
    };
    const namespace = (): Exports => (namespaces.add(exports), exports);
    // In the order of BINDINGS in ../compile.ts.
    body(module, exports, require, namespace, importFrom, exportAll, { url: path }, refuseDynamicImport).call(exports);
    return module.exports;
  }

  function namespaceOf(value: unknown): Exports {
    if (namespaces.has(value) || (value as Exports | undefined)?.__esModule) return value as Exports;
    return { ...(Object(value) === value ? (value as Exports) : {}), default: value };
  }

  const entry = load(modules[0] as Modules[number]);
  const { default: fallback } = namespaceOf(entry);
  const offered = new Map([...membersOf(fallback), ...membersOf(entry)]);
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

function refuseDynamicImport(): never {
  throw new Error('import() is asynchronous, and the sandbox is not. Use an import statement.');
}
