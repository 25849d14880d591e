/** Watching searches to their end or to Ctrl-C, and reporting them either way. */
import { mean } from '../../worker/statistics.ts';
import type { Client } from '../api/client.ts';
import type { Comparison, HistoryEntry, Search } from '../api/types.ts';
import { interruption } from './interrupt.ts';
import { commandLine, type ClientOptions } from './options.ts';
import { betterText, dollars, report, say, scoreText, table, type Line } from './output.ts';
import { comparisonProgress, searchProgress, usageText, watch } from './progress.ts';
import { saveBest } from './save.ts';

export type FollowOptions = ClientOptions & { out?: string };

const INTERRUPTED = 130;

function sayModels(searches: Search[]): void {
  const models = new Set(searches.flatMap((search) => search.models));
  say(models.size > 0 ? `Models: ${[...models].join(', ')}` : (searches[0]?.notice ?? ''));
}

/** Pauses the searches if the user has asked for that. One may have completed in the same moment. */
async function pauseIf(interrupt: AbortSignal, client: Client, searches: Search[]): Promise<void> {
  if (interrupt.aborted) await Promise.allSettled(searches.map(({ id }) => client.pause(id)));
}

function setExitCode(searches: Search[], interrupt: AbortSignal): void {
  if (searches.some(({ fault }) => fault)) process.exitCode = 1;
  else if (interrupt.aborted && searches.some(({ status }) => status === 'paused')) process.exitCode = INTERRUPTED;
}

function searchLines(search: Search): Line[] {
  const { id, status, reason, best, seedScore, direction, gap, leader, counts } = search;
  const outcomes = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return [
    `Search ${id} is ${status}. ${reason ?? ''}`,
    `Best: ${scoreText(best?.score, best?.interval)} (the seed has ${scoreText(seedScore)}; ${betterText(direction)})`,
    typeof best?.testScore === 'number' && `Held out: ${scoreText(best.testScore)}`,
    leader && `warning: ${leader.message}`,
    gap?.widening && `warning: ${gap.message}`,
    `Used: ${usageText(search)}. Outcomes, with the seed: ${outcomes.join(', ')}.`,
  ];
}

export async function followSearch(
  client: Client,
  start: () => Promise<Search>,
  options: FollowOptions,
): Promise<void> {
  const interrupt = interruption();
  const started = await start();
  const { id } = started;
  const resume = commandLine(`resume ${id}`, options);
  sayModels([started]);
  say(`Watch it at ${client.url}/searches/${id}`);
  await watch(() => client.search(id), searchProgress, { interrupt, resume });
  await pauseIf(interrupt, client, [started]);
  for await (const { type, data } of client.all<HistoryEntry>(`/searches/${id}/history`)) {
    if (type === 'warning') say(`warning: ${String(data.message)}`);
  }
  const search = await client.search(id);
  setExitCode([search], interrupt);
  let file: string | null = null;
  try {
    if (search.best) file = await saveBest(client, search, search.best.id, options.out);
  } finally {
    report(options, { ...search, file }, [
      ...searchLines(search),
      file && `The best program is in ${file}`,
      search.status === 'paused' && `Carry on with: ${resume}`,
    ]);
  }
}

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
