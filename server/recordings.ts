import { createReadStream, readdirSync } from 'node:fs';
import { assetUrl } from '../worker/launch.ts';
import type { ProblemRegistry } from './problems/registry.ts';
import { restoreBackup } from './store/restore.ts';
import type { Store } from './store/store.ts';

const FOLDER = assetUrl('recordings/');

/** Adds the searches that a real model drove, for a user with no key to browse. Each is a backup, and is labelled as a recording. */
export async function addRecordings({ journal, database }: Store, problems: ProblemRegistry): Promise<string[]> {
  const ids: string[] = [];
  for (const file of readdirSync(FOLDER)) {
    const restored = await journal.inTurn(() => restoreBackup(database.sql, createReadStream(new URL(file, FOLDER))));
    ids.push(...restored.searches);
  }
  // A recording's version of its problem takes the place of an unused one, which may be newer.
  await problems.installBuiltins();
  return ids;
}
