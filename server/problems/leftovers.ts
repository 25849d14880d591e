/** What working in a problem's folder leaves there. Were it stored, each run would make a new version. */
import { posix } from 'node:path';
import type { Program } from '../../worker/job.ts';
import { markersOf } from '../programs/blocks.ts';
import { languageOf } from '../programs/program.ts';
import { type Folder, stemOf } from './layout.ts';
import type { Manifest } from './manifest.ts';

/** Files that are found by their place, and so need no mention. */
const KNOWN_PLACE = /^(?:(?:data|seeds?|references?|prompts)\/|(?:seed|reference|evaluate|problem)\.\w+$)/;

const MOST = 500;

const LOG = /^(nohup\.out|[^/]+\.log)$/;

/** The name under which a problem's best program is downloaded, without its extension. */
export function bestName(problem: string): string {
  return `${problem}-best`;
}

function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** By its name, as a path without the extension, or as a Python module. */
function mentionOf(path: string): RegExp {
  const [name, stem] = [posix.basename(path), stemOf(path)].map(literally);
  return new RegExp(String.raw`(?<![\w-])${name}\b|/${stem}['".]|^[ \t]*(?:import|from)\b.*\b${stem}\b`, 'm');
}

/** Results, logs and copies of the seed that no other file refers to. */
export function leftoversIn(folder: Folder, manifest: Manifest, seed: Program): string[] {
  const result = new RegExp(String.raw`^${literally(bestName(manifest.name))}(?:-\w+){0,2}\.\w+$`);
  const named = [manifest.seed, manifest.evaluator].flatMap((path) => (path ? posix.join(path, './') : []));
  const looksLeft = ([path, content]: [string, string | Uint8Array]): boolean => {
    if (KNOWN_PLACE.test(path) || named.some((place) => `${path}/`.startsWith(place))) return false;
    if (LOG.test(path) || result.test(posix.basename(path))) return true;
    return languageOf(path) === languageOf(seed.entry) && typeof content === 'string' && markersOf(content).length > 0;
  };
  const left = new Set([...folder].filter(looksLeft).map(([path]) => path));
  // So many are no leftovers, and looking for their mentions would be slow.
  if (left.size > MOST) return [];
  // The list grows as it is walked: a file that is referred to may refer to others.
  const readers = [...folder.keys()].filter((path) => !left.has(path) && !path.startsWith('data/'));
  for (const reader of readers) {
    const text = folder.get(reader);
    if (typeof text !== 'string' || (languageOf(reader) === 'text' && !reader.startsWith('problem.'))) continue;
    for (const path of [...left].filter((each) => mentionOf(each).test(text))) {
      left.delete(path);
      readers.push(path);
    }
  }
  return [...left];
}
