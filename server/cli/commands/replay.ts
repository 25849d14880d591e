import { withHistory } from '../connect.ts';
import { clientCommand, type ClientOptions } from '../options.ts';
import { report } from '../output.ts';

export const replay = clientCommand('replay')
  .description('Verify a search with no model: rebuild each child from its reply, and score it again')
  .argument('<search>', 'its id')
  .action((id: string, options: ClientOptions) =>
    withHistory(options, async (client) => {
      const { next: second, ...total } = await client.replay(id);
      for (let after = second; after !== null;) {
        const { rebuilt, scored, differences, next } = await client.replay(id, after);
        total.rebuilt += rebuilt;
        total.scored += scored;
        total.differences.push(...differences);
        after = next;
      }
      report(options, total, [
        ...total.differences.map(({ candidate, message }) => `${candidate}: ${message}`),
        `Rebuilt ${total.rebuilt} children and scored ${total.scored} programs again. Differences: ${total.differences.length}.`,
      ]);
      if (total.differences.length > 0) process.exitCode = 1;
    }),
  );
