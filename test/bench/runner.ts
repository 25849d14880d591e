/**
 * Measures the runner: what it adds to an evaluation in a large repository, and how often timed searches report a gain
 * that is not there, or miss one that is. The model is a scripted one.
 */
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { dirname, join } from 'node:path';
import { Command, Option } from 'commander';
import { isRealGain } from '../../server/problems/gain.ts';
import { gitIn } from '../../server/runner/git.ts';
import { projectAt, type RepositoryFlags } from '../../server/runner/project.ts';
import { Runner } from '../../server/runner/runner.ts';
import { median } from '../../worker/statistics.ts';
import { startModelServer } from '../support/model-server.ts';
import { scratchFolder, startService, usingModel } from '../support/service.ts';

const PARTS = ['overhead', 'none', 'tenth'];
const { only, searches } = new Command()
  .addOption(new Option('--only <parts...>').choices(PARTS).default(PARTS))
  .option('--searches <count>', 'For each kind of change', Number, 20)
  .parse()
  .opts<{ only: string[]; searches: number }>();

async function withRunner(
  files: Record<string, string>,
  flags: RepositoryFlags,
  use: (runner: Runner) => Promise<void>,
) {
  const root = await scratchFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  await gitIn(root)(['init']);
  const options = { sandbox: true, secrets: [], stop: new AbortController().signal, say() {} };
  const runner = await Runner.open((await projectAt(root, flags))!, options);
  await use(runner).finally(() => runner.close());
  rmSync(root, { recursive: true });
}

async function milliseconds(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function overhead(): Promise<void> {
  const others = Array.from({ length: 5000 }, (_, index) => [
    `lib/${index % 250}/${index}.txt`,
    `${index}\n`.repeat(200),
  ]);
  const commands = { test: 'cat n.txt', score: 'cat ./n.txt' };
  await withRunner({ ...Object.fromEntries(others), 'n.txt': '0' }, { edit: 'n.txt', ...commands }, async (runner) => {
    const added: number[] = [];
    for (let round = 1; round <= 60; round++) {
      const whole = await milliseconds(() => runner.scorer.score({ 'n.txt': String(round) }, 'train', 0));
      const cwd = runner.project.root;
      const bare = await milliseconds(() =>
        Object.values(commands).map((line) => execFileSync('sh', ['-c', line], { cwd })),
      );
      added.push(whole - bare);
    }
    const [usual, least] = [median(added), Math.min(...added)].map((value) => value.toFixed(0));
    console.log(`Added to an evaluation of two commands among 5,000 files: median ${usual} ms, least ${least} ms.`);
  });
}

/** Each reply sets the steps of a loop, and a variable that nothing reads, so that it is no duplicate. */
async function timedSearches(share: number, candidates: number): Promise<void> {
  const STEPS = 800_000;
  const loop = (steps: number, mark: number): string =>
    `BEGIN { mark = ${mark}; for (i = 0; i < ${steps}; i++) sum += i; print "done" }\n`;
  const model = await startModelServer(
    ({ index }) => `Change it.\n\n\`\`\`awk\n${loop(STEPS * share, 1001 + index)}\`\`\``,
  );
  const { client, search, close } = await startService(usingModel(model));
  await withRunner({ 'loop.awk': loop(STEPS, 1000) }, { edit: 'loop.awk', time: 'awk -f loop.awk' }, async (runner) => {
    const preflight = await runner.preflight();
    const problem = await client.problem((await client.submit(runner.upload(preflight))).name);
    const stop = new AbortController();
    const served = runner.serve(client, problem, stop.signal);
    let gains = 0;
    for (let count = 1; count <= searches; count++) {
      const { id, best } = await search({ problem: problem.name, strategy: 'best-of-n', budget: { candidates } });
      gains += Number(isRealGain(await client.candidate(`${id}-0`), best, problem.manifest));
      console.error(`${gains} of ${count}: best ${best.score.toFixed(3)}, load ${loadavg()[0]!.toFixed(1)}`);
    }
    const run = preflight.commands[0]!.milliseconds.toFixed(0);
    console.log(
      `With ${share} of the work (${run} ms), ${gains} of ${searches} searches of ${candidates} report a gain.`,
    );
    stop.abort();
    await served;
  });
  await Promise.all([close(), model.close()]);
}

if (only.includes('overhead')) await overhead();
if (only.includes('none')) await timedSearches(1, 3);
if (only.includes('tenth')) await timedSearches(0.9, 1);
