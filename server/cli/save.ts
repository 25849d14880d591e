import { existsSync } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { messageOf } from '../../worker/text.ts';
import type { Client, Download } from '../api/client.ts';
import type { Graph, Search } from '../api/types.ts';
import { Refusal } from '../errors.ts';
import { bestName } from '../problems/leftovers.ts';
import { candidateId } from '../store/values.ts';

/** Says whether these bytes are the program of any champion of the search, as after a resume. */
async function wasBest(client: Client, search: string, bytes: Buffer): Promise<boolean> {
  const { champions } = await client.json<Graph>('GET', `/searches/${search}/graph`);
  for (const number of champions.toReversed())
    if (bytes.equals((await client.program(candidateId(search, number))).bytes)) return true;
  return false;
}

/** Unless `out` names the file, nothing is overwritten but what `isStale` owns to. */
export async function saveDownload(
  { id }: Search,
  { name, bytes }: Download,
  out: string,
  isStale: (held: Buffer) => Promise<boolean> | boolean = () => false,
): Promise<string> {
  const extension = extname(name);
  const isFolder = /[/\\]$/.test(out) || (existsSync(out) && (await stat(out)).isDirectory());
  let path = extension === '.zip' && extname(out) !== '.zip' ? `${out}.zip` : out;
  if (isFolder) {
    const plain = join(out, name);
    const held = existsSync(plain) ? await readFile(plain) : undefined;
    const isFree = !held || held.equals(bytes) || (await isStale(held));
    path = isFree ? plain : join(out, `${basename(name, extension)}-${id}${extension}`);
  }
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, bytes);
  return path;
}

/** Writes the program of a search's best candidate, and says where. It goes by id, since the best may change. */
export async function saveBest(client: Client, search: Search, candidate: string, out = '.'): Promise<string> {
  const { name, bytes } = await client.program(candidate);
  const download = { name: bestName(search.problem) + extname(name), bytes };
  return saveDownload(search, download, out, (held) => wasBest(client, search.id, held)).catch((error: unknown) => {
    throw new Refusal(
      `The best program could not be written (${messageOf(error)}). It is safe: run "ramify best ${search.id} --out FILE".`,
    );
  });
}
