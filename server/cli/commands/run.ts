import type { Client } from '../../api/client.ts';
import type { Budget, HistoryEntry, Preview, Search, SearchRequest } from '../../api/types.ts';
import { withServer } from '../connect.ts';
import { interruption } from '../interrupt.ts';
import { budgetOf, clientCommand, jsonObject, names, number, withBudget, type ClientOptions } from '../options.ts';
import { dollars, report, say, scoreText } from '../output.ts';
import { bounded, problemAt, wouldUseModel } from '../problem.ts';
import { searchProgress, usageText, watch } from '../progress.ts';
import { saveBest } from '../save.ts';

type FollowOptions = ClientOptions & Budget & { out?: string };
type RunOptions = FollowOptions &
  Pick<SearchRequest, 'strategy' | 'models' | 'concurrency' | 'seed' | 'settings'> & {
    from?: string[];
    dryRun?: boolean;
  };

const OUT = ['-o, --out <path>', 'file or folder to write the best program to'] as const;

function summary(search: Search, file: string): (string | false | null | undefined)[] {
  const { id, status, reason, best, seedScore, direction, gap, counts } = search;
  const outcomes = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return [
    `Search ${id} is ${status}. ${reason ?? ''}`,
    `Best: ${scoreText(best?.score, best?.interval)} (the seed has ${scoreText(seedScore)}; ${direction === 'maximize' ? 'higher' : 'lower'} is better)`,
    typeof best?.testScore === 'number' && `Held out: ${scoreText(best.testScore)}`,
    gap?.widening && `warning: ${gap.message}`,
    `Used: ${usageText(search)}. Outcomes, with the seed: ${outcomes.join(', ')}.`,
    `The best program is in ${file}`,
    status === 'paused' && `Carry on with: ramify resume ${id}`,
  ];
}

/** Watches a search to its end or to Ctrl-C, and writes its best program either way. */
async function follow(client: Client, started: Promise<Search>, options: FollowOptions): Promise<void> {
  const interrupt = interruption();
  const { id, notice, models } = await started;
  say(notice ?? `Models: ${models.join(', ')}`);
  say(`Watch it at ${client.url}/searches/${id}`);
  await watch(() => client.search(id), searchProgress, interrupt);
  // It may have completed in the same moment.
  if (interrupt.aborted) await client.pause(id).catch(() => undefined);
  for await (const { type, data } of client.all<HistoryEntry>(`/searches/${id}/history`)) {
    if (type === 'warning') say(`warning: ${String(data.message)}`);
  }
  const search = await client.search(id);
  const file = await saveBest(client, id, options.out);
  report(options, { ...search, file }, summary(search, file));
  if (search.fault) process.exitCode = 1;
  else if (interrupt.aborted && search.status === 'paused') process.exitCode = 130;
}

function previewLines({ messages, inputTokens, calls, tokens, usd, basis }: Preview): string[] {
  const estimate =
    calls === null
      ? 'The budget sets no bound on calls.'
      : `Estimate: ${calls} calls, ${tokens} tokens, ${dollars(usd)}.`;
  const prompt = messages.map(({ role, content }) => `----- ${role} -----\n${content}\n`);
  return [...prompt, `The first prompt has about ${inputTokens} tokens. ${estimate}`, basis];
}

export const run = withBudget(clientCommand('run'))
  .description('Submit a problem, search, and write the best program to disk')
  .argument('<problem>', 'a folder, an archive, or the name of a problem')
  .option('--strategy <name>', 'see docs/strategies.md')
  .option('--settings <json>', "laid over the strategy's settings", jsonObject)
  .option('--models <names>', 'all configured ones by default', names)
  .option('--concurrency <count>', 'model calls in flight', number)
  .option('--seed <number>', "fixes the search's random choices", number)
  .option('--from <names>', "also start from these programs of the problem's seeds/ folder", names)
  .option('--dry-run', 'print the first prompt and an estimate of the cost, and start nothing')
  .option(...OUT)
  .action((argument: string, options: RunOptions) =>
    withServer(options, async (client) => {
      const problem = await problemAt(client, argument);
      const { strategy, settings, models, concurrency, seed, from } = options;
      const budget = bounded(budgetOf(options), problem, await wouldUseModel(client, options));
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
        budget,
      };
      if (!options.dryRun) return follow(client, client.start(request), options);
      const preview = await client.preview(request);
      report(options, preview, previewLines(preview));
    }),
  );

export const resume = withBudget(clientCommand('resume'))
  .description('Carry on with a search. Budget flags give new totals')
  .argument('<search>', 'its id')
  .option(...OUT)
  .action((id: string, options: FollowOptions) =>
    withServer(options, (client) => follow(client, client.resume(id, budgetOf(options)), options)),
  );
