/**
 * What a real model's replies come to, through `ramify run`. It needs a model, so no test or CI job runs it.
 *
 *   real-model.ts RAMIFY_YAML [CALLS_FOR_EACH_PROBLEM] [FILE_FOR_PROMPTS_AND_REPLIES]
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder, startService } from '../support/service.ts';

const CLI = join(import.meta.dirname, '../../server/cli/ramify.ts');

/** Short enough for the smallest of models. */
const PROBLEMS = {
  'closest-to-pi': {
    description: 'Return [p, q], two positive integers with q below 1000, so that p / q is close to pi.',
    seed: 'export function fraction() {\n  return [3, 1];\n}\n',
    evaluator: `export function evaluate(program) {
      const answer = program.fraction();
      const [p, q] = Array.isArray(answer) ? answer : [];
      if (![p, q].every(Number.isInteger) || q < 1 || q > 999) return { invalid: 'need two integers, with 0 < q < 1000' };
      return Math.abs(p / q - Math.PI);
    }`,
  },
  'count-primes': {
    description:
      'Estimate how many primes there are below n, for n from 10 to 2000. The score is the mean relative error.',
    seed: 'export function estimate(n) {\n  return n / 2;\n}\n',
    evaluator: `export function evaluate(program) {
      const primes = [];
      for (let k = 2; k < 2000; k++) if (primes.every((p) => k % p)) primes.push(k);
      const errors = [10, 30, 100, 300, 1000, 2000].map((n) => program.estimate(n) / primes.filter((p) => p < n).length - 1);
      if (!errors.every(Number.isFinite)) return { invalid: 'estimate(n) must return a number' };
      return errors.reduce((sum, error) => sum + Math.abs(error), 0) / errors.length;
    }`,
  },
};

/** The default strategy without its model-free operators, so that any gain is the model's. */
const SETTINGS = { operators: { constant: null, grow: null, condition: null, tune: null, simplify: null } };

async function writeProblem(folder, name, { description, seed, evaluator }) {
  await mkdir(folder);
  await writeFile(join(folder, 'problem.json'), JSON.stringify({ name, description, direction: 'minimize' }));
  await writeFile(join(folder, 'seed.js'), seed);
  await writeFile(join(folder, 'evaluate.js'), evaluator);
}

async function ramify(...args) {
  const child = spawn(process.execPath, [...process.execArgv, CLI, ...args, '--json'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
  return JSON.parse(output.join(''));
}

function tally(names) {
  return names.reduce((counts, name) => ({ ...counts, [name]: (counts[name] ?? 0) + 1 }), {});
}

async function measure(service, folder, calls, transcript) {
  const shared = ['--url', service.url, '--out', `${folder}-best.js`];
  const plan = ['--calls', `${calls}`, '--concurrency', '1', '--seed', '1', '--settings', JSON.stringify(SETTINGS)];
  let search = await ramify('run', folder, ...plan, ...shared);
  let pauses = 0;
  // A long run of useless replies pauses a search. Here they are what is counted, so it goes on while replies come.
  for (let tokens = 0; search.status === 'paused' && search.usage.tokens > tokens; pauses++) {
    tokens = search.usage.tokens;
    search = await ramify('resume', search.id, ...shared);
  }

  const replies = (await service.all(`/searches/${search.id}/candidates`)).filter(({ model }) => model);
  for (const { id } of transcript ? replies : [])
    await appendFile(transcript, `${JSON.stringify((await service.get(`/candidates/${id}`)).body)}\n`);
  const unusable = replies.filter(({ status }) => status === 'unusable');
  return {
    status: search.status,
    calls: search.usage.calls,
    replies: replies.length,
    tokens: search.usage.tokens,
    pauses,
    usable: 1 - unusable.length / replies.length,
    scored: replies.filter(({ status }) => status === 'scored').length / replies.length,
    outcomes: tally(replies.map(({ status }) => status)),
    unusable: tally(unusable.map(({ error }) => error.split('\n')[0])),
    seed: search.seedScore,
    best: search.best.score,
    replay: await ramify('replay', search.id, '--url', service.url),
  };
}

export async function benchRealModel({ config, calls = 50, transcript = undefined }) {
  const service = await startService({ ...process.env, PORT: '0', RAMIFY_CONFIG: resolve(config) });
  const scratch = await scratchFolder();
  const figures = {};
  try {
    for (const [name, problem] of Object.entries(PROBLEMS)) {
      await writeProblem(join(scratch, name), name, problem);
      figures[name] = await measure(service, join(scratch, name), calls, transcript);
    }
    return figures;
  } finally {
    await service.close();
    await rm(scratch, { recursive: true });
  }
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? '').href) {
  const [config, calls, transcript] = process.argv.slice(2);
  if (!config) throw new Error('Name the ramify.yaml that lists the model.');
  console.log(JSON.stringify(await benchRealModel({ config, calls, transcript }), null, 2));
}
