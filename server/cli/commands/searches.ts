import type { Page, Search } from '../../api/types.ts';
import { withHistory } from '../connect.ts';
import { clientCommand, count, type ClientOptions } from '../options.ts';
import { report, scoreText, table } from '../output.ts';
import { usageText } from '../progress.ts';

function rowOf(search: Search): string[] {
  const { id, problem, strategy, status, best, seedScore, seedTestScore, gap } = search;
  const others = [seedScore, best?.testScore, seedTestScore].map((score) => scoreText(score));
  const warning = gap?.widening ? 'may be overfit' : '';
  return [id, problem, strategy, status, scoreText(best?.score, best?.interval), ...others, usageText(search), warning];
}

export const searches = clientCommand('searches')
  .description('List searches, newest first')
  .argument('[problem]', 'only those on the problem of this name')
  .option('--limit <count>', 'up to 1000', count, 20)
  .action((problem: string | undefined, options: ClientOptions & { limit: number }) =>
    withHistory(options, async (client) => {
      const page = await client.json<Page<Search>>('GET', '/searches', { query: { problem, limit: options.limit } });
      report(options, page, [
        ...table([
          ['id', 'problem', 'strategy', 'status', 'best', 'seed', 'best held out', 'seed held out', 'used', ''],
          ...page.items.map(rowOf),
        ]),
        page.next !== null && 'There are older ones. Raise --limit to see them.',
      ]);
    }),
  );
