import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Files } from '../../worker/job.ts';
import { PACKAGES_FILE } from '../../worker/packages.ts';
import type { Client } from '../api/client.ts';
import type { Budget, ModelSummary, Page, ProblemDetail, ProblemSummary } from '../api/types.ts';
import { Refusal } from '../errors.ts';
import { ARCHIVE_NAME, zip } from '../problems/archive.ts';
import { readFolder } from '../problems/folder.ts';
import { TABLE_NAME } from '../problems/formula.ts';
import type { Manifest } from '../problems/manifest.ts';
import { wrapperOf } from '../problems/paths.ts';
import type { Problem } from '../problems/problem.ts';
import { readProblem } from '../problems/read.ts';
import { HARD_LIMITS } from '../search/request.ts';
import { suggest } from '../validate.ts';
import { unlessAbsent } from './connect.ts';
import { remarks, say } from './output.ts';
import { tableProblem } from './table.ts';

/** The budget where neither the command nor the problem gives one. */
const USUAL_CANDIDATES = { withAgent: 20, withModel: 100, modelFree: 2000 };

/** Undefined where the files have a fault, which the server will name. */
function problemIn(files: Files, name: string): Problem | undefined {
  try {
    return readProblem(files, { name });
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export function sayWhatCheckingAsks({ ask, stages, heldOut }: Manifest): void {
  if (!ask) return;
  const most = ask.calls * (1 + stages.length + Number(heldOut));
  say(`Scoring the seed asks a model up to ${most} questions. Answers are stored, and paid for only once.`);
}

async function withPackages(folder: string, files: Files, problem: Problem): Promise<Files> {
  // Loading the bundler would slow every other command.
  const { bundlePackages } = await import('../problems/bundle-packages.ts');
  const wrapper = wrapperOf(Object.keys(files));
  const packages = await bundlePackages(join(resolve(folder), wrapper), problem);
  return Object.keys(packages).length > 0 ? { ...files, [wrapper + PACKAGES_FILE]: JSON.stringify(packages) } : files;
}

export interface Packed {
  archive: Uint8Array;
  name: string;
}

/** The folder, archive or table at this path, ready to send; undefined where the argument is a problem's name. */
export async function packed(argument: string, target?: string): Promise<Packed | undefined> {
  if (target !== undefined || (TABLE_NAME.test(argument) && existsSync(argument))) {
    const { files, name } = await tableProblem(argument, target);
    return { archive: zip(files), name };
  }
  if (
    argument === '.' &&
    existsSync('.git') &&
    !readdirSync('.').some((name) => /^(problem|initial|evaluat)/.test(name))
  ) {
    throw new Refusal(
      'Say what to improve in this repository, as in:\n' +
        "  ramify run --edit 'src/**/*.js' --test 'npm test' --time 'node bench.js'",
    );
  }
  if (existsSync(argument)) {
    const [files, name] = [await readFolder(argument), basename(resolve(argument)).replace(ARCHIVE_NAME, '')];
    const problem = problemIn(files, name);
    if (problem) sayWhatCheckingAsks(problem.manifest);
    const mayImport = problem?.harness.runtime === 'isolate' && statSync(argument).isDirectory();
    return { archive: zip(mayImport ? await withPackages(argument, files, problem) : files), name };
  }
  if (ARCHIVE_NAME.test(argument)) throw new Refusal(`There is no file ${argument}. Check the path.`);
  if (/[/\\]/.test(argument))
    throw new Refusal(`There is no folder ${argument}. "ramify init ${argument}" makes a problem there.`);
  return undefined;
}

async function named(client: Client, name: string): Promise<ProblemDetail> {
  const problem = await unlessAbsent(client.problem(name));
  if (problem) return problem;
  const known = readdirSync('.').filter((folder) => existsSync(`${folder}/problem.yaml`));
  for await (const other of client.all<ProblemSummary>('/problems')) known.push(other.name);
  throw new Refusal(`There is no folder or problem "${name}". ${suggest(name, [...new Set(known)])}`);
}

/** Submits what the argument has been packed to, or else finds a problem by its name. */
export async function problemAt(client: Client, argument: string, folder?: Packed): Promise<ProblemDetail> {
  if (!folder) {
    const problem = await named(client, argument);
    // Whoever runs it may not be the one who saw these when it was submitted.
    for (const { level, message } of problem.check?.findings ?? []) if (level === 'warning') say(`warning: ${message}`);
    return problem;
  }
  say(`Checking ${argument}`);
  const submitted = await client.submit(folder.archive, folder.name);
  remarks(submitted).forEach((remark) => say(remark));
  return client.problem(submitted.name, submitted.version);
}

interface Plan {
  budget: Budget;
  strategies: string[];
  models: string[] | undefined;
}

async function writerOf(client: Client, { strategies, models }: Plan): Promise<keyof typeof USUAL_CANDIDATES> {
  if (strategies.every((strategy) => strategy === 'model-free')) return 'modelFree';
  const { items } = await client.json<Page<ModelSummary>>('GET', '/models');
  const used = items.filter((model) => models?.includes(model.name) ?? model.default);
  if (used.some(({ agent }) => agent)) return 'withAgent';
  return (models ?? used).length > 0 ? 'withModel' : 'modelFree';
}

/** The budget as given, with a limit on candidates where it has no hard limit at all. */
export async function bounded(client: Client, problem: ProblemDetail, plan: Plan): Promise<Budget> {
  const { budget } = plan;
  if (HARD_LIMITS.some((limit) => budget[limit] !== undefined)) return budget;
  const usual = USUAL_CANDIDATES[await writerOf(client, plan)];
  const candidates = problem.manifest.search.candidates ?? usual;
  say(`No budget was given, so it is ${candidates} candidates.`);
  return { ...budget, candidates };
}
