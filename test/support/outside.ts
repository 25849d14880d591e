import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The full path of a program on PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** For `describe.skipIf`: tests skip by name where an outside program is absent, except in CI, where they fail. */
export function lacks(name, found) {
  if (found) return false;
  if (process.env.CI === 'true') throw new Error(`${name} is needed in CI, and was not found.`);
  console.warn(`Skipping the tests that need ${name}: it was not found.`);
  return true;
}

/** The folder of other people's published constructions and instances, which is no part of this project. */
export const records =
  process.env.RAMIFY_RECORDS ?? fileURLToPath(new URL('../../../shared/data/records', import.meta.url));

export function lacksRecords() {
  if (existsSync(records)) return false;
  console.warn('Skipping the tests that need published data: set RAMIFY_RECORDS to its folder.');
  return true;
}
