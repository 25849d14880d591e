import { InvalidArgumentError } from 'commander';
import type { Budget, Variant } from '../../api/types.ts';
import { followComparison } from '../follow-comparison.ts';
import {
  agentFlag,
  budgetOf,
  clientCommand,
  count,
  jsonObject,
  modelsOf,
  names,
  STRATEGIES,
  withBudget,
} from '../options.ts';
import { estimateLines, report } from '../output.ts';
import { bounded } from '../problem.ts';
import { type RepositoryOptions, withProblem, withRepository } from '../repository.ts';

interface Options extends RepositoryOptions, Budget {
  strategies: string[];
  variant?: Variant[];
  seeds?: number;
  models?: string[];
  concurrency?: number;
  dryRun?: boolean;
}

function variants(text: string, earlier: Variant[] = []): Variant[] {
  const [, strategy, settings] = /^([^={]+)=(.*)$/s.exec(text) ?? [];
  if (!strategy || !settings)
    throw new InvalidArgumentError(`Give a strategy and its settings, such as 'shinka={"islands": 8}'.`);
  return [...earlier, { strategy: strategy.trim(), settings: jsonObject(settings) }];
}

export const compare = withBudget(withRepository(clientCommand('compare')))
  .description('Run strategies over several seeds, each search with the whole budget, against best-of-n')
  .argument('[problem]', 'a folder, an archive, or the name of a problem', '.')
  .option('--strategies <names>', `with commas between them: ${STRATEGIES}`, names, ['default'])
  .option('--variant <strategy=json>', 'also run a strategy with these settings; can be repeated', variants)
  .option('--seeds <count>', 'searches for each strategy; 3 by default', count)
  .option('--models <names>', 'all configured ones by default', names)
  .addOption(agentFlag())
  .option('--concurrency <count>', 'model calls in flight, for each search', count)
  .option('--dry-run', 'print an estimate of the cost, and start nothing')
  .action((argument: string, options: Options) =>
    withProblem(argument, options, async (client, problem) => {
      const { variant = [], seeds, concurrency } = options;
      const models = modelsOf(options);
      const used = [...options.strategies, ...variant.map(({ strategy }) => strategy)];
      const budget = await bounded(client, problem, { budget: budgetOf(options), strategies: used, models });
      const strategies = [...options.strategies, ...variant];
      const request = {
        problem: problem.name,
        version: problem.version,
        strategies,
        seeds,
        models,
        concurrency,
        budget,
      };
      if (!options.dryRun) return followComparison(client, () => client.compare(request), options);
      const preview = await client.previewComparison(request);
      report(options, preview, [`It would start ${preview.searches} searches.`, ...estimateLines(preview)]);
    }),
  );
