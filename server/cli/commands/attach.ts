import type { Client } from '../../api/client.ts';
import type { ProblemDetail } from '../../api/types.ts';
import { Refusal } from '../../errors.ts';
import { flagsText } from '../../problems/repository.ts';
import type { Runner } from '../../runner/runner.ts';
import type { Verdict } from '../../runner/scorer.ts';
import { unlessAbsent, withServer } from '../connect.ts';
import { interrupted } from '../interrupt.ts';
import { clientCommand } from '../options.ts';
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

async function problemOf(client: Client, name: string): Promise<ProblemDetail> {
  const search = await unlessAbsent(client.search(name));
  return search ? client.problem(search.problem, search.version) : client.problem(name);
}

function sayVerdict(verdict: Verdict): void {
  if ('score' in verdict) say(`Scored ${scoreText(verdict.score, verdict.interval)}`);
  else say(`No score: ${'invalid' in verdict ? verdict.invalid : verdict.error}`);
}

export const attach = withRepository(clientCommand('attach'))
  .description("Score a repository's candidates for a running server, with this checkout and these commands")
  .argument('[search]', "a search's id or a problem's name; by default this repository's")
  .action(async (name: string | undefined, options: RepositoryOptions) => {
    const given = await projectFor('.', options);
    const wanted = name ?? given?.manifest.name;
    if (wanted === undefined) throw new Refusal('Name a search or a problem, or give the flags of "ramify run".');

    async function work(client: Client, problem: ProblemDetail, runner: Runner): Promise<void> {
      const preflight = await runner.preflight();
      preflightLines(preflight, runner.project).forEach((line) => say(line));
      const { name, version } = problem;
      report(options, { problem: name, version, ...preflight }, [
        `Scoring ${name} (version ${version}) for ${client.url}. Ctrl-C ends it.`,
      ]);
      await serving({ runner, client, problem }, options, interrupted, sayVerdict);
    }

    async function join(client: Client): Promise<void> {
      const problem = await problemOf(client, wanted as string);
      const { repository, timed } = problem.manifest;
      if (!repository) throw new Refusal(`${problem.name} is no repository, so it needs no runner.`);
      const project = given ?? knownProject(problem, options);
      if (project?.manifest.timed !== timed) {
        throw new Refusal(
          `A runner takes no command from a server. If you trust these, give them as flags:\n  ${flagsText(repository)}`,
        );
      }
      await withRunner(project, options, (runner) => work(client, problem, runner), problem);
    }

    await withServer(options, join, { inRepository: true, needs: 'server' });
  });
