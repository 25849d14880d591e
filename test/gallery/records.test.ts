import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { builtinFiles } from '../../server/problems/builtin.ts';
import { readProblem } from '../../server/problems/read.ts';
import { lacksRecords, records } from '../support/outside.ts';
import { startService } from '../support/service.ts';

let service;
beforeAll(async () => {
  service = await startService();
});
afterAll(() => service.close());

const post = async (path, body) => (await service.post(path, body)).body;
const evaluate = (problem, body) => post(`/problems/${problem}/evaluations`, body);
const text = (path) => readFileSync(join(records, path), 'utf8');
const lacking = lacksRecords();

async function scoreRecord(problem, file) {
  const record = JSON.parse(text(`${file}.json`));
  const construction = Object.values(record).find(Array.isArray);
  const result = await evaluate(problem, { code: `export const construct = () => ${JSON.stringify(construction)};` });
  return { record, result };
}

/** Submits a copy of `tsp` with these files in data/. */
async function submitTsp(name, data) {
  const { files } = readProblem(await builtinFiles('tsp'));
  files['problem.yaml'] = files['problem.yaml'].replace('name: tsp', `name: ${name}`);
  for (const [path, content] of Object.entries(data)) files[`data/${path}`] = content;
  return post('/problems', { files });
}

describe.skipIf(lacking)('published constructions', () => {
  test.each([
    ['circle-packing-26', 'circle_packing_26_alphaevolve'],
    ['circle-packing-26', 'circle_packing_26_alphaevolve_v2'],
    ['circle-packing-32', 'circle_packing_32_alphaevolve'],
    ['circle-packing-32', 'circle_packing_32_alphaevolve_v2'],
    ['erdos-overlap', 'erdos_haugland'],
    ['erdos-overlap', 'erdos_alphaevolve'],
    ['erdos-overlap', 'erdos_ttt_discover'],
    ['autocorrelation-1', 'ac1_matolcsi_vinuesa'],
    ['autocorrelation-1', 'ac1_alphaevolve'],
    ['autocorrelation-1', 'ac1_alphaevolve_v2'],
    ['autocorrelation-1', 'ac1_ttt_discover'],
    ['autocorrelation-2', 'ac2_alphaevolve'],
    ['autocorrelation-2', 'ac2_alphaevolve_v2'],
    ['autocorrelation-3', 'ac3_abs_alphaevolve'],
    ['heilbronn-11', 'heilbronn_triangle_11_alphaevolve'],
    ['sum-difference', 'sumdiff_ratio_alphaevolve_v2'],
    ['cap-set-8', 'cap_set_8_funsearch'],
    ['hadamard-29', 'hadamard_29_simpletes'],
  ])('%s scores %s at its recomputed value, and lists that figure', async (problem, file) => {
    const { record, result } = await scoreRecord(problem, file);
    const expected = record.recomputed.ratio_to_342 ?? record.recomputed.value;
    expect(result).toMatchObject({ status: 'scored', error: null });
    expect(result.score).toBeCloseTo(expected, 10);
    expect(result.picture.length).toBeLessThan(8000);

    const { manifest } = readProblem(await builtinFiles(problem));
    const listed = manifest.records.find(({ score }) => Math.abs(score - expected) < 1e-11);
    expect(record.who).toContain(listed?.by);
  });

  test.each(['circle_packing_26_hyra', 'circle_packing_26_thetaevolve_slack'])('%s overlaps', async (file) => {
    const { record, result } = await scoreRecord('circle-packing-26', file);
    expect(result).toMatchObject({ status: 'invalid', score: null });
    expect(result.error).toContain(`overlap by ${record.recomputed.worst_violation.toExponential(2)}`);
  });

  test('the withdrawn Erdős function scores 0.380949, not the 0.380856 that it claimed', async () => {
    const { result } = await scoreRecord('erdos-overlap', 'erdos_simpletes_withdrawn');
    expect(result.score).toBeCloseTo(0.380948950103, 10);
  });

  test('the record of the signed third inequality is scored in the absolute form', async () => {
    const { record, result } = await scoreRecord('autocorrelation-3', 'ac3_alphaevolve');
    expect(result.score).toBeCloseTo(record.recomputed.max_abs, 10);
  });

  test('the determinant is exact to its last digit', async () => {
    const { record, result } = await scoreRecord('hadamard-29', 'hadamard_29_simpletes');
    expect(result.feedback).toContain(`|det| = ${record.recomputed.value}.`);
  });
});

