/** The npm packages of a problem, which the command line bundles into one of its files. */
import type { Files } from './job.ts';

export const PACKAGES_FILE = 'package-bundle.json';

interface Package {
  /** A CommonJS module that needs no other file. */
  code: string;
  /** A seed imports it. The others are the evaluator's alone, and may hold the answer. */
  forProgram: boolean;
}

/** By the specifier that imports each. */
export type Packages = Record<string, Package>;

/** The file was validated as the problem was read. To load zod here would double the time that a thread takes to start. */
export function packagesIn(files: Files): Packages {
  const content = files[PACKAGES_FILE] ?? '{}';
  return JSON.parse(typeof content === 'string' ? content : new TextDecoder().decode(content)) as Packages;
}

export function programPackages(packages: Packages): Packages {
  return Object.fromEntries(Object.entries(packages).filter(([, { forProgram }]) => forProgram));
}

/** What a package that cannot run in an isolate is refused with. */
export function packageRefusal(specifier: string, need: string): string {
  return (
    `The package "${specifier}" needs ${need}, which the sandbox does not have. Use one in pure JavaScript or ` +
    'WebAssembly, or search your code as a repository, with "ramify run --edit".'
  );
}
