import { expect, test } from 'vitest';
import { tableIn } from '../../server/problems/formula.ts';
import { readTable } from '../../worker/table.ts';

const tableOf = (rows) => {
  const lines = Array.from({ length: rows }, (_, row) => `${row};${row % 2},5;${'a'.repeat(160)}\n`);
  return tableIn({ 'a.csv': `x;y;note\n${lines.join('')}` });
};

test('a formula is fitted to every row of a table of up to 10,000 rows', () => {
  expect(tableOf(10_000).rows).toBe(10_000);
});

test('a larger table is cut to rows from all over it', () => {
  const { text, notes } = tableOf(30_000);
  const rows = readTable(text, 'a.csv');
  expect(notes).toContain(`The search uses ${rows.length} of the 30000 rows, from all over the file.`);
  expect(rows.length / 10_000).toBeCloseTo(1);
  expect(rows.filter(({ x }) => x < 15_000).length / rows.length).toBeCloseTo(0.5);
  expect(rows.filter(({ y }) => y === 1.5).length / rows.length).toBeCloseTo(0.5);
});

test('a table past 48 MB is refused', () => {
  expect(() => tableOf(300_000)).toThrow('a.csv is past the limit of 48 MB. Keep a sample of its rows.');
});
