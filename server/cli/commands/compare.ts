import { mean } from '../../../worker/statistics.ts';
import type { Budget, Comparison } from '../../api/types.ts';
import { withServer } from '../connect.ts';
import { interruption } from '../interrupt.ts';
import { budgetOf, clientCommand, names, number, withBudget, type ClientOptions } from '../options.ts';
import { dollars, report, say, scoreText, table } from '../output.ts';
import { bounded, problemAt, wouldUseModel } from '../problem.ts';
import { shareDone, watch, type Progress } from '../progress.ts';

type Options = ClientOptions &
  Budget & { strategies: string[]; seeds?: number; models?: string[]; concurrency?: number };

function progressOf({ running, searches }: Comparison): Progress {
  const ended = searches.filter(({ status }) => status !== 'running').length;
  return {
    isRunning: running,
    share: mean(searches.map(shareDone)),
    text: `${ended} of ${searches.length} searches have ended`,
  };
}

function results({ groups, searches, direction }: Comparison): string[] {
  const rows = groups.map(({ name, final, overControl, searches: ids }) => {
    const used = searches.filter(({ id }) => ids.includes(id)).map(({ usage }) => usage);
    const usd = used.some((usage) => usage.usd === null) ? null : mean(used.map((usage) => usage.usd ?? 0));
    const counts = (['evaluations', 'tokens'] as const).map((limit) =>
      mean(used.map((usage) => usage[limit])).toFixed(0),
    );
    return [
      name,
      scoreText(final?.mean, final?.interval),
      overControl ? scoreText(overControl.mean, overControl.interval) : '',
      ...counts,
      dollars(usd),
    ];
  });
  return [
    ...table([['strategy', 'best', 'gain over best-of-n', 'evaluations', 'tokens', 'cost'], ...rows]),
    `Means over the seeds, with 95% intervals. ${direction === 'maximize' ? 'Higher' : 'Lower'} scores are better.`,
    ...searches
      .filter(({ fault }) => fault)
      .map(({ id, strategy, reason }) => `warning: ${id} (${strategy}): ${reason}`),
  ];
}

export const compare = withBudget(clientCommand('compare'))
  .description('Run strategies over several seeds, each search with the whole budget, against best-of-n')
  .argument('<problem>', 'a folder, an archive, or the name of a problem')
  .option('--strategies <names>', 'with commas between them', names, ['default'])
  .option('--seeds <count>', 'searches for each strategy; 3 by default', number)
  .option('--models <names>', 'all configured ones by default', names)
  .option('--concurrency <count>', 'model calls in flight, for each search', number)
  .action((argument: string, options: Options) =>
    withServer(options, async (client) => {
      const problem = await problemAt(client, argument);
      const { strategies, seeds, models, concurrency } = options;
      const budget = bounded(budgetOf(options), problem, await wouldUseModel(client, options));
      const interrupt = interruption();
      const { id, searches } = await client.compare({
        problem: problem.name,
        version: problem.version,
        strategies,
        seeds,
        models,
        concurrency,
        budget,
      });
      say(`Watch it at ${client.url}/compare?searches=${searches.map((search) => search.id).join(',')}`);
      await watch(() => client.comparison(id), progressOf, interrupt);
      if (interrupt.aborted) await Promise.allSettled(searches.map((search) => client.pause(search.id)));
      const comparison = await client.comparison(id);
      report(options, comparison, results(comparison));
      if (comparison.searches.some(({ fault }) => fault)) process.exitCode = 1;
    }),
  );