describe.skipIf(lacking)("TSPLIB's optimal tours", () => {
  const OPTIMA = { berlin52: 7542, eil51: 426, st70: 675, kroA100: 21282, ch130: 6110, ch150: 6528 };
  const lengths = Object.fromEntries(Object.entries(OPTIMA).map(([name, length]) => [`${name}.length`, length]));

  const library = (ending) =>
    Object.fromEntries(
      readdirSync(join(records, 'tsplib'))
        .filter((file) => file.endsWith(ending))
        .map((file) => [file, text(`tsplib/${file}`)]),
    );

  async function recite(name, extra) {
    expect(await submitTsp(name, { ...library('.tsp'), ...extra })).toMatchObject({ name });
    const tours = JSON.stringify(JSON.parse(text('tsplib_optima.json')).instances.map(({ tour }) => tour));
    return evaluate(name, {
      code: `export const tour = (points) => ${tours}.find((t) => t.length === points.length).map((city) => city - 1);`,
    });
  }

  test.each([
    ['tour-files', () => library('.opt.tour')],
    ['lengths', () => ({ 'optima.json': JSON.stringify(OPTIMA) })],
    ['listed-lengths', () => ({ 'tsplib_optima.json': text('tsplib_optima.json') })],
  ])('have their known lengths, and no excess over %s', async (name, extra) => {
    const result = await recite(name, extra());
    expect(result).toMatchObject({ status: 'scored', score: 0, metrics: lengths });
    expect(result.feedback).toContain('0.00% over the optimum 7542');
  });

  test('lie a little above the lower bound, where no optimum is given', async () => {
    const result = await recite('no-optima', {});
    expect(result.metrics).toEqual(lengths);
    expect(result.feedback).toContain('over the lower bound');
    expect(Math.min(...Object.values(result.cases))).toBeGreaterThanOrEqual(0);
    expect(Math.max(...Object.values(result.cases))).toBeLessThan(2.5);
  });
});

describe('tsp on your own instances', () => {
  const IN_ORDER = 'export const tour = (points) => [...points.keys()];';
  const instance = (kind, side = '10.4') =>
    `NAME : box\nTYPE : TSP\nDIMENSION : 4\nEDGE_WEIGHT_TYPE : ${kind}\nNODE_COORD_SECTION\n` +
    `1 0 0\n2 ${side} 0\n3 ${side} 20\n4 0 20\nEOF\n`;

  test('rounds each edge by the rule of its file, however that was saved, and holds data/test/ out', async () => {
    await submitTsp('boxes', {
      'plain.tsp': instance('EUC_2D'),
      'ceil.tsp': instance('CEIL_2D'),
      'att.tsp': instance('ATT'),
      'Messy.TSP': `\uFEFF${instance('euc_2d', '10,4').replaceAll(' : ', ':').replaceAll('\n', ' \r\n\r\n')}`,
      'test/hidden.tsp': instance('EUC_2D', '1e2'),
    });
    const train = await evaluate('boxes', { code: IN_ORDER });
    expect(train.metrics).toEqual({ 'plain.length': 60, 'ceil.length': 62, 'att.length': 22, 'Messy.length': 60 });
    expect(train.score).toBe(0);
    const held = await evaluate('boxes', { code: IN_ORDER, split: 'test' });
    expect(held.metrics).toEqual({ 'test/hidden.length': 240 });
  });

  test.each([
    [{ 'a.tsp': instance('GEO') }, 'data/a.tsp: EDGE_WEIGHT_TYPE GEO is not supported; use one of EUC_2D'],
    [{ 'a.tsp': instance('EUC_2D').replace('4 0 20\n', '') }, 'DIMENSION is 4, but 3 cities are listed'],
    [{ 'a.tsp': instance('EUC_2D', '1,000') }, 'expected city 2 and its two coordinates'],
    [{ 'a.tsp': instance('ATT'), 'a.opt.tour': 'TOUR_SECTION\n1 2 2 4 -1' }, 'a.opt.tour: city 2 is visited twice'],
    [{ 'a.tsp': instance('ATT'), 'optima.json': '{ "a": "short" }' }, 'optima.json: expected positive lengths'],
    [{ 'cities.csv': 'x,y\n1,2' }, 'data/ holds cities.csv, but no .tsp file'],
  ])('names the fault in the data: %#', async (data, message) => {
    expect(await submitTsp('faulty', data)).toMatchObject({ status: 422, detail: expect.stringContaining(message) });
  });

  test('draws other instances for the test split, even under the same seed', async () => {
    const [train, again, held] = await Promise.all(
      ['train', 'train', 'test'].map((split) =>
        evaluate('tsp', { code: IN_ORDER, split, seed: 1, params: { sizes: [20] } }),
      ),
    );
    expect(again.metrics).toEqual(train.metrics);
    expect(held.metrics).not.toEqual(train.metrics);
  });
});
