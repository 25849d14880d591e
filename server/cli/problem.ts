import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Client } from '../api/client.ts';
import type { Budget, ProblemDetail } from '../api/types.ts';
import { Refusal } from '../errors.ts';
import { zip } from '../problems/archive.ts';
import { readFolder } from '../problems/folder.ts';
import { HARD_LIMITS } from '../search/request.ts';
import { remarks, say } from './output.ts';

/** The budget where neither the command nor the problem gives one. */
const USUAL_CANDIDATES = { withModel: 100, modelFree: 2000 };

/** The folder or archive at this path, ready to send; undefined where the argument is a problem's name. */
export async function packed(argument: string): Promise<{ archive: Uint8Array; name: string } | undefined> {
  if (existsSync(argument)) {
    return {
      archive: zip(await readFolder(argument)),
      name: basename(resolve(argument)).replace(/\.(zip|tar|tar\.gz|tgz)$/i, ''),
    };
  }
  if (/[/\\]/.test(argument))
    throw new Refusal(`There is no folder ${argument}. "ramify init ${argument}" makes a problem there.`);
  return undefined;
}

/** Submits a folder, or finds a problem by its name. */
export async function problemAt(client: Client, argument: string): Promise<ProblemDetail> {
  const folder = await packed(argument);
  if (!folder) return client.problem(argument);
  say(`Checking ${argument}`);
  const submitted = await client.submit(folder.archive, folder.name);
  remarks(submitted).forEach((remark) => say(remark));
  return client.problem(submitted.name, submitted.version);
}

/** The budget as given, with a limit on candidates where it has no hard limit at all. */
export function bounded(budget: Budget, problem: ProblemDetail, usesModel: boolean): Budget {
  if (HARD_LIMITS.some((limit) => budget[limit] !== undefined)) return budget;
  const candidates = problem.manifest.search.candidates ?? USUAL_CANDIDATES[usesModel ? 'withModel' : 'modelFree'];
  say(`No budget was given, so it is ${candidates} candidates.`);
  return { ...budget, candidates };
}

/** Whether a search with these flags would pay for calls. */
export async function wouldUseModel(
  client: Client,
  { strategy, models }: { strategy?: string; models?: string[] },
): Promise<boolean> {
  if (strategy === 'model-free') return false;
  if (models) return models.length > 0;
  const { items } = await client.json<{ items: { default: boolean }[] }>('GET', '/models');
  return items.some((model) => model.default);
}
