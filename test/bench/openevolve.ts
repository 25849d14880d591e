/** Runs OpenEvolve, with its defaults, on the benchmarks' workload. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratchFolder } from '../support/service.ts';
import { watch, type Run } from './footprint.ts';
import { DESCRIPTION, PYTHON, type ConstantChanger, type Load } from './workload.ts';

const run = promisify(execFile);

/** Installs it from PyPI into a new environment in `folder`. */
export async function installOpenEvolve(folder: string): Promise<void> {
  await run('python3', ['-m', 'venv', folder]);
  await run(join(folder, 'bin/pip'), ['install', '--quiet', 'openevolve']);
}

export async function versionOfOpenEvolve(environment: string): Promise<string> {
  const asking = 'from importlib.metadata import version; print(version("openevolve"))';
  return (await run(join(environment, 'bin/python'), ['-c', asking])).stdout.trim();
}

export async function runOpenEvolve(
  environment: string,
  model: ConstantChanger,
  { candidates, inFlight, replyMs }: Load,
): Promise<Run & { diskMegabytes: number }> {
  const folder = await scratchFolder();
  const config = {
    max_iterations: candidates,
    llm: { api_base: model.url, api_key: 'scripted', models: [{ name: 'scripted' }] },
    prompt: { system_message: DESCRIPTION },
    evaluator: { parallel_evaluations: inFlight, cascade_evaluation: false },
  };
  const files = { 'seed.py': PYTHON.seed, 'evaluator.py': PYTHON.evaluator, 'config.yaml': JSON.stringify(config) };
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  Object.assign(model, { replyMs, arrivals: [] });
  const peer = spawn(join(environment, 'bin/openevolve-run'), ['seed.py', 'evaluator.py', '--config', 'config.yaml'], {
    cwd: folder,
    env: { OPENAI_BASE_URL: model.url },
    stdio: 'ignore',
  });
  const measured = await watch([peer.pid!], model.arrivals, candidates, once(peer, 'exit'));
  if (peer.exitCode !== 0 || model.arrivals.length < candidates) {
    throw new Error(`OpenEvolve made ${model.arrivals.length} of ${candidates} requests. Its log is in ${folder}.`);
  }
  const { stdout } = await run('du', ['-sk', join(folder, 'openevolve_output')]);
  await rm(folder, { recursive: true });
  return { ...measured, diskMegabytes: Number.parseInt(stdout) / 1024 };
}
