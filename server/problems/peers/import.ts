/** Turns an OpenEvolve or ShinkaEvolve folder into one of ours, by adding a problem.yaml to it. */
import { posix } from 'node:path';
import { stringify } from 'yaml';
import { markerFault } from '../../programs/blocks.ts';
import { type Folder, matching } from '../layout.ts';
import { Config } from './config.ts';
import { importOpenEvolve } from './openevolve.ts';
import { redacted } from './redact.ts';
import { importShinka } from './shinka.ts';

const EARLIER_BEST = /^best_program\.\w+$|(^|\/)best\/(best_program|main)\.\w+$/;

function nameFrom(given = ''): string {
  const plain = given.normalize('NFKD').replace(/\p{Mark}|\.(zip|tgz|tar(\.gz)?)$/giu, '');
  return /[a-z0-9](?:[\w.-]{0,62}[a-z0-9])?/i.exec(plain.replace(/[^\w.-]+/g, '-'))?.[0] ?? 'imported-problem';
}

/** Copies the best programs of earlier runs into `seeds/`, and drops what is left of their result folders. */
function keepEarlierBest(files: Map<string, string | Uint8Array>, seed: string, notes: string[]): void {
  const extension = posix.extname(seed);
  const known = new Set([files.get(seed)]);
  for (const path of matching(files, EARLIER_BEST).filter((path) => path !== seed && path.endsWith(extension))) {
    const code = files.get(path);
    if (path.includes('/')) files.delete(path);
    if (known.has(code)) continue;
    if (typeof code !== 'string' || markerFault(code)) {
      notes.push(`${path} is no further seed, as it is not text with balanced evolve markers.`);
      continue;
    }
    const target = `seeds/earlier-best${known.size > 1 ? `-${known.size}` : ''}${extension}`;
    known.add(code);
    files.set(target, code);
    notes.push(`${path}, the best program of an earlier run, is offered as the further seed ${target}.`);
  }
}

function recognised(folder: Folder, name: string | undefined, notes: string[]): Folder | undefined {
  for (const [tool, strategy, read] of [
    ['ShinkaEvolve', 'shinka', importShinka],
    ['OpenEvolve', 'alphaevolve', importOpenEvolve],
  ] as const) {
    const config = new Config();
    const imported = read(folder, config);
    if (!imported) continue;
    const { description, ...settings } = imported;
    const task = description?.trim();
    notes.push(`Read as a problem for ${tool}: ${settings.seed} is the seed, and ${settings.evaluator} the evaluator.`);
    if (!task) notes.push('No task text was found, so the model learns the task from the seed and its scores alone.');
    notes.push(...config.notes(), `Searches use the default strategy. The nearest to ${tool}'s own is "${strategy}".`);
    // These evaluators know no test split.
    const manifest = { name: nameFrom(name), description: task || 'Raise the score of this program.', heldOut: false };
    const files = new Map(folder).set('problem.yaml', stringify({ ...manifest, ...settings }, { lineWidth: 0 }));
    keepEarlierBest(files, settings.seed, notes);
    return files;
  }
  return undefined;
}

/** The folder in our format, or undefined where neither tool would run it. */
export function importFolder(folder: Folder, name: string | undefined, notes: string[]): Folder | undefined {
  const redactions: string[] = [];
  const files = recognised(redacted(folder, redactions), name, notes);
  notes.push(...redactions);
  return files;
}
