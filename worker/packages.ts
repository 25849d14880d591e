/** The npm packages of a problem, which the command line bundles into one of its files. */
import { z } from 'zod';
import type { Files } from './job.ts';

export const PACKAGES_FILE = 'package-bundle.json';

/** By the specifier that imports each. */
export const Packages = z.record(
  z.string(),
  z.object({
    /** A CommonJS module that needs no other file. */
    code: z.string(),
    /** A seed imports it. The others are the evaluator's alone, and may hold the answer. */
    forProgram: z.boolean(),
  }),
);
export type Packages = z.infer<typeof Packages>;

export function packagesIn(files: Files): Packages {
  const content = files[PACKAGES_FILE] ?? '{}';
  return Packages.parse(JSON.parse(typeof content === 'string' ? content : new TextDecoder().decode(content)));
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
