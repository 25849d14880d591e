import { existsSync } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { messageOf } from '../../worker/text.ts';
import type { Client, Download } from '../api/client.ts';
import type { Search } from '../api/types.ts';
import { Refusal } from '../errors.ts';
import { bestName } from '../problems/leftovers.ts';

/** Unless `out` names the file, no other result is overwritten. */
async function pathFor({ id, problem }: Search, { name, bytes }: Download, out: string): Promise<string> {
  const extension = extname(name);
  const isFolder = /[/\\]$/.test(out) || (existsSync(out) && (await stat(out)).isDirectory());
  if (!isFolder) return extension === '.zip' && extname(out) !== '.zip' ? `${out}.zip` : out;
  const plain = join(out, bestName(problem) + extension);
  const isFree = !existsSync(plain) || (await readFile(plain)).equals(bytes);
  return isFree ? plain : join(out, `${bestName(problem)}-${id}${extension}`);
}

/** Writes the program of a search's best candidate, and says where. It goes by id, since the title may pass on. */
export async function saveBest(client: Client, search: Search, candidate: string, out = '.'): Promise<string> {
  const download = await client.program(candidate);
  try {
    const path = await pathFor(search, download, out);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, download.bytes);
    return path;
  } catch (error) {
    throw new Refusal(
      `The best program could not be written (${messageOf(error)}). It is safe: run "ramify best ${search.id} --out FILE".`,
    );
  }
}
