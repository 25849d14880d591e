/** What one Python evaluation costs beyond starting two bare interpreters with the same imports. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { findInterpreter } from '../../worker/process/interpreter.ts';
import { ProcessRuntime } from '../../worker/process/runtime.ts';
import { median } from '../../worker/statistics.ts';
import { jobOf } from '../support/scoring.ts';

const CALLS = 20_000;

const programOf = (source) => ({ entry: 'seed.py', files: { 'seed.py': source } });

function jobWith(imports, body) {
  return jobOf({
    evaluator: '',
    program: programOf(`${imports}\ndef one(): return 1`),
    reference: programOf(''),
    files: { 'evaluate.py': `${imports}\ndef evaluate(program, context): return ${body}` },
    limits: { memoryMb: 256 },
    harness: { runtime: 'process', evaluator: 'evaluate.py' },
  });
}

async function milliseconds(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Medians in milliseconds. The bare interpreters start side by side, as ours do, and the two take turns. */
export async function benchPython({ rounds = 30, python = process.env.RAMIFY_PYTHON } = {}) {
  const { executable } = await findInterpreter(python);
  const runtime = new ProcessRuntime({ python });

  async function evaluate(job, expected) {
    const execution = await runtime.execute(job);
    if (execution.returned !== expected) throw new Error(`The evaluation went wrong: ${JSON.stringify(execution)}`);
  }

  async function compare(imports) {
    const job = jobWith(imports, 'program.one()');
    // In sessions of their own, as sandboxes are, since Linux shares out a busy processor by session.
    const options = { env: { OPENBLAS_NUM_THREADS: '1' }, detached: true };
    const start = () => once(spawn(executable, ['-c', imports], options), 'close');
    const [bare, ours] = [[], []];
    await evaluate(job, 1);
    for (let round = 0; round < rounds; round++) {
      bare.push(await milliseconds(() => Promise.all([start(), start()])));
      ours.push(await milliseconds(() => evaluate(job, 1)));
    }
    return { bare: median(bare), evaluation: median(ours), overhead: median(ours.map((time, i) => time - bare[i])) };
  }

  try {
    const [plain, numpy] = [await compare('pass'), await compare('import numpy')];
    const chatty = jobWith('', `sum(program.one() for _ in range(${CALLS}))`);
    const microsecondsPerCall =
      ((await milliseconds(() => evaluate(chatty, CALLS))) - plain.evaluation) * (1000 / CALLS);
    return { plain, numpy, microsecondsPerCall };
  } finally {
    await runtime.close();
  }
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? '').href)
  console.log(
    JSON.stringify(await benchPython(), (_, value) => (typeof value === 'number' ? Math.round(value) : value), 2),
  );
