import type { Budget } from '../../api/types.ts';
import { unlessAbsent, withHistory } from '../connect.ts';
import { followComparison } from '../follow-comparison.ts';
import { followSearch, type FollowOptions } from '../follow.ts';
import { agentFlag, budgetOf, clientCommand, noSandbox, OUT, withBudget } from '../options.ts';
import { withKnownRunner } from '../repository.ts';

export const resume = withBudget(clientCommand('resume'))
  .description('Carry on with a search or a comparison. Budget flags give new totals')
  .argument('<id>', 'of the search or the comparison')
  .option(...OUT)
  .addOption(agentFlag())
  .addOption(noSandbox())
  .action((id: string, options: FollowOptions & Budget) =>
    withHistory(options, async (client) => {
      const budget = budgetOf(options);
      const comparison = await unlessAbsent(client.comparison(id));
      const { problem, version } = comparison?.searches[0] ?? (await client.search(id));
      await withKnownRunner(client, await client.problem(problem, version), options, () =>
        comparison
          ? followComparison(client, () => client.resumeComparison(id, budget), options)
          : followSearch(client, () => client.resume(id, budget), options),
      );
    }),
  );
