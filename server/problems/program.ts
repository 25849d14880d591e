import { ARTIFACT_FILE, type Program } from '../../worker/job.ts';
import { isProse } from '../../worker/prose.ts';
import { RESULT_LIMITS } from '../../worker/result.ts';
import { sum } from '../../worker/statistics.ts';
import { Refusal } from '../errors.ts';
import { type Changed, readChanges } from '../programs/changes.ts';
import { languageOf, sourcesOf, withFile } from '../programs/program.ts';
import { placeholdersOf } from '../programs/replies/placeholders.ts';
import type { ReadOptions } from '../programs/replies/read.ts';
import { normaliseText } from './decode.ts';
import { megabytes, PROBLEM_LIMITS, tooLarge } from './limits.ts';
import { isLitter } from './litter.ts';
import { bySafePath, inside, listed, wrapperOf } from './paths.ts';
import type { Problem } from './problem.ts';
import { editable } from './repository.ts';

const ENTRY_NAME = /^(index|main|__init__)\.\w+$/;

/** The file in which a program of several files starts. `label` says where the files lie. */
export function entryOf(paths: string[], label: string): string {
  // Texts have no entry of their own, and any will do for `program.text`.
  if (paths[0] && paths.every(isProse)) return paths.find((path) => ENTRY_NAME.test(path)) ?? paths[0];
  const sources = paths.filter((path) => languageOf(path) !== 'text' && !/\.h(pp)?$/.test(path));
  const named = sources.filter((path) => ENTRY_NAME.test(path));
  // A Python package may have both, and then main.py is where it starts.
  const rivals = named.includes('main.py') ? named.filter((path) => path !== '__init__.py') : named;
  const [entry, rival] = rivals.length > 0 ? rivals : sources.length > 0 ? sources : paths;
  if (entry !== undefined && rival === undefined) return entry;
  if (rivals.length > 1)
    throw new Refusal(`${label} has both ${entry} and ${rival}, so its entry is ambiguous. Keep one.`);
  throw new Refusal(`${label} has no entry file. Name it index.ts, index.js, main.py or main.cpp.`);
}

export function withinLimits(program: Program, label: string): Program {
  const { programBytes, programFiles } = PROBLEM_LIMITS;
  const sources = sourcesOf(program);
  if (sources.length > programFiles) throw tooLarge(label, `${programFiles} files`, 'Join some of them.');
  if (sum(sources.map(([, text]) => Buffer.byteLength(text))) > programBytes)
    throw tooLarge(label, megabytes(programBytes), 'Let the evaluator hand it large data.');
  if ((program.files[ARTIFACT_FILE]?.length ?? 0) > RESULT_LIMITS.artifact)
    throw tooLarge(ARTIFACT_FILE, `${RESULT_LIMITS.artifact} characters`, 'Keep less in it.');
  return program;
}

function wholeProgram({ seed, manifest }: Pick<Problem, 'seed' | 'manifest'>, given: Record<string, string>): Program {
  const wanted = Object.entries(given).filter(([path]) => !isLitter(path));
  const safe = bySafePath(wanted.map(([path, text]) => [path, normaliseText(text)]));
  const files = manifest.repository ? safe : inside(safe, wrapperOf([...safe.keys()]));
  const paths = [...files.keys()];
  const entry = files.has(seed.entry) ? seed.entry : (manifest.repository && paths[0]) || entryOf(paths, 'The program');
  return { entry, files: Object.fromEntries(files) };
}

/** A program that a user hands in. `code` takes the place of the seed's entry file; `files` are a whole program. */
export function readProgram(
  problem: Pick<Problem, 'seed' | 'manifest'>,
  { code, files }: { code?: string; files?: Record<string, string> },
): Program {
  const { seed } = problem;
  if (files === undefined && code !== undefined)
    return withinLimits(withFile(seed, seed.entry, normaliseText(code)), 'The program');
  if (files !== undefined && code === undefined) return withinLimits(wholeProgram(problem, files), 'The program');
  throw new Refusal('Give either "code", the text of the entry file, or "files", a whole program.');
}

/** Whether its programs are prose, such as prompts. */
export function isText({ seed, manifest }: Pick<Problem, 'seed' | 'manifest'>): boolean {
  return isProse(seed.entry) && !manifest.repository && !manifest.build;
}

/** What a model's reply may change. */
export function replyScope(problem: Pick<Problem, 'seed' | 'manifest'>): ReadOptions {
  const { enforceBlocks, repository } = problem.manifest;
  const placeholders = isText(problem) ? placeholdersOf(problem.seed) : undefined;
  return { enforceBlocks, isEditable: repository && editable(repository), placeholders };
}

/** The child that an agent's changes make. */
export function programAfter(
  problem: Pick<Problem, 'seed' | 'manifest'>,
  parent: Program,
  changes: Record<string, string | null>,
): Changed {
  const reading = readChanges(changes, parent, replyScope(problem));
  try {
    return 'program' in reading ? { ...reading, program: withinLimits(reading.program, 'The program') } : reading;
  } catch (error) {
    if (error instanceof Refusal) return { refused: reading.refused, unusable: error.message };
    throw error;
  }
}

export function refusalOf({ refused }: Changed): string | undefined {
  return refused.length > 0 ? `Refused, as these files may not change: ${listed(refused)}.` : undefined;
}
