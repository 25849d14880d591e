import { existsSync } from 'node:fs';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import type { Client } from '../api/client.ts';

/** Writes a search's best program, and says where. Unless `out` names the file, no earlier result is overwritten. */
export async function saveBest(client: Client, search: string, out = '.'): Promise<string> {
  const { name, bytes } = await client.best(search);
  const isFolder = /[/\\]$/.test(out) || (existsSync(out) && (await stat(out)).isDirectory());
  let path = isFolder ? join(out, name) : out;
  if (isFolder && existsSync(path)) path = path.replace(/(\.\w+)?$/, `-${search}${extname(name)}`);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, bytes);
  return path;
}
