import { posix } from 'node:path';
import { z } from 'zod';
import { formulaProblem, tableIn } from '../../problems/formula.ts';
import { nameFor } from '../../problems/manifest.ts';
import { tallyOf } from '../../search/reports/insights.ts';
import { candidateId } from '../../store/values.ts';
import { route, type Route } from '../route.ts';
import { Submitted, TableSummary } from '../schemas/problems.ts';
import { Formulas } from '../schemas/searches.ts';
import type { Services } from '../services.ts';
import { readUpload, UPLOAD } from '../upload.ts';
import { submitted } from '../views/problems.ts';

/** From a CSV file to a problem, with no code to write, and from its search to equations. */
export function formulaRoutes({ store, problems, searches }: Services): Route[] {
  async function freeName(file: string): Promise<string> {
    const stem = nameFor(posix.parse(file).name).slice(0, 58);
    let name = stem;
    for (let copy = 2; await store.problems.find(name); copy++) name = `${stem}-${copy}`;
    return name;
  }

  return [
    route('post', '/tables', {
      summary: 'Read one CSV file, and list its columns of numbers. It stores nothing',
      needs: 'member',
      takes: UPLOAD,
      reply: TableSummary,
      async handle({ context }) {
        const { rows, columns } = tableIn((await readUpload(context.req)).files);
        return { rows, columns };
      },
    }),

    route('post', '/formula-problems', {
      summary:
        'Make a problem of one CSV file, under a free name: find a formula that predicts one column from the others',
      needs: 'member',
      query: z.object({ target: z.string().describe('The column to predict') }),
      takes: UPLOAD,
      reply: Submitted,
      status: 201,
      async handle({ query, context }) {
        const table = tableIn((await readUpload(context.req)).files);
        const files = await formulaProblem(table, query.target, await freeName(table.file));
        const { row, notes } = await problems.submit(files);
        return submitted(row, [...table.notes, ...notes]);
      },
    }),

    route('get', '/searches/{id}/formulas', {
      summary: 'List the equations that no smaller one beats, smallest first, where the problem is a fit of a formula',
      needs: 'viewer',
      reply: Formulas,
      async handle({ params: { id } }) {
        const { history, inputs } = await searches.open(id);
        const { manifest } = inputs.problem;
        const { best } = history.population;
        if (!best || !manifest.regress) return { items: [] };
        // The best may be the equal of an earlier one, which stands for it on the front.
        const smaller = tallyOf(history, manifest)
          .front.map(({ member }) => member)
          .filter(({ metrics }) => (metrics.size ?? 0) < (best.metrics.size ?? 0));
        const items: Formulas['items'] = [];
        for (const member of [...smaller, best]) {
          const { number, score, metrics } = member;
          const { size, error } = metrics;
          const [equation] = (await history.resultOf(member))?.feedback?.split('\n', 1) ?? [];
          if (size === undefined || error === undefined || equation === undefined) continue;
          items.push({ id: candidateId(id, number), score, isBest: member === best, size, error, equation });
        }
        return { items: items.sort((a, b) => a.size - b.size) };
      },
    }),
  ];
}
