import { type Packages, packageRefusal } from '../packages.ts';

/** The packages of one side. They stay out of its bundle, so that no candidate pays for compiling them again. */
export class Library {
  readonly names: ReadonlySet<string>;
  /** Its value is a `Modules`. */
  readonly script: string;

  constructor(packages: Packages) {
    this.names = new Set(Object.keys(packages));
    const modules = Object.entries(packages).map(([name, { code }]) => {
      // A package may try for one of Node's modules and do without, so it is refused only once it throws.
      const refusal = JSON.stringify(packageRefusal(name, 'the module "\0"'));
      const require = `(name) => { throw new Error(${refusal}.replace('\\0', name)); }`;
      return `${JSON.stringify(name)}(module, exports, require = ${require}) { (function () {\n${code}\n}).call(exports); }`;
    });
    this.script = `({ __proto__: null, ${modules.join(',\n')} })`;
  }
}
