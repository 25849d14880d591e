import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { ADDON_PACKAGE } from '../../scripts/addon.js';
import type { Job, Scorer } from '../../worker/job.ts';
import { median, sum } from '../../worker/statistics.ts';
import { jobOf, startScorer } from '../support/scoring.ts';
import { cpuMilliseconds } from './footprint.ts';

export interface SandboxFigures {
  /** The time of a compute-bound program in the sandbox, over its time in plain Node. */
  sandboxOverNode: number;
  /** Compute-bound jobs a second on two threads, over the same on one. */
  twoThreadsOverOne: number;
  /** The same for processes of plain Node, which shows what the machine allows. */
  twoProcessesOverOne: number;
  /** One at a time, from the call of `score` to its result. */
  millisecondsPerTrivialJob: number;
  /** The same where the entry imports the code from a second file, so that the bundler is needed. */
  millisecondsPerBundledJob: number;
  /** In the child process. Null where there is no /proc. */
  cpuMillisecondsPerTrivialJob: number | null;
  /** The child's resident memory after a tenth of the trivial jobs, and after all. */
  megabytes: [number, number] | null;
  /** One call of the program from its evaluator. */
  microsecondsPerCall: number;
  /** The same, over one `applySync` from an isolate to another with nothing round it. */
  callOverBare: number;
}

/** Integer and float arithmetic, typed arrays, and short-lived objects. */
const WORK = `function work() {
  const sieve = new Uint8Array(2e6);
  let total = 0;
  for (let round = 0; round < 12; round++) {
    sieve.fill(0);
    for (let n = 2; n < sieve.length; n++) {
      if (sieve[n]) continue;
      for (let multiple = 2 * n; multiple < sieve.length; multiple += n) sieve[multiple] = 1;
      total += [n, round].map((value) => ({ root: Math.sqrt(value) })).reduce((sum, { root }) => sum + root, 0);
    }
  }
  return total;
}`;

const TIMED = 'const started = Date.now(); work(); const milliseconds = Date.now() - started;';
const CALLS = 100_000;
const CALLING = `const started = Date.now(); for (let n = 0; n < ${CALLS}; ) n = next(n); return Date.now() - started;`;
const JOBS_PER_LANE = 3;

const BARE_CALLS = `
  const { Isolate } = require('${ADDON_PACKAGE}');
  const [caller, callee] = [new Isolate(), new Isolate()].map((isolate) => isolate.createContextSync());
  const next = callee.evalSync('(n) => n + 1', { reference: true });
  console.log(String(caller.evalClosureSync('const next = (n) => $0.applySync(undefined, [n]); ${CALLING}', [next])));`;

const run = promisify(execFile);

const compute = jobOf({
  program: `export ${WORK}`,
  evaluator: `export function evaluate({ work }) { ${TIMED} return milliseconds; }`,
});

const calls = jobOf({
  program: 'export const next = (n) => n + 1;',
  evaluator: `export function evaluate({ next }) { ${CALLING} }`,
});

const trivial = jobOf({ program: '', evaluator: 'export const evaluate = (program) => program.f0(1);' });

/** 60 lines, and never the same twice, as in a search. */
function trivialJob(variant: number): Job {
  const lines = Array.from(
    { length: 20 },
    (_, n) => `export function f${n}(x: number): number {\n  return x * ${variant + n};\n}`,
  );
  return { ...trivial, program: { entry: 'seed.ts', files: { 'seed.ts': lines.join('\n') } } };
}

function bundledJob(variant: number): Job {
  const { files } = trivialJob(variant).program;
  return { ...trivial, program: { entry: 'index.ts', files: { ...files, 'index.ts': "export * from './seed.ts';" } } };
}

async function scoreOf(scorer: Scorer, job: Job): Promise<number> {
  const { score, error } = await scorer.score(job);
  if (score === null) throw new Error(`A benchmark job failed: ${error}`);
  return score;
}

async function printedBy(script: string, ...flags: string[]): Promise<number> {
  return Number((await run(process.execPath, [...flags, '-e', script], { cwd: import.meta.dirname })).stdout);
}

async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function medianOf(times: number, measure: () => Promise<number>): Promise<number> {
  const values: number[] = [];
  while (values.length < times) values.push(await measure());
  return median(values);
}

/** The median of each measure. They take turns, so that a slow spell of the machine falls on them all. */
async function inTurns<Name extends string>(
  times: number,
  measures: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const series = (Object.keys(measures) as Name[]).map((name) => ({ name, values: [] as number[] }));
  for (let turn = 0; turn < times; turn++) for (const { name, values } of series) values.push(await measures[name]());
  return Object.fromEntries(series.map(({ name, values }) => [name, median(values)])) as Record<Name, number>;
}

/** Jobs a second with two at a time, over the same with one at a time. */
async function gainFromTwo(job: () => Promise<unknown>): Promise<number> {
  async function lane(): Promise<number> {
    const started = performance.now();
    for (let done = 0; done < JOBS_PER_LANE; done++) await job();
    return JOBS_PER_LANE / (performance.now() - started);
  }
  const alone = await lane();
  return sum(await Promise.all([lane(), lane()])) / alone;
}

/** Of the sandbox process that was started last. */
function childUsage(): { cpuMilliseconds: number; megabytes: number } | null {
  if (process.platform !== 'linux') return null;
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').trim().split(' ');
  const pid = children.findLast((id) => readFileSync(`/proc/${id}/cmdline`, 'utf8').includes('isolate/child'));
  const kilobytes = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1];
  return { cpuMilliseconds: cpuMilliseconds([Number(pid)]), megabytes: Number(kilobytes) / 1024 };
}

export async function benchSandbox(trivialJobs = 3_000): Promise<SandboxFigures> {
  const scorer = startScorer(2);
  let variant = 0;
  const runTrivial = async (until: number): Promise<void> => {
    while (variant < until) await scoreOf(scorer, trivialJob(variant++));
  };
  const inNode = (): Promise<number> => printedBy(`${WORK} ${TIMED} console.log(String(milliseconds));`);
  const runCompute = (): Promise<number> => scoreOf(scorer, compute);

  try {
    await runTrivial(trivialJobs / 10);
    const [early, counted] = [childUsage(), trivialJobs - variant];
    const milliseconds = await millisecondsOf(() => runTrivial(trivialJobs));
    const late = childUsage();
    const gains = await inTurns(9, { threads: () => gainFromTwo(runCompute), processes: () => gainFromTwo(inNode) });
    const calling = await inTurns(9, {
      ours: () => scoreOf(scorer, calls),
      bare: () => printedBy(BARE_CALLS, '--no-node-snapshot'),
    });
    return {
      sandboxOverNode: await medianOf(7, async () => (await runCompute()) / (await inNode())),
      twoThreadsOverOne: gains.threads,
      twoProcessesOverOne: gains.processes,
      millisecondsPerTrivialJob: milliseconds / counted,
      millisecondsPerBundledJob: await medianOf(300, () =>
        millisecondsOf(() => scoreOf(scorer, bundledJob(variant++))),
      ),
      cpuMillisecondsPerTrivialJob: early && late && (late.cpuMilliseconds - early.cpuMilliseconds) / counted,
      megabytes: early && late && [early.megabytes, late.megabytes],
      microsecondsPerCall: (1000 * calling.ours) / CALLS,
      callOverBare: calling.ours / calling.bare,
    };
  } finally {
    await scorer.close();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.log(await benchSandbox(Number(process.argv[2] ?? 3_000)));
