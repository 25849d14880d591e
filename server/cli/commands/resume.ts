import type { Client } from '../../api/client.ts';
import type { Budget, Comparison } from '../../api/types.ts';
import { unlessAbsent, withHistory } from '../connect.ts';
import { followComparison } from '../follow-comparison.ts';
import { followSearch, type FollowOptions } from '../follow.ts';
import { budgetOf, clientCommand, OUT, withBudget } from '../options.ts';

async function resumeAll(client: Client, comparison: Comparison, budget: Budget): Promise<Comparison> {
  const isRaised = Object.values(budget).some((limit) => limit !== undefined);
  const statuses = isRaised ? ['running', 'paused', 'completed'] : ['running', 'paused'];
  for (const { id, status } of comparison.searches) if (statuses.includes(status)) await client.resume(id, budget);
  return comparison;
}

export const resume = withBudget(clientCommand('resume'))
  .description('Carry on with a search or a comparison. Budget flags give new totals')
  .argument('<id>', 'of the search or the comparison')
  .option(...OUT)
  .action((id: string, options: FollowOptions & Budget) =>
    withHistory(options, async (client) => {
      const budget = budgetOf(options);
      const comparison = await unlessAbsent(client.comparison(id));
      if (comparison) return followComparison(client, () => resumeAll(client, comparison, budget), options);
      return followSearch(client, () => client.resume(id, budget), options);
    }),
  );
