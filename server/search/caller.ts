import { setTimeout } from 'node:timers/promises';
import { Slots } from '../../worker/slots.ts';
import type { Completion, Embedder, Fault, Message, Model, Reply } from '../models/model.ts';
import { tokenCeiling } from '../models/tokens.ts';
import type { CallRow } from '../store/schema.ts';
import { Halted } from './halted.ts';
import type { Ledger } from './ledger.ts';
import { fitPrompt, sizeOf, type Prompt } from './prompt/build.ts';
import type { Recorder } from './recorder.ts';

/** Tries at one prompt before the search pauses. The model's endpoint backs off between them. */
const TRIES = { transient: 9, busy: 30, overflow: 4, blocked: 1 };
/** A model's first call goes this far ahead of the rest, so that a wrong key costs one request and not a wave. */
const HEAD_START_MS = 300;

export interface Question {
  model: Model;
  prompt: Prompt;
  operator: string;
  purpose: string;
  temperature?: number;
  /** Aborts when the search wants no new calls. */
  withdraw: AbortSignal;
}

export interface Answer {
  call: CallRow;
  reply: Reply;
}

/** Puts a search's questions to models: within its budget and concurrency, with retries, and each try on record. */
export class Caller {
  readonly #slots: Slots;
  readonly #firstCalls = new Map<string, Promise<unknown>>();
  /** Prompt sizes that a model has turned out to need, by its name. */
  readonly #learnedLimits = new Map<string, number>();

  constructor(
    private readonly recorder: Recorder,
    private readonly ledger: Ledger,
    /** Aborts when even calls in flight must end. */
    private readonly abort: AbortSignal,
    private readonly pause: (reason: string) => void,
  ) {
    this.#slots = new Slots(recorder.row.concurrency);
  }

