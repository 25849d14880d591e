import type { Budget } from '../../api/types.ts';
import { withServer } from '../connect.ts';
import { followComparison } from '../follow-comparison.ts';
import { budgetOf, clientCommand, count, names, withBudget, type ClientOptions } from '../options.ts';
import { bounded, problemAt } from '../problem.ts';

type Options = ClientOptions &
  Budget & { strategies: string[]; seeds?: number; models?: string[]; concurrency?: number };

export const compare = withBudget(clientCommand('compare'))
  .description('Run strategies over several seeds, each search with the whole budget, against best-of-n')
  .argument('<problem>', 'a folder, an archive, or the name of a problem')
  .option('--strategies <names>', 'with commas between them', names, ['default'])
  .option('--seeds <count>', 'searches for each strategy; 3 by default', count)
  .option('--models <names>', 'all configured ones by default', names)
  .option('--concurrency <count>', 'model calls in flight, for each search', count)
  .action((argument: string, options: Options) =>
    withServer(options, async (client) => {
      const problem = await problemAt(client, argument);
      const { strategies, seeds, models, concurrency } = options;
      const budget = await bounded(client, problem, { budget: budgetOf(options), strategies, models });
      const { name, version } = problem;
      const request = { problem: name, version, strategies, seeds, models, concurrency, budget };
      await followComparison(client, () => client.compare(request), options);
    }),
  );
