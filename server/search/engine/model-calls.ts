import { setTimeout as delay } from 'node:timers/promises';
import { Slots } from '../../../worker/slots.ts';
import { messageOf } from '../../../worker/text.ts';
import { CUT_OFF } from '../../models/flaws.ts';
import type { Completion, Embedder, Fault, Message, Model, Reply, Request, Usage } from '../../models/model.ts';
import { tokenCeiling } from '../../models/tokens.ts';
import type { Changes, Progress, Workbench } from '../../models/turn.ts';
import { stripReasoning } from '../../programs/replies/reasoning.ts';
import type { CallRow } from '../../store/schema.ts';
import { Halted } from '../halted.ts';
import type { History, Proposal } from '../history/history.ts';
import { fitPrompt, sizeOf, type Prompt } from '../prompt/build.ts';
import type { BudgetTracker } from './budget.ts';

/** Tries at one prompt before the search pauses. The model's endpoint backs off between them. */
const TRIES = { transient: 9, busy: 30, overflow: 4, blocked: 1 };
/** An agent has tried again by itself, and each of its turns is costly. */
const AGENT_TRIES = 3;
/** So many replies in a row that are cut off before their answer begins pause the search. They are the costliest kind. */
const EMPTY_REPLIES = 3;
/** A model's first call goes this far ahead of the rest, so that a wrong key costs one request and not a wave. */
const HEAD_START_MS = { model: 300, agent: 10_000 };

export interface Signals {
  /** Aborts when the search wants no new work. */
  withdraw: AbortSignal;
  /** Aborts when even calls in flight must end. */
  abort: AbortSignal;
}

export interface Question extends Signals {
  model: Model;
  /** Messages are an evaluator's, and are sent as they are. */
  prompt: Prompt | Message[];
  operator: string;
  purpose: string;
  temperature?: number;
  /** For an agent that is to write a child. */
  work?: { workbench(): Workbench; draft(changes: Changes): Proposal | null };
}

export interface Answer {
  call: CallRow;
  reply: Reply;
}

/** What a search has found out about a model since it was last started or resumed. */
interface Experience {
  firstCall?: Promise<unknown>;
  promptLimit: number;
  emptyReplies: number;
}

interface Sent {
  call: CallRow;
  completion: Completion;
  replyTokens: number | undefined;
}

export function unpriced({ name, agent }: Model): string {
  return `A dollar budget cannot be kept with "${name}", which has no price. Give it one ${agent ? '' : 'on the Models page or '}in ramify.yaml, or limit tokens instead.`;
}

/** The size of prompt that leaves a model room to answer. */
function promptLimitOf({ contextTokens = Infinity, maxOutputTokens }: Model): number {
  return maxOutputTokens === undefined
    ? contextTokens * 0.75
    : Math.max(contextTokens / 2, contextTokens - maxOutputTokens);
}

function outcomeOf(completion: Completion): Partial<CallRow> {
  if ('fault' in completion) return { status: 'failed', error: completion.fault.message };
  const { text, reasoning, flaw } = completion.reply;
  return { status: 'answered', reply: text, reasoning, error: flaw };
}

/** Puts a search's questions to models: within its budget and concurrency, with retries, and each try on record. */
export class ModelCalls {
  readonly #slots: Slots;
  /** Apart, since a turn may wait for an evaluation, and that for calls of its own. */
  readonly #turns: Slots;
  readonly #experience = new Map<string, Experience>();

  constructor(
    private readonly history: History,
    private readonly problem: string,
    private readonly budget: BudgetTracker,
    private readonly pause: (reason: string) => void,
  ) {
    this.#slots = new Slots(history.row.concurrency);
    this.#turns = new Slots(history.row.concurrency);
  }

  /** Resolves in the turn in which the reply is put in the journal, so that its candidate is stored with it. */
  async ask(question: Question): Promise<Answer> {
    const { model, prompt, withdraw } = question;
    const giveUp = (reason: string): Halted => {
      // A fault from before a resume must not pause the search again.
      if (!withdraw.aborted) this.pause(reason);
      return new Halted();
    };
    if (this.history.row.budget.usd !== undefined && model.price(1, 1) === null) throw giveUp(unpriced(model));
    const role = `${Array.isArray(prompt) ? 'answering' : 'writing'} ${model.name}`;
    const known = this.#experience.get(role) ?? { promptLimit: promptLimitOf(model), emptyReplies: 0 };
    this.#experience.set(role, known);
    const tries: Partial<Record<Fault['kind'], number>> = {};
    for (;;) {
      const messages = Array.isArray(prompt) ? prompt : fitPrompt(prompt, known.promptLimit);
      if (known.promptLimit < Infinity && sizeOf(messages) > known.promptLimit) {
        const fix = "Shorten the problem's description or seed, or use a model with a larger context.";
        throw giveUp(`The prompt needs about ${sizeOf(messages)} tokens, more than ${model.name} takes. ${fix}`);
      }
      const { call, completion } = await (question.work ? this.#turns : this.#slots).hold(
        { signal: withdraw },
        async () => {
          if (known.firstCall) await known.firstCall;
          const sending = this.#send(question, messages);
          const headStart = (): Promise<void> =>
            delay(HEAD_START_MS[model.agent ? 'agent' : 'model'], undefined, { ref: false });
          // The pause that follows a fault takes a moment too.
          known.firstCall ??= Promise.race([Promise.allSettled([sending]).then(() => delay()), headStart()]);
          return sending;
        },
      );
      if ('reply' in completion) {
        const { reply } = completion;
        this.history.countFailure(undefined);
        const isEmpty = reply.flaw?.startsWith(CUT_OFF) && !stripReasoning(reply.text).trim();
        known.emptyReplies = isEmpty ? known.emptyReplies + 1 : 0;
        if (known.emptyReplies >= EMPTY_REPLIES) {
          const fix = 'Raise its maxOutputTokens or the budget, or lower its reasoning effort, and resume.';
          giveUp(
            `${EMPTY_REPLIES} replies in a row from "${model.name}" were cut off with nothing in them, the last after ${call.outputTokens} tokens. ${fix}`,
          );
        }
        return { call, reply };
      }
      const { kind, message, adapted } = completion.fault;
      if (adapted) continue;
      if (kind === 'withdrawn') throw new Halted();
      this.history.countFailure(message);
      if (kind === 'overflow') known.promptLimit = Math.floor(0.8 * sizeOf(messages));
      tries[kind] = (tries[kind] ?? 0) + 1;
      if (tries[kind] >= Math.min(TRIES[kind], model.agent ? AGENT_TRIES : Infinity))
        throw giveUp(kind === 'blocked' ? message : `${tries[kind]} tries at one call failed. ${message}`);
    }
  }

