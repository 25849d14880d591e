import { existsSync } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { messageOf } from '../../worker/text.ts';
import type { Client, Download } from '../api/client.ts';
import type { Graph, Search } from '../api/types.ts';
import { Refusal } from '../errors.ts';
import { bestName } from '../problems/leftovers.ts';
import { candidateId } from '../store/values.ts';
import { unlessAbsent } from './connect.ts';
import type { Line } from './output.ts';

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

export interface Saved {
  file: string;
  /** A program that searches by the clock may never find this result again. */
  artifact?: string;
  lines: Line[];
}

/** Writes a search's best program, and its artifact beside it. It goes by id, since the best may change. */
export async function saveBest(client: Client, search: Search, candidate: string, out = '.'): Promise<Saved> {
  const [{ name, bytes }, result] = [await client.program(candidate), await unlessAbsent(client.artifact(candidate))];
  const download = { name: bestName(search.problem) + extname(name), bytes };
  try {
    const file = await saveDownload(search, download, out, (held) => wasBest(client, search.id, held));
    const lines = [`The best program is in ${file}`];
    if (!result) return { file, lines };
    const artifact = join(dirname(file), `${basename(file, extname(file))}-artifact.json`);
    await writeFile(artifact, result.bytes);
    return { file, artifact, lines: [...lines, `Its artifact is in ${artifact}`] };
  } catch (error) {
    throw new Refusal(
      `The best program could not be written (${messageOf(error)}). It is safe: run "ramify best ${search.id} --out FILE".`,
    );
  }
}
