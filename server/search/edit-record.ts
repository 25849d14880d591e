/** A model is asked for rewrites once this many of its latest edits have failed. */
const FAILING = { count: 3, among: 4 };
/** It gets another try at an edit after this many rewrites. */
const RETRY_EVERY = 25;

/** Which models keep failing at edits. */
export class EditRecord {
  readonly #models = new Map<string, { failures: boolean[]; refused: number }>();

  note(model: string, failed: boolean): void {
    const { failures = [] } = this.#models.get(model) ?? {};
    this.#models.set(model, { failures: [...failures, failed].slice(-FAILING.among), refused: 0 });
  }

  allowsEdit(model: string): boolean {
    const record = this.#models.get(model);
    if (!record || record.failures.filter(Boolean).length < FAILING.count) return true;
    return ++record.refused % RETRY_EVERY === 0;
  }
}
