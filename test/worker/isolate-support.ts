import { afterAll, expect } from 'vitest';
import { jobOf, startScorer } from '../support/scoring.ts';

const CALL = 'export const evaluate = (program) => program.f(20);';

/** An evaluator whose artifact is whatever `body` returns. */
export const reporting = (body) =>
  `export const evaluate = (program, context) => ({ score: 0, artifact: (() => { ${body} })() });`;

/** A scorer for one test file. */
export function useSandbox() {
  const scorer = startScorer();
  afterAll(() => scorer.close());
  const score = (program, evaluator = CALL, rest = {}) => scorer.score(jobOf({ program, evaluator, ...rest }));

  async function report(program, body, rest = {}) {
    const result = await score(program, reporting(body), rest);
    expect(result.error).toBeNull();
    return result.artifact;
  }

  return { score, report };
}
