/** What the peers' formats share: the evaluator loads the program into its own process, and often hides its errors. */
import { posix } from 'node:path';
import { z } from 'zod';
import type { Execution, Job } from '../../job.ts';
import { RESULT_LIMITS } from '../../result.ts';
import { clip } from '../../text.ts';
import { MEGABYTE } from '../backend.ts';
import type { Launcher } from '../launcher.ts';
import { withInstallAdvice } from '../packages.ts';
import { runSession, type Outcome, type Session } from '../session.ts';

export const Values = z.record(z.string(), z.unknown());
export type Values = z.infer<typeof Values>;

/** Where the program is copied to. A traceback that names this folder passed through the program. */
const PROGRAM_FOLDER = 'ramify-program';

const FRAME = new RegExp(`File "[^"\\n]{0,300}/${PROGRAM_FOLDER}/([^"\\n]{1,300})", line (\\d+)`, 'g');

/**
 * As in both peers, the program does not have the seed's name. An evaluator that imports it by name would otherwise
 * find the seed, which lies beside the evaluator, and score that in its place.
 */
function aliasOf({ harness, program: { entry } }: Job): string {
  const stem = harness.format === 'shinka' ? 'main' : 'ramify_candidate';
  return posix.join(posix.dirname(entry), stem + posix.extname(entry));
}

export function runPeer<Request>(
  launcher: Launcher,
  job: Job,
  problem: string,
  { setup, requests }: Pick<Session<Request>, 'setup' | 'requests'>,
): Promise<Execution> {
  const { harness, program, seed } = job;
  const alias = aliasOf(job);
  const copied = Object.values(harness.files).reduce((total, content) => total + Buffer.byteLength(content), 0);
  return launcher.workspace.withFolder({ ...program.files, [alias]: program.files[program.entry] ?? '' }, (folder) =>
    runSession(launcher, {
      argv: launcher.python('peers'),
      mounts: { '/problem': problem, '/program': folder },
      limits: { ...harness.limits, memoryMb: harness.limits.memoryMb + Math.floor(copied / MEGABYTE) },
      setup: {
        ...setup,
        ...{ format: harness.format, evaluator: harness.evaluator, entry: program.entry, alias, seed },
        problem: launcher.locate('/problem', problem),
        program: launcher.locate('/program', folder),
        copyName: PROGRAM_FOLDER,
      },
      blame: 'program',
      requests,
    }),
  );
}

export function isValues(value: unknown): value is Values {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isNumeric(value: unknown): value is number | boolean {
  return typeof value === 'number' || typeof value === 'boolean';
}

export function numbersOf(values: Values, prefix = ''): Record<string, number> {
  const entries = Object.entries(values).filter(([, value]) => isNumeric(value));
  return Object.fromEntries(entries.map(([name, value]) => [prefix + name, Number(value)]));
}

export function textsOf(values: Values): Values {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => !isNumeric(value)));
}

export function linesOf(values: Values): string[] {
  return Object.entries(values)
    .filter(([, value]) => value !== null && value !== '')
    .map(([name, value]) => `${name}: ${clip(typeof value === 'string' ? value : JSON.stringify(value), 4_000)}`);
}

export function scored(score: number, metrics: Record<string, number>, feedback: string[]): Outcome {
  const kept = Object.fromEntries(Object.entries(metrics).slice(0, RESULT_LIMITS.metrics));
  return { returned: { score, metrics: kept, feedback: feedback.join('\n') || null } };
}

export function misreported(message: string): Outcome {
  return { failure: { status: 'error', blame: 'evaluator', message } };
}

/** The last error that passed through the program, from tracebacks in `text`, as `file:line: Kind: text`. */
export function raisedIn(text: string, job: Job): string | undefined {
  const frame = [...text.matchAll(FRAME)].at(-1);
  const summary = frame && /\n(\S.*)/.exec(text.slice(frame.index))?.[1];
  return summary && `${frame[1] === aliasOf(job) ? job.program.entry : frame[1]}:${frame[2]}: ${summary}`;
}

/** A program that the evaluator gave up on: an error if it is known to have `raised` one, and otherwise invalid. */
export function refused(reason: string, raised: string | undefined, feedback: string[] = []): Outcome {
  if (!raised) return { returned: { invalid: withInstallAdvice(reason), feedback: feedback.join('\n') || null } };
  const status = /^\S+ \S*MemoryError\b/.test(raised) ? 'out-of-memory' : 'error';
  return { failure: { status, blame: 'program', message: raised } };
}