  /** Resolves in the turn in which the reply is put in the journal, so that its candidate is stored with it. */
  async ask(question: Question): Promise<Answer> {
    const { model } = question;
    if (this.recorder.row.budget.usd !== undefined && model.price(1, 1) === null)
      this.#giveUp(unpriced(model), question);
    const tries: Partial<Record<Fault['kind'], number>> = {};
    for (;;) {
      const messages = this.#fit(question);
      const { call, completion } = await this.#slots.hold({ signal: question.withdraw }, () =>
        this.#send(question, messages),
      );
      if ('reply' in completion) return { call, reply: completion.reply };
      const { kind, message, mended } = completion.fault;
      if (mended) continue;
      if (kind === 'withdrawn') throw new Halted();
      if (kind === 'overflow') this.#learnedLimits.set(model.name, Math.floor(0.8 * sizeOf(messages)));
      tries[kind] = (tries[kind] ?? 0) + 1;
      if (tries[kind] >= TRIES[kind])
        this.#giveUp(kind === 'blocked' ? message : `${tries[kind]} tries at one call failed. ${message}`, question);
    }
  }

  /** An embedding is a call like any other, with a vector for its reply. */
  async embed(embedder: Embedder, text: string, question: Pick<Question, 'operator' | 'withdraw'>): Promise<number[]> {
    let vector: number[] = [];
    const model: Model = {
      name: embedder.name,
      weight: 0,
      contextTokens: undefined,
      maxOutputTokens: 0,
      price: (inputTokens) => embedder.price(inputTokens),
      acquire: () => Promise.resolve(() => undefined),
      async complete({ abort }) {
        const embedding = await embedder.embed(text, abort);
        if ('fault' in embedding) return embedding;
        vector = embedding.vector;
        return {
          usage: embedding.usage,
          reply: { text: `A vector of ${vector.length} numbers`, reasoning: null, flaw: null },
        };
      },
    };
    await this.ask({ ...question, model, purpose: 'embedding', prompt: { sections: [{ parts: [text] }] } });
    return vector;
  }

  /** Closes the calls that were in flight when the server last ended. They may have been billed, so they are charged. */
  writeOff(lost: CallRow[]): void {
    for (const call of lost) {
      Object.assign(call, { status: 'failed', error: 'The server ended while this call was in flight.' });
      this.ledger.charge(call);
      this.recorder.updateCall(call);
    }
  }

  /** Lets models show again that they work, as after a resume. */
  reopen(): void {
    this.#firstCalls.clear();
    this.#learnedLimits.clear();
  }

  #fit(question: Question): Message[] {
    const { model, prompt } = question;
    const limit = this.#learnedLimits.get(model.name) ?? promptLimit(model);
    const messages = fitPrompt(prompt, limit);
    if (sizeOf(messages) > limit) {
      const cure = "Shorten the problem's description or seed, or use a model with a larger context.";
      this.#giveUp(
        `The prompt needs about ${sizeOf(messages)} tokens, more than ${model.name} takes. ${cure}`,
        question,
      );
    }
    return messages;
  }

  #giveUp(reason: string, { withdraw }: Question): never {
    // A fault from before a resume must not pause the search again.
    if (!withdraw.aborted) this.pause(reason);
    throw new Halted();
  }

  async #send(question: Question, messages: Message[]): Promise<{ call: CallRow; completion: Completion }> {
    const { name } = question.model;
    const first = this.#firstCalls.get(name);
    if (first) await first;
    const sending = this.#complete(question, messages);
    // The pause that follows a fault takes a moment too.
    if (!first)
      this.#firstCalls.set(
        name,
        Promise.race([
          sending.then(
            () => setTimeout(),
            () => undefined,
          ),
          setTimeout(HEAD_START_MS),
        ]),
      );
    return sending;
  }

  async #complete(question: Question, messages: Message[]): Promise<{ call: CallRow; completion: Completion }> {
    const { model, operator, purpose, temperature, withdraw } = question;
    const release = await model.acquire(withdraw, this.recorder.row.id).catch(() => Promise.reject(new Halted()));
    try {
      withdraw.throwIfAborted();
      const claim = await this.ledger.holdCall(model, tokenCeiling(messages), withdraw);
      const [inputTokens, outputTokens] = [sizeOf(messages), claim.outputCap ?? 0];
      const estimate = { inputTokens, outputTokens, usd: model.price(inputTokens, outputTokens), estimated: true };
      const blank = { candidate: null, reply: null, reasoning: null, error: null, milliseconds: 0 };
      const call = this.recorder.openCall(
        { ...blank, ...estimate, operator, purpose, model: model.name, status: 'pending' },
        messages,
      );
      // Stored before it is sent, so that a crash cannot hide what it may cost.
      await this.recorder.commit();

      const started = performance.now();
      const search = this.recorder.row.id;
      const completion = await model.complete({
        messages,
        search,
        maxOutputTokens: claim.outputCap,
        temperature,
        withdraw,
        abort: this.abort,
      });
      Object.assign(call, completion.usage, outcomeOf(completion), {
        milliseconds: Math.round(performance.now() - started),
      });
      this.ledger.charge(call);
      claim.release();
      this.recorder.updateCall(call);
      if (completion.warning) this.recorder.warn(completion.warning);
      return { call, completion };
    } finally {
      release();
    }
  }
}

export function unpriced({ name }: Model): string {
  return `A dollar budget cannot be kept with "${name}", which has no price. Give it one in ramify.yaml, or limit tokens instead.`;
}

/** The size of prompt that leaves a model room to answer. */
export function promptLimit({ contextTokens = Infinity, maxOutputTokens }: Model): number {
  return maxOutputTokens === undefined
    ? contextTokens * 0.75
    : Math.max(contextTokens / 2, contextTokens - maxOutputTokens);
}

function outcomeOf(completion: Completion): Partial<CallRow> {
  if ('fault' in completion) return { status: 'failed', error: completion.fault.message };
  const { text, reasoning, flaw } = completion.reply;
  return { status: 'answered', reply: text, reasoning, error: flaw };
}
