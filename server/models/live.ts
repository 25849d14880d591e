import { missingModel } from './external.ts';
import type { Completion, Model, Request } from './model.ts';

/** What a search holds. The model behind it can be replaced, as when its key is fixed, while the search goes on. */
export class LiveModel implements Model {
  /** How the latest call to the present model ended. */
  lastCall: { ok: boolean; fault: string | null } | null = null;
  #model: Model;

  constructor(readonly name: string) {
    this.#model = missingModel(name);
  }

  /** Calls in flight end as they began. */
  use(model: Model = missingModel(this.name)): void {
    this.#model = model;
    this.lastCall = null;
  }

  get weight(): number {
    return this.#model.weight;
  }

  get agent(): Model['agent'] {
    return this.#model.agent;
  }

  get contextTokens(): number | undefined {
    return this.#model.contextTokens;
  }

  get maxOutputTokens(): number | undefined {
    return this.#model.maxOutputTokens;
  }

  get minOutputTokens(): number | undefined {
    return this.#model.minOutputTokens;
  }

  price(inputTokens: number, outputTokens: number): number | null {
    return this.#model.price(inputTokens, outputTokens);
  }

  acquire(signal: AbortSignal, search?: string): Promise<() => void> {
    return this.#model.acquire(signal, search);
  }

  async complete(request: Request): Promise<Completion> {
    const model = this.#model;
    const completion = await model.complete(request);
    const fault = 'fault' in completion ? completion.fault : undefined;
    if (model === this.#model && fault?.kind !== 'withdrawn')
      this.lastCall = { ok: !fault, fault: fault?.message ?? null };
    return completion;
  }
}
