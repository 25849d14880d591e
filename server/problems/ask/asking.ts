/**
 * `context.ask`. An evaluation that lacks answers ends with its questions, and is run again once they are answered. So no
 * key enters a sandbox, waiting holds no thread and no clock, and a remote worker needs no channel of its own.
 */
import { z } from 'zod';
import type { Asked, Job, Result, ScoreOptions, Scorer } from '../../../worker/job.ts';
import { sum } from '../../../worker/statistics.ts';
import { clean, clip } from '../../../worker/text.ts';
import { hashOf } from '../../hash.ts';
import type { Catalog } from '../../models/catalog.ts';
import type { Message, Model, Reply, Usage } from '../../models/model.ts';
import { stripReasoning } from '../../programs/replies/reasoning.ts';
import type { AnswerRow } from '../../store/schema.ts';
import type { Store } from '../../store/store.ts';
import type { Ask } from '../manifest.ts';
import type { Problem } from '../problem.ts';
import { respondentFor, TOO_LONG } from './respondent.ts';

/** Gets a reply, or rejects. */
export type Send = (model: Model, messages: Message[]) => Promise<{ reply: Reply; usage: Omit<Usage, 'estimated'> }>;

/** A question that no model has answered, where none may be asked. */
export class Unanswered extends Error {}

type Answer = Pick<AnswerRow, 'reply' | 'tokens' | 'usd'>;

/** Whose stored answers count, and where the others come from. */
interface Source extends Pick<Asked, 'model' | 'setup'> {
  fetch(key: string, messages: Message[]): Promise<Answer>;
}

const Turn = z.object({ role: z.enum(['system', 'user', 'assistant']), content: z.string() });
const Question = z
  .union([z.string().transform((content) => [{ role: 'user' as const, content }]), z.array(Turn).min(1)])
  .transform((turns): Message[] => turns.map(({ role, content }) => ({ role, parts: [clean(content)] })));

/** Ends an evaluation with this in its result. */
class Refused extends Error {
  constructor(readonly outcome: Partial<Result>) {
    super();
  }
}

function misuse(message: string): Refused {
  return new Refused({ status: 'error', blame: 'evaluator', error: `The evaluator failed: ${message}` });
}

function messagesOf(question: string): Message[] {
  const { data } = Question.safeParse(JSON.parse(question));
  if (!data) throw misuse(`context.ask() takes a text or a list of { role, content }, not ${clip(question, 200)}.`);
  // Providers refuse it, which would pause the search for good.
  if (data.some(({ parts }) => parts[0]?.trim())) return data;
  throw new Refused({ status: 'invalid', error: 'The prompt is empty.' });
}

function askedOf({ model, setup }: Source, answers: Answer[]): Asked {
  const prices = answers.map(({ usd }) => usd);
  const usd = prices.every((price) => price !== null) ? sum(prices) : null;
  return { model, setup, calls: answers.length, tokens: sum(answers.map(({ tokens }) => tokens)), usd };
}

/** Scores the jobs of one problem whose evaluator asks a model. */
export class Asking {
  constructor(
    private readonly problem: Problem,
    private readonly settings: Ask,
    private readonly scorer: Scorer,
    private readonly store: Store,
    private readonly catalog: Pick<Catalog, 'entries' | 'agents'>,
  ) {}

  /** Refuses where there is none. */
  get model(): Model {
    return respondentFor(this.settings, this.catalog).model;
  }

  /** Sends what has no stored answer. */
  paying(send: Send): Scorer {
    return this.#scorerFor(() => {
      const { model, setup } = respondentFor(this.settings, this.catalog);
      const fetch = async (key: string, prompt: Message[]): Promise<Answer> => {
        const { reply, usage } = await send(model, prompt);
        const row = {
          ...{ key, problem: this.problem.manifest.name, model: model.name, prompt, createdAt: new Date() },
          reply: reply.flaw === TOO_LONG ? null : clean(stripReasoning(reply.text)).trim(),
          ...{ tokens: usage.inputTokens + usage.outputTokens, usd: usage.usd },
        };
        return this.store.journal.retrying(() => this.store.answers.add(row));
      };
      return { model: model.name, setup, fetch };
    });
  }

  /** With the answers that an earlier evaluation had, whatever models there are now. Rejects with `Unanswered`. */
  replaying({ model = '', setup = '' }: Partial<Asked> = {}): Scorer {
    return this.#scorerFor(() => ({ model, setup, fetch: () => Promise.reject(new Unanswered()) }));
  }

  /** Spends nothing: an answer that is not stored is empty. */
  rehearsing(): Scorer {
    return this.#scorerFor(() => {
      const { model, setup } = respondentFor(this.settings, this.catalog);
      return { model: model.name, setup, fetch: () => Promise.resolve({ reply: '', tokens: 0, usd: 0 }) };
    });
  }

  #scorerFor(source: () => Source): Scorer {
    return {
      capacity: this.scorer.capacity,
      score: async (job, options) => this.#score(job, options, source()),
      close: () => Promise.resolve(),
    };
  }

  async #score(job: Job, options: ScoreOptions | undefined, source: Source): Promise<Result> {
    const known = new Map<string, Answer>();
    for (;;) {
      const answers = Object.fromEntries([...known].map(([question, { reply }]) => [question, reply ?? '']));
      const { questions, ...ran } = await this.scorer.score({ ...job, answers }, options);
      const result = { ...ran, asked: askedOf(source, [...known.values()]) };
      if (!questions) return result;
      try {
        for (const entry of await this.#answer(questions, known.size, source)) known.set(...entry);
      } catch (error) {
        if (error instanceof Refused) return { ...result, ...error.outcome };
        throw error;
      }
    }
  }

  async #answer(questions: string[], asked: number, source: Source): Promise<[question: string, Answer][]> {
    const { calls } = this.settings;
    if (asked + questions.length > calls) {
      throw misuse(
        `it asks more than the ${calls} questions that ask.calls allows. Raise that in problem.yaml, and keep the time out of prompts.`,
      );
    }
    const wanted = questions.map((question) => {
      const messages = messagesOf(question);
      return { question, messages, key: hashOf(JSON.stringify([this.problem.manifest.name, source.setup, messages])) };
    });
    const stored = await this.store.journal.retrying(() => this.store.answers.find(wanted.map(({ key }) => key)));
    const answering = wanted.map(async ({ question, messages, key }): Promise<[string, Answer]> => [
      question,
      stored.get(key) ?? (await source.fetch(key, messages)),
    ]);
    // One failure must not leave the others running unwatched. They are paid for, and kept.
    await Promise.allSettled(answering);
    const answers = await Promise.all(answering);
    if (answers.every(([, { reply }]) => reply !== null)) return answers;
    throw new Refused({ status: 'invalid', error: `${TOO_LONG}. Shorten it.` });
  }
}
