import type { Budget, Preview, SearchRequest } from '../../api/types.ts';
import { followSearch, type FollowOptions } from '../follow.ts';
import { unlessInterrupted } from '../interrupt.ts';
import {
  agentFlag,
  budgetOf,
  clientCommand,
  count,
  jsonObject,
  modelsOf,
  names,
  number,
  OUT,
  STRATEGIES,
  withBudget,
} from '../options.ts';
import { estimateLines, report, say, type Line } from '../output.ts';
import { bounded } from '../problem.ts';
import { type RepositoryOptions, withProblem, withRepository } from '../repository.ts';

type RunOptions = FollowOptions &
  RepositoryOptions &
  Budget &
  Pick<SearchRequest, 'strategy' | 'models' | 'concurrency' | 'seed' | 'settings' | 'label'> & {
    from?: string[];
    dryRun?: boolean;
  };

function promptLines({ messages, inputTokens }: Preview): Line[] {
  const prompt = messages.map(({ role, content }) => `----- ${role} -----\n${content}\n`);
  return [...prompt, prompt.length > 0 && `The first prompt has about ${inputTokens} tokens.`];
}

export const run = withBudget(withRepository(clientCommand('run')))
  .description('Search a problem or a git repository, and hand back the best program, or a branch')
  .argument('[problem]', 'a folder, an archive, a CSV file, or the name of a problem', '.')
  .option('--target <column>', 'of the CSV file: the column to find a formula for')
  .option('--strategy <name>', STRATEGIES)
  .option('--settings <json>', "laid over the strategy's settings", jsonObject)
  .option('--models <names>', 'all configured ones by default', names)
  .addOption(agentFlag())
  .option('--concurrency <count>', 'model calls in flight', count)
  .option('--seed <number>', "fixes the search's random choices", number)
  .option('--from <names>', "also start from these programs of the problem's seeds/ folder", names)
  .option('--label <text>', 'a name for the search')
  .option('--dry-run', 'print the first prompt and an estimate of the cost, and start nothing')
  .option(...OUT)
  .action((argument: string, options: RunOptions) =>
    withProblem(argument, options, async (client, problem) => {
      const { strategy, settings, concurrency, seed, label, from } = options;
      const models = modelsOf(options);
      const strategies = [strategy ?? problem.manifest.search.strategy ?? 'default'];
      const budget = await bounded(client, problem, { budget: budgetOf(options), strategies, models });
      if (!from && problem.seeds.length > 0)
        say(`To start from its further seeds too, add --from ${problem.seeds.join(',')}`);
      const seeds = from?.map((name) => ({ name }));
      const request = {
        problem: problem.name,
        version: problem.version,
        strategy,
        settings,
        models,
        concurrency,
        seed,
        seeds,
        label,
        budget,
      };
      if (!options.dryRun) return followSearch(client, () => client.start(request), options);
      const preview = await unlessInterrupted(client.preview(request));
      report(options, preview, [...promptLines(preview), ...estimateLines(preview)]);
    }),
  );
