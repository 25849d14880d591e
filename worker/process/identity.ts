import { createHash } from 'node:crypto';
import type { Job } from '../job.ts';

/** A digest of plain data, in hexadecimal. */
export function keyOf(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

/** Whether the program came with the problem. The reference is the seed, unless the problem has one of its own. */
export function isSeed({ harness: { files, reference }, program }: Job): boolean {
  const all = (original: (path: string) => unknown): boolean =>
    Object.entries(program.files).every(([path, text]) => original(path) === text);
  return all((path) => reference.files[path]) || all((path) => files[`seed/${path}`] ?? files[path]);
}
