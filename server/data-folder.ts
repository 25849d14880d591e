import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/**
 * A data folder that we make never shows in `git status`. One that was there may hold the user's own files, so there
 * only `secrets`, a pattern, is ignored.
 */
export function makeDataFolder(folder: string, secrets?: string): void {
  const ignore = join(folder, '.gitignore');
  const isOurs = mkdirSync(folder, { recursive: true }) !== undefined || basename(folder) === '.ramify';
  if (isOurs) writeFileSync(ignore, '*\n');
  else if (secrets && !existsSync(ignore)) writeFileSync(ignore, `${secrets}\n`);
}
