import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Job, Scorer } from '../../worker/job.ts';
import { median } from '../../worker/statistics.ts';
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
  microsecondsPerCall: number;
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
const CALLS = 200_000;
const JOBS_PER_ROUND = 12;

const run = promisify(execFile);

const compute = jobOf({
  program: `export ${WORK}`,
  evaluator: `export function evaluate({ work }) { ${TIMED} return milliseconds; }`,
});

const calls = jobOf({
  program: 'export const next = (n) => n + 1;',
  evaluator: `export function evaluate({ next }) { const started = Date.now(); for (let n = 0; n < ${CALLS}; ) n = next(n); return Date.now() - started; }`,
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

/** Jobs a second with two at a time, over the same with one at a time. */
function gainFromTwo(job: () => Promise<unknown>): Promise<number> {
  function round(lanes: number): Promise<number> {
    let left = JOBS_PER_ROUND;
    async function lane(): Promise<void> {
      while (left-- > 0) await job();
    }
    return millisecondsOf(() => Promise.all(Array.from({ length: lanes }, lane)));
  }
  return medianOf(5, async () => (await round(1)) / (await round(2)));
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
  const inNode = async (): Promise<number> =>
    Number((await run(process.execPath, ['-e', `${WORK} ${TIMED} console.log(String(milliseconds));`])).stdout);
  const runCompute = (): Promise<number> => scoreOf(scorer, compute);

  try {
    await runTrivial(trivialJobs / 10);
    const [early, counted] = [childUsage(), trivialJobs - variant];
    const milliseconds = await millisecondsOf(() => runTrivial(trivialJobs));
    const late = childUsage();
    return {
      sandboxOverNode: await medianOf(7, async () => (await runCompute()) / (await inNode())),
      twoThreadsOverOne: await gainFromTwo(runCompute),
      twoProcessesOverOne: await gainFromTwo(inNode),
      millisecondsPerTrivialJob: milliseconds / counted,
      millisecondsPerBundledJob: await medianOf(300, () =>
        millisecondsOf(() => scoreOf(scorer, bundledJob(variant++))),
      ),
      cpuMillisecondsPerTrivialJob: early && late && (late.cpuMilliseconds - early.cpuMilliseconds) / counted,
      megabytes: early && late && [early.megabytes, late.megabytes],
      microsecondsPerCall: (1000 * (await medianOf(3, () => scoreOf(scorer, calls)))) / CALLS,
    };
  } finally {
    await scorer.close();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.log(await benchSandbox(Number(process.argv[2] ?? 3_000)));
