import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { Command } from 'commander';
import { stringify } from 'yaml';
import type { Files } from '../../../worker/job.ts';
import { assetUrl } from '../../../worker/launch.ts';
import { quoted } from '../../../worker/text.ts';
import { Refusal } from '../../errors.ts';
import { builtinFiles, builtinNames } from '../../problems/builtin.ts';
import { nameFor } from '../../problems/manifest.ts';
import { manifestFor, type Project, type RepositoryFlags } from '../../runner/project.ts';
import { commandLine } from '../options.ts';
import { report } from '../output.ts';
import { projectFor, withRepository } from '../repository.ts';

/** Lets an editor find the evaluator's types with nothing installed. */
async function typings(): Promise<Files> {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    target: 'es2023',
    module: 'preserve',
    allowImportingTsExtensions: true,
  };
  const paths = { 'ramify/evaluator': ['./.types/evaluator.ts'] };
  return {
    '.types/evaluator.ts': await readFile(assetUrl('worker/evaluator.ts'), 'utf8'),
    'tsconfig.json': `${JSON.stringify({ compilerOptions: { ...compilerOptions, paths } }, null, 2)}\n`,
  };
}

/** Writes down the flags that describe a repository. */
async function initRepository(
  folder: string,
  { manifest }: Project,
  options: RepositoryFlags & { json?: boolean },
): Promise<void> {
  const [{ name, description }, path] = [manifest, join(folder, 'problem.yaml')];
  if (existsSync(path)) throw new Refusal(`${path} exists, and would be overwritten. Edit it instead.`);
  await writeFile(path, stringify({ name, description, ...manifestFor(options) }));
  report(options, { name, folder, files: ['problem.yaml'] }, [`Wrote ${path}. "ramify run" now needs no flags there.`]);
}

export const init = withRepository(new Command('init'))
  .description('Make a problem of your own from a template, or of this git repository from the flags of "ramify run"')
  .argument('[folder]', 'where to put it', '.')
  .option('-t, --template <name>', `one of ${builtinNames().join(', ')}`, 'from-examples')
  .option('--json', 'print the result as JSON')
  .action(async (folder: string, options: RepositoryFlags & { template: string; json?: boolean }) => {
    const project = await projectFor(folder, options);
    if (project) return initRepository(folder, project, options);
    const name = nameFor(basename(resolve(folder)));
    const template = await builtinFiles(options.template);
    const manifest = Buffer.from(template['problem.yaml'] ?? '')
      .toString()
      .replace(/^name:.*$/m, `name: ${JSON.stringify(name)}`);
    const files: Files = { ...template, 'problem.yaml': manifest, ...('evaluate.ts' in template && (await typings())) };
    const taken = Object.keys(files).find((path) => existsSync(join(folder, path)));
    if (taken) throw new Refusal(`${join(folder, taken)} exists, and would be overwritten. Choose another folder.`);
    for (const [path, content] of Object.entries(files)) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), content);
    }
    const runtimes = 'evaluate.py' in template ? 'isolate,process' : undefined;
    report(options, { name, folder, files: Object.keys(files) }, [
      `Made ${name} in ${folder}, from ${options.template}. Start with its problem.yaml. Then:`,
      ...['check', 'run'].map((command) => `  ${commandLine(`${command} ${quoted(folder)}`, { runtimes })}`),
      existsSync(join(folder, '.git')) &&
        "To search this repository's own code instead, remove those files and give init --edit, --test and --time.",
    ]);
  });
