import { CUT_OFF } from '../../models/flaws.ts';
import type { Candidate } from '../history/candidate.ts';

/** A model is asked for rewrites once this many of its latest replies could not be applied. */
const FAILING = { count: 3, among: 4 };
/** It gets another try at an edit after this many. */
const REWRITES = 24;

/** Which models keep failing at edits. */
export class EditFailures {
  readonly #models = new Map<string, { failures: boolean[]; rewritesLeft: number }>();

  observe({ model, status, error }: Candidate): void {
    // A reply that was cut off needs the shorter form, not the simpler one.
    if (model === null || error?.startsWith(CUT_OFF)) return;
    const record = this.#models.get(model) ?? { failures: [], rewritesLeft: 0 };
    this.#models.set(model, record);
    if (record.rewritesLeft > 0) return void (record.rewritesLeft -= 1);
    record.failures = [...record.failures, status === 'unusable'].slice(-FAILING.among);
    if (status === 'unusable' && record.failures.filter(Boolean).length >= FAILING.count)
      record.rewritesLeft = REWRITES;
  }

  allowsEdit(model: string): boolean {
    return !this.#models.get(model)?.rewritesLeft;
  }
}
