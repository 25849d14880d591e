import type { Client } from '../../api/client.ts';
import type { ProblemDetail } from '../../api/types.ts';
import { readEnvironment } from '../../config.ts';
import { Refusal } from '../../errors.ts';
import { namedAgents } from '../../models/config.ts';
import { flagsText } from '../../problems/repository.ts';
import type { Runner } from '../../runner/runner.ts';
import type { Verdict } from '../../runner/scorer.ts';
import { withAgents } from '../agents.ts';
import { unlessAbsent, withServer } from '../connect.ts';
import { interrupted } from '../interrupt.ts';
import { agentFlag, clientCommand, flagsOf } from '../options.ts';
import { report, say, scoreText } from '../output.ts';
import {
  knownProject,
  preflightLines,
  projectFor,
  type RepositoryOptions,
  serving,
  withRepository,
  withRunner,
} from '../repository.ts';

function sayVerdict(verdict: Verdict): void {
  if ('score' in verdict) say(`Scored ${scoreText(verdict.score, verdict.interval)}`);
  else say(`No score: ${'invalid' in verdict ? verdict.invalid : verdict.error}`);
}

async function score(
  client: Client,
  problem: ProblemDetail,
  runner: Runner,
  options: RepositoryOptions,
): Promise<void> {
  const preflight = await runner.preflight();
  preflightLines(preflight, runner.project).forEach((line) => say(line));
  const { name, version } = problem;
  report(options, { problem: name, version, ...preflight }, [
    `Scoring ${name} (version ${version}) for ${client.url}. Ctrl-C ends it.`,
  ]);
  await serving({ runner, client, problem }, options, interrupted, sayVerdict);
}

export const attach = withRepository(clientCommand('attach'))
  .description("Work for a running server: score a repository's candidates with this checkout, or lend it an agent")
  .argument('[search]', "a search's id or a problem's name; by default this repository's")
  .addOption(agentFlag())
  .action(async (name: string | undefined, options: RepositoryOptions) => {
    const given = await projectFor('.', options);
    const environment = readEnvironment(flagsOf(options), { inRepository: given !== undefined || !options.agent });
    const [target, agents] = [name ?? given?.manifest.name, namedAgents(environment)];
    if (target === undefined && agents.length === 0)
      throw new Refusal('Name a search or a problem, or give --agent or the flags of "ramify run".');

    async function work(client: Client, problem: ProblemDetail | undefined): Promise<void> {
      const project = problem && (given ?? knownProject(problem, options));
      if (agents.length > 0) say(`${agents.join(', ')} can now work for ${client.url}. Ctrl-C ends it.`);
      if (!problem || (agents.length > 0 && !project)) return interrupted();
      const { repository, timed } = problem.manifest;
      if (!repository) throw new Refusal(`${problem.name} is no repository, so it needs no runner.`);
      if (project?.manifest.timed !== timed) {
        throw new Refusal(
          `A runner takes no command from a server. If you trust these, give them as flags:\n  ${flagsText(repository)}`,
        );
      }
      await withRunner(project, options, (runner) => score(client, problem, runner, options), problem);
    }

    async function join(client: Client): Promise<void> {
      const search = target === undefined ? undefined : await unlessAbsent(client.search(target));
      const problem =
        target === undefined ? undefined : await client.problem(search?.problem ?? target, search?.version);
      const wanted = search ? { search: search.id } : { problem: problem?.name };
      const plan = { environment, isOwnServer: false, sandbox: options.sandbox, wanted, folder: given?.root };
      await withAgents(client, plan, () => work(client, problem));
    }

    await withServer(options, join, { inRepository: true, needs: 'server', withoutAgents: true });
  });
