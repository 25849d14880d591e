import { Refusal } from '../errors.ts';

const MEGABYTE = 2 ** 20;

/** Set well above real use. They make an accident or an attack a quick refusal. */
export const PROBLEM_LIMITS = {
  /** All the files of a problem, unpacked. */
  bytes: 128 * MEGABYTE,
  files: 5000,
  /** All that an archive holds, counting what is skipped, such as `.git`. */
  archiveBytes: 512 * MEGABYTE,
  archiveEntries: 100_000,
  pathLength: 240,
  /** The sources of one program. */
  programBytes: 2 * MEGABYTE,
  programFiles: 200,
  yamlBytes: MEGABYTE,
  yamlDepth: 32,
  yamlValues: 20_000,
  yamlAliases: 100,
} as const;

export function megabytes(bytes: number): string {
  return `${bytes / MEGABYTE} MB`;
}

export function tooLarge(what: string, limit: string, fix: string): Refusal {
  return new Refusal(`${what} is past the limit of ${limit}. ${fix}`, 413);
}

/** Counts a problem's files before they are read, and refuses the first that is too much. */
export class Allowance {
  #files = 0;
  #bytes = 0;

  spend(path: string, bytes: number): void {
    const refuse = (limit: string): Refusal =>
      tooLarge(`At ${path}, the problem`, limit, 'Leave out what the evaluator does not need.');
    if (++this.#files > PROBLEM_LIMITS.files) throw refuse(`${PROBLEM_LIMITS.files} files`);
    if ((this.#bytes += bytes) > PROBLEM_LIMITS.bytes) throw refuse(megabytes(PROBLEM_LIMITS.bytes));
  }
}
