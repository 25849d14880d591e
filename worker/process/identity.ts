import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Job } from '../job.ts';

/** A digest of plain data, in hexadecimal. */
export function keyOf(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

/** The reference is the seed, unless the problem has one of its own. */
export function isReference({ harness, program }: Job): boolean {
  return isDeepStrictEqual({ ...program.files }, { ...harness.reference.files });
}
