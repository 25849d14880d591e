import { existsSync } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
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

/** Unless `out` names the file, nothing is overwritten but an earlier result of the same search. */
async function pathFor(
  client: Client,
  { id, problem }: Search,
  { name, bytes }: Download,
  out: string,
): Promise<string> {
  const extension = extname(name);
  const isFolder = /[/\\]$/.test(out) || (existsSync(out) && (await stat(out)).isDirectory());
  if (!isFolder) return extension === '.zip' && extname(out) !== '.zip' ? `${out}.zip` : out;
  const plain = join(out, bestName(problem) + extension);
  const held = existsSync(plain) ? await readFile(plain) : undefined;
  const isFree = !held || held.equals(bytes) || (await wasBest(client, id, held));
  return isFree ? plain : join(out, `${bestName(problem)}-${id}${extension}`);
}

/** Writes the program of a search's best candidate, and says where. It goes by id, since the title may pass on. */
export async function saveBest(client: Client, search: Search, candidate: string, out = '.'): Promise<string> {
  const download = await client.program(candidate);
  try {
    const path = await pathFor(client, search, download, out);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, download.bytes);
    return path;
  } catch (error) {
    throw new Refusal(
      `The best program could not be written (${messageOf(error)}). It is safe: run "ramify best ${search.id} --out FILE".`,
    );
  }
}
