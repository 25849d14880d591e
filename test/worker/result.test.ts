import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RESULT_LIMITS, resultOf } from '../../worker/result.ts';

const judge = (returned) => resultOf({ returned, logs: '', trace: [] }, 1);

test('a bare number is a score, and a full result is kept', () => {
  expect(judge(0)).toMatchObject({ status: 'scored', score: 0, error: null, provenance: 'sandboxed' });
  const full = {
    score: 1,
    interval: [0, 2],
    metrics: { a: 1 },
    feedback: 'f',
    picture: '<svg/>',
    artifact: { a: [1] },
  };
  expect(judge(full)).toMatchObject({ ...full, status: 'scored' });
});

test('lists and typed arrays become plain data, and metrics that are not finite are left out', () => {
  const result = judge({
    score: 1,
    cases: new Float64Array([5, 6]),
    metrics: { a: NaN, b: true },
    artifact: new Int8Array(2),
  });
  expect([result.cases, result.metrics, result.artifact]).toEqual([{ 0: 5, 1: 6 }, { b: 1 }, [0, 0]]);
});

test.each([NaN, Infinity, { score: -Infinity }, { invalid: 'overlap', score: 9 }])(
  '%j is invalid, and has no score',
  (returned) => {
    expect(judge(returned)).toMatchObject({ status: 'invalid', score: null, blame: null });
  },
);

const cycle = [];
cycle.push(cycle);
const doubling = Array.from({ length: 60 }).reduce((inner) => [inner, inner], 'x'.repeat(1000));

test.each([
  ['nothing', undefined, 'its result is wrong'],
  ['a score as text', { score: '1' }, '"score"'],
  ['a metric as text', { score: 1, metrics: { speed: 'fast' } }, '"metrics.speed"'],
  ['a picture that is not SVG', { score: 1, picture: 'png' }, 'SVG'],
  ['too many cases', { score: 1, cases: Array(RESULT_LIMITS.cases + 1).fill(0) }, 'return fewer'],
  ['a cycle', { score: 1, artifact: cycle }, 'without cycles'],
  ['shared parts that unfold without end', { score: 1, artifact: doubling }, 'longer than'],
])("%s is the evaluator's error", (_, returned, cause) => {
  expect(judge(returned)).toMatchObject({ status: 'error', blame: 'evaluator', error: expect.stringContaining(cause) });
});

test('text is cut, and made fit to store', () => {
  const { feedback } = judge({ score: 1, feedback: `\0\ud800${'x'.repeat(1e5)}` });
  expect(feedback).toMatch(/^\uFFFD\uFFFDx+… \(\d+ more characters\)$/);
});

test('whatever is returned, there is a finite score exactly when there is no error', () => {
  const anything = fc.anything({ withBigInt: true, withTypedArray: true, withMap: true, maxDepth: 2 });
  const fields = { score: fc.oneof(fc.double(), anything), metrics: anything, artifact: anything, invalid: anything };
  const property = fc.property(fc.oneof(anything, fc.record(fields, { requiredKeys: [] })), (returned) => {
    const { status, score, error } = judge(returned);
    expect([Number.isFinite(score), error === null]).toEqual([status === 'scored', status === 'scored']);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
