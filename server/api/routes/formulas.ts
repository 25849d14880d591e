import { posix } from 'node:path';
import { z } from 'zod';
import { formulaProblem, tableIn } from '../../problems/formula.ts';
import { nameFor } from '../../problems/manifest.ts';
import { route, type Route } from '../route.ts';
import { Submitted, TableSummary } from '../schemas/problems.ts';
import type { Services } from '../services.ts';
import { readUpload, UPLOAD } from '../upload.ts';
import { submitted } from '../views/problems.ts';

/** From a CSV file to a problem, with no code to write. */
export function formulaRoutes({ store, problems }: Services): Route[] {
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
        return submitted(row, notes);
      },
    }),
  ];
}