  /** An embedding is a call like any other, with a vector for its reply. */
  async embed(embedder: Embedder, text: string, question: Signals & { operator: string }): Promise<number[]> {
    let vector: number[] = [];
    const model: Model = {
      name: embedder.name,
      weight: 0,
      contextTokens: undefined,
      maxOutputTokens: 1,
      price: (inputTokens) => embedder.price(inputTokens),
      acquire: () => Promise.resolve(() => undefined),
      async complete({ abort }) {
        const embedding = await embedder.embed(text, abort);
        if ('fault' in embedding) return embedding;
        vector = embedding.vector;
        const reply = { text: `A vector of ${vector.length} numbers`, reasoning: null, flaw: null };
        return { usage: embedding.usage, reply };
      },
    };
    await this.ask({ ...question, model, purpose: 'embedding', prompt: { sections: [{ parts: [text] }] } });
    return vector;
  }

  /** Lets models show again that they work, as after a resume. */
  reopen(): void {
    this.#experience.clear();
  }

  async #send(question: Question, messages: Message[]): Promise<Sent> {
    const { model, withdraw } = question;
    const release = await model.acquire(withdraw, this.history.row.id).catch(() => Promise.reject(new Halted()));
    try {
      withdraw.throwIfAborted();
      const tokens = tokenCeiling(messages);
      if (question.work)
        return await this.budget.withTurn(model, tokens, withdraw, (allowance) =>
          this.#complete(question, messages, { allowance }),
        );
      return await this.budget.withCall(
        model,
        { tokens, isEvaluators: Array.isArray(question.prompt) },
        withdraw,
        (maxOutputTokens) => this.#complete(question, messages, { maxOutputTokens }),
      );
    } finally {
      release();
    }
  }

  async #complete(
    question: Question,
    messages: Message[],
    limits: Pick<Request, 'maxOutputTokens' | 'allowance'>,
  ): Promise<Sent> {
    const { model, operator, purpose, temperature, work, withdraw, abort } = question;
    const [inputTokens, outputTokens] = [sizeOf(messages), limits.maxOutputTokens ?? 0];
    const estimate = { inputTokens, outputTokens, usd: model.price(inputTokens, outputTokens), estimated: true };
    const blank = {
      candidate: null,
      reply: null,
      reasoning: null,
      turn: null,
      draft: null,
      error: null,
      milliseconds: 0,
    };
    const call = this.history.openCall(
      { ...blank, ...estimate, operator, purpose, model: model.name, status: 'pending' },
      messages,
    );
    // A cost that is unknown would leave a dollar budget without a sum to check, so it counts as all that was allowed.
    const booked = (usage: Usage): Usage =>
      usage.usd === null && this.history.row.budget.usd !== undefined
        ? { ...usage, usd: limits.allowance?.usd ?? estimate.usd, estimated: true }
        : usage;
    const onProgress = ({ usage, ...turn }: Progress): void =>
      this.history.updateCall(call, {
        ...booked(usage),
        estimated: true,
        turn,
        draft: work?.draft(turn.changes) ?? null,
      });
    try {
      // Stored before it is sent, so that a crash cannot hide what it may cost.
      await this.history.commit();
      const started = performance.now();
      const request = { messages, search: call.search, problem: this.problem, ...limits, temperature, withdraw, abort };
      const completion = await model.complete({ ...request, workbench: work?.workbench(), onProgress });
      const { turn = null, usage } = completion;
      if (booked(usage) !== usage)
        this.history.warn(
          `"${model.name}" reported no cost, so its call counts as all that it was allowed. Give it prices in ramify.yaml.`,
        );
      this.history.closeCall(call, {
        ...outcomeOf(completion),
        ...booked(usage),
        turn,
        milliseconds: Math.round(performance.now() - started),
      });
      if (completion.warning) this.history.warn(completion.warning);
      const isTypical = 'reply' in completion && !Array.isArray(question.prompt);
      return { call, completion, replyTokens: isTypical ? call.outputTokens : undefined };
    } catch (error) {
      this.history.closeCall(call, { status: 'failed', error: messageOf(error) });
      throw error;
    }
  }
}
