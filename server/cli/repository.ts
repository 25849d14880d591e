/** Commands on a repository: they hold a runner for as long as they last. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Client } from '../api/client.ts';
import type { ProblemDetail } from '../api/types.ts';
import { type Config, readConfig, readEnvironment } from '../config.ts';
import { Refusal } from '../errors.ts';
import { flagsText } from '../problems/repository.ts';
import { manifestFor, type Project, projectAt, recall, remember, type RepositoryFlags } from '../runner/project.ts';
import { type Preflight, Runner } from '../runner/runner.ts';
import type { Verdict } from '../runner/scorer.ts';
import { withServer } from './connect.ts';
import { interrupt, interruption } from './interrupt.ts';
import { type ClientOptions, count, flagsOf, noSandbox } from './options.ts';
import { remarks, say, table } from './output.ts';
import { packed, problemAt } from './problem.ts';

export type RepositoryOptions = ClientOptions & RepositoryFlags;

export function withRepository(command: Command): Command {
  const several = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return command
    .optionsGroup('A git repository (see docs/repositories.md):')
    .option('--edit <patterns...>', 'files that may change')
    .option('--read <patterns...>', 'files that the model may read')
    .option('--goal <text>', 'what to tell the model')
    .option('--setup <command>', 'runs once for each worktree, with the network')
    .option('--test <command>', 'must pass; may be repeated', several)
    .option('--time <command>', 'a workload to make faster; may be repeated', several)
    .option('--score <command>', 'prints the score')
    .option('--metric <name>', 'the name of the score in that output')
    .option('--minimize', 'a lower score is better')
    .option('--held-out <command>', 'measures each new best on inputs that the search never sees')
    .option('--timeout <seconds>', 'for one command; by default ten times what it takes at the start', count)
    .option('--expose <paths...>', 'what commands may read beyond the files in git')
    .option('--cache <folders...>', 'where commands may write beyond their worktree')
    .option('--name <name>', "of the problem and its branch; by default the repository's")
    .addOption(noSandbox())
    .optionsGroup('Options:');
}

/** The repository that the flags, or the folder's `problem.yaml`, describe. */
export async function projectFor(argument: string, options: RepositoryFlags): Promise<Project | undefined> {
  const isFolder = statSync(argument, { throwIfNoEntry: false })?.isDirectory();
  const project = isFolder ? await projectAt(argument, options) : undefined;
  const { repository, ...others } = manifestFor(options);
  if (project || Object.keys({ ...repository, ...others }).length === 0) return project;
  throw new Refusal(
    'These flags describe a git repository. Give them in its folder, with --edit and --time or --score.',
  );
}

function configOf(options: ClientOptions): Config {
  return readConfig(readEnvironment(flagsOf(options), { inRepository: true }));
}

export function dataFolder(options: ClientOptions): string {
  return configOf(options).database.folder;
}

/** How this machine last ran a problem, if it is a repository and has run here. */
export function knownProject(problem: ProblemDetail, options: ClientOptions): Project | undefined {
  return problem.manifest.repository && recall(dataFolder(options), problem);
}

export function preflightLines(
  { commands, score, noise, detectable, warnings }: Preflight,
  project: Project,
): string[] {
  const rounded = (value: number): number => Number(value.toPrecision(2));
  const figure = (value: number): string => (project.manifest.timed ? `${rounded(100 * value)}%` : `${rounded(value)}`);
  const took = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
  return [
    ...table(commands.map(({ command, milliseconds }) => ['', took(milliseconds), command])),
    ...(project.manifest.timed ? [] : [`The starting point scores ${Number(score.toPrecision(6))}.`]),
    noise === 0
      ? 'The score repeats, so any gain can be detected.'
      : `The noise of one evaluation is ${figure(noise)}. The smallest gain that can be detected is about ${figure(detectable)}.`,
    ...warnings.map((warning) => `warning: ${warning}`),
  ];
}

/** Lends a runner whose starting point works. For a problem that exists, that is the problem's seed. */
export async function withRunner(
  project: Project,
  options: ClientOptions,
  work: (runner: Runner) => Promise<void>,
  problem?: ProblemDetail,
): Promise<void> {
  const { database, modelsFile = 'ramify.yaml' } = configOf(options);
  const secrets = [database.folder, resolve(modelsFile), resolve('.env')];
  const settings = { sandbox: options.sandbox !== false, secrets, stop: interruption(), say };
  const runner = await Runner.open(project, settings, problem?.seed.files);
  try {
    const stored = problem?.manifest.repository;
    if (stored && stored.start !== runner.start)
      say('warning: Files outside "edit" have changed since the problem was made, so scores may not compare.');
    if (stored && flagsText(stored) !== flagsText(project.manifest.repository))
      say(`warning: This runner keeps its own commands. The problem was made with: ${flagsText(stored)}`);
    await work(runner);
  } finally {
    await runner.close();
  }
}

/** Has the runner serve a problem during `work`. If the runner fails, that work is interrupted as by Ctrl-C. */
export async function serving(
  { runner, client, problem }: { runner: Runner; client: Client; problem: ProblemDetail },
  options: ClientOptions,
  work: () => Promise<unknown>,
  onVerdict?: (verdict: Verdict) => void,
): Promise<void> {
  await remember(dataFolder(options), problem, runner.project);
  const done = new AbortController();
  const stop = interruption().aborted ? interruption() : done.signal;
  interruption().addEventListener('abort', () => done.abort());
  const served = runner.serve(client, problem, stop, onVerdict);
  served.catch(interrupt);
  try {
    await work();
  } finally {
    done.abort();
    await served;
  }
}

/** Holds a runner during `work`, if the problem is a repository that this machine has run before. */
export async function withKnownRunner(
  client: Client,
  problem: ProblemDetail,
  options: ClientOptions,
  work: () => Promise<void>,
): Promise<void> {
  const project = knownProject(problem, options);
  if (!project) return work();
  await withRunner(project, options, (runner) => serving({ runner, client, problem }, options, work), problem);
}

/** Runs a command on the problem that its argument and flags name, of whatever kind, with a server to run it on. */
export async function withProblem(
  argument: string,
  options: RepositoryOptions & { target?: string },
  work: (client: Client, problem: ProblemDetail) => Promise<void>,
): Promise<void> {
  const project = await projectFor(argument, options);
  if (!project) {
    const folder = await packed(argument, options.target);
    const run = async (client: Client): Promise<void> => {
      const problem = await problemAt(client, argument, folder);
      await withKnownRunner(client, problem, options, () => work(client, problem));
    };
    return withServer(options, run, { folder: argument });
  }
  await withRunner(project, options, async (runner) => {
    const preflight = await runner.preflight();
    preflightLines(preflight, project).forEach((line) => say(line));
    const run = async (client: Client): Promise<void> => {
      const submitted = await client.submit(runner.upload(preflight));
      remarks(submitted).forEach((remark) => say(remark));
      const problem = await client.problem(submitted.name, submitted.version);
      await serving({ runner, client, problem }, options, () => work(client, problem));
    };
    await withServer(options, run, { inRepository: true, folder: project.root });
  });
}
