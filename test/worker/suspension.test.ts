/** A laptop's sleep, as SIGSTOP of a scoring process and of all that it has started. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ProcessTree, signal } from '../../worker/process/tree.ts';
import { LocalScorer } from '../../worker/scorer.ts';
import { jobOf } from '../support/scoring.ts';
import { lacksSandbox, python, pythonJob } from './process.support.ts';

const LIMIT_SECONDS = 3;

const from = (path) => JSON.stringify(new URL(`../../worker/${path}`, import.meta.url));
const SERVER = `
  import { IsolateRuntime } from ${from('isolate/runtime.ts')};
  import { ProcessRuntime } from ${from('process/runtime.ts')};
  import { LocalScorer } from ${from('scorer.ts')};
  const [job, python] = JSON.parse(process.argv[1]);
  const runtime = job.harness.runtime === 'isolate' ? new IsolateRuntime(1) : new ProcessRuntime({ python });
  await runtime.ready();
  const scorer = new LocalScorer({ [job.harness.runtime]: runtime }, 1);
  console.log('started');
  console.log(JSON.stringify(await scorer.score(job)));
  await scorer.close();`;

async function scoreAcrossSleep(job) {
  const flags = ['--import', '@oxc-node/core/register', '--input-type=module'];
  const server = spawn(process.execPath, [...flags, '-e', SERVER, JSON.stringify([job, python])]);
  const exited = once(server, 'exit');
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  await lines.next();
  await sleep(400);
  const members = new ProcessTree(server.pid, new Set()).members();
  for (const pid of members) signal(pid, 'SIGSTOP');
  await sleep(1000 * LIMIT_SECONDS + 200);
  for (const pid of members) signal(pid, 'SIGCONT');
  const { value } = await lines.next();
  await exited;
  return JSON.parse(value);
}

describe
  .skipIf(process.platform !== 'linux')
  .concurrent('a sleep past the time limit costs a good program nothing', () => {
    const limits = { seconds: LIMIT_SECONDS };
    const noSandbox = lacksSandbox();

    test('in an isolate', async () => {
      const job = jobOf({
        program: 'export function f() { for (const end = Date.now() + 800; Date.now() < end; ); return 7; }',
        evaluator: 'export const evaluate = (program) => program.f();',
        limits,
      });
      expect(await scoreAcrossSleep(job)).toMatchObject({ status: 'scored', score: 7 });
    });

    test.skipIf(noSandbox)('in a process', async () => {
      const program = 'import time\ndef answer():\n    for _ in range(16): time.sleep(0.05)\n    return 7';
      expect(await scoreAcrossSleep(pythonJob({ program, limits }))).toMatchObject({ status: 'scored', score: 7 });
    });

    test.skipIf(noSandbox)('in a build', async () => {
      const job = pythonJob({
        program: { entry: 'seed.sh', files: { 'seed.sh': 'echo 7' } },
        evaluator: 'def evaluate(program, context): return int(program.run().output)',
        harness: { build: { command: 'sleep 0.6; sleep 0.2', run: 'sh seed.sh', ...limits } },
      });
      expect(await scoreAcrossSleep(job)).toMatchObject({ status: 'scored', score: 7 });
    });
  });

describe('where the clock leaps during a job', () => {
  afterEach(() => vi.useRealTimers());

  /** The machine sleeps during the first `sleeps` runs. `ending(run)` is how each ends. */
  function score(sleeps, ending) {
    vi.useFakeTimers({ toFake: ['Date'] });
    let runs = 0;
    async function execute() {
      if (++runs <= sleeps) vi.setSystemTime(Date.now() + 45_000);
      return { ...ending(runs), logs: '', trace: [] };
    }
    return new LocalScorer({ isolate: { execute } }, 1).score(jobOf({ evaluator: '', program: '' }));
  }
  const timeout = () => ({ failure: { status: 'timeout', blame: 'program', message: 'Too slow.' } });

  test.each([0, 1, 3])('the score is that of the first run without a sleep, after %i with one', async (sleeps) => {
    expect((await score(sleeps, (run) => ({ returned: run }))).score).toBe(sleeps + 1);
  });

  test('a program that is too slow when awake is still a timeout', async () => {
    expect((await score(1, timeout)).status).toBe('timeout');
  });

  test('a machine that never stays awake is at fault, not the program', async () => {
    await expect(score(Infinity, timeout)).rejects.toThrow('suspended during each of 5 runs');
  });
});
