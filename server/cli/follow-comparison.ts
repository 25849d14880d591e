/** Watching a comparison to its end or to Ctrl-C, and reporting it either way. */
import { mean } from '../../worker/statistics.ts';
import type { Client } from '../api/client.ts';
import type { Comparison, Scores } from '../api/types.ts';
import { pauseIf, sayModels, sayWarnings, setExitCode } from './follow.ts';
import { interruption } from './interrupt.ts';
import { commandLine, type ClientOptions } from './options.ts';
import { betterText, dollars, report, say, scoreText, table, type Line } from './output.ts';
import { comparisonProgress, watch } from './progress.ts';

/** Both ends, since an interval reaches further on the side of its skew. */
function meanText(estimate: Scores['final'], digits: number): string {
  if (!estimate?.interval) return estimate ? scoreText(estimate.mean) : '';
  const [centre, low, high] = [estimate.mean, ...estimate.interval].map((value) => Number(value.toPrecision(digits)));
  return `${centre} (${low} to ${high})`;
}

function comparisonLines({ groups, searches, direction, rankedBy, ended }: Comparison): Line[] {
  const isHeldOut = rankedBy === 'test';
  const rows = groups
    .toSorted((a, b) => a.rank - b.rank)
    .map((group) => {
      const used = searches.filter(({ id }) => group.searches.includes(id)).map(({ usage }) => usage);
      const meanOf = (limit: 'calls' | 'evaluations' | 'tokens' | 'usd'): number =>
        mean(used.map((usage) => usage[limit] ?? 0));
      const { final, overControl } = group.heldOut ?? group;
      return [
        group.name,
        meanText(final, 6),
        meanText(overControl, 3),
        ...(isHeldOut ? [meanText(group.final, 6)] : []),
        ...(['calls', 'evaluations', 'tokens'] as const).map((limit) => meanOf(limit).toFixed(0)),
        dollars(used.some(({ usd }) => usd === null) ? null : meanOf('usd')),
      ];
    });
  const scores = isHeldOut ? ['held out', 'gain over best-of-n', 'train'] : ['best', 'gain over best-of-n'];
  return [
    ...table([['strategy', ...scores, 'calls', 'evaluations', 'tokens', 'cost'], ...rows]),
    `Means over the seeds${ended ? '' : ' so far'}, with 95% intervals; ${betterText(direction)}.`,
    ...searches.flatMap(({ id, strategy, reason, fault }) => (fault ? `warning: ${id} (${strategy}): ${reason}` : [])),
  ];
}

export async function followComparison(
  client: Client,
  start: () => Promise<Comparison>,
  options: ClientOptions,
): Promise<void> {
  const interrupt = interruption();
  const { id, searches, sameBudget } = await start();
  const resume = commandLine(`resume ${id}`, options);
  const said = new Set();
  const warn = (): Promise<unknown> => Promise.all(searches.map((search) => sayWarnings(client, search.id, said)));
  sayModels(searches);
  say(`Comparison ${id} has ${searches.length} searches${sameBudget ? ', each with the whole budget' : ''}.`);
  say(`Watch it at ${client.url}/compare?comparison=${id}`);
  await warn();
  await watch(() => client.comparison(id), comparisonProgress, { interrupt, resume });
  await pauseIf(interrupt, client, searches);
  await warn();
  const comparison = await client.comparison(id);
  setExitCode(comparison.searches, interrupt);
  report(options, comparison, [
    ...comparisonLines(comparison),
    comparison.verdict?.text ?? `No verdict yet, as some searches are paused. Carry on with: ${resume}`,
  ]);
}
