import { mean } from '../../worker/statistics.ts';
import type { Client } from '../api/client.ts';
import type { Comparison } from '../api/types.ts';
import { pauseIf, sayModels, setExitCode } from './follow.ts';
import { interruption } from './interrupt.ts';
import { commandLine, type ClientOptions } from './options.ts';
import { betterText, dollars, report, say, scoreText, table, type Line } from './output.ts';
import { comparisonProgress, watch } from './progress.ts';

function comparisonLines({ groups, searches, direction }: Comparison): Line[] {
  const rows = groups.map(({ name, final, overControl, searches: ids }) => {
    const used = searches.filter(({ id }) => ids.includes(id)).map(({ usage }) => usage);
    const meanOf = (limit: 'evaluations' | 'tokens' | 'usd'): number => mean(used.map((usage) => usage[limit] ?? 0));
    return [
      name,
      scoreText(final?.mean, final?.interval),
      overControl ? scoreText(overControl.mean, overControl.interval) : '',
      meanOf('evaluations').toFixed(0),
      meanOf('tokens').toFixed(0),
      dollars(used.some(({ usd }) => usd === null) ? null : meanOf('usd')),
    ];
  });
  return [
    ...table([['strategy', 'best', 'gain over best-of-n', 'evaluations', 'tokens', 'cost'], ...rows]),
    `Means over the seeds, with 95% intervals; ${betterText(direction)}.`,
    ...searches.flatMap(({ id, strategy, reason, fault }) => (fault ? `warning: ${id} (${strategy}): ${reason}` : [])),
  ];
}

export async function followComparison(
  client: Client,
  start: () => Promise<Comparison>,
  options: ClientOptions,
): Promise<void> {
  const interrupt = interruption();
  const { id, searches } = await start();
  const resume = commandLine(`resume ${id}`, options);
  sayModels(searches);
  say(`Comparison ${id} has ${searches.length} searches, each with the whole budget.`);
  say(`Watch it at ${client.url}/compare?searches=${searches.map((search) => search.id).join(',')}`);
  await watch(() => client.comparison(id), comparisonProgress, { interrupt, resume });
  await pauseIf(interrupt, client, searches);
  const comparison = await client.comparison(id);
  setExitCode(comparison.searches, interrupt);
  report(options, comparison, [
    ...comparisonLines(comparison),
    comparison.searches.some(({ status }) => status === 'paused') &&
      `Some searches are paused, so the budgets are not yet equal. Carry on with: ${resume}`,
  ]);
}
