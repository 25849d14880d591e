import type { Message, Model } from '../models/model.ts';
import { estimateTokens } from '../models/tokens.ts';
import { sourcesOf } from '../programs/program.ts';
import { Refusal } from '../errors.ts';
import { Halted } from './halted.ts';
import { Loop } from './loop.ts';
import type { Outfit } from './outfitter.ts';
import { sizeOf } from './prompt/build.ts';
import { Recorder } from './recorder.ts';
import { Workshop } from './workshop.ts';

/** A reply's words beside its code. */
const PROSE_TOKENS = 100;
/** Later prompts show a further program or two. */
const LATER_PROGRAMS = 1.5;

export interface Estimate {
  messages: Message[];
  inputTokens: number;
  calls: number | null;
  tokens: number | null;
  usd: number | null;
  basis: string;
}

/** Runs the search up to its first call, with nothing stored and nothing sent. */
async function firstPrompt({ row, supplies, seeds }: Outfit, signal: AbortSignal): Promise<Message[]> {
  let messages: Message[] = [];
  let trouble: string | undefined;
  const listening = (model: Model): Model => ({
    name: model.name,
    weight: model.weight,
    contextTokens: model.contextTokens,
    maxOutputTokens: model.maxOutputTokens,
    price: (input, output) => model.price(input, output),
    acquire: () => Promise.resolve(() => undefined),
    complete(request) {
      if (messages.length === 0) messages = request.messages;
      return Promise.reject(new Halted());
    },
  });
  const recorder = new Recorder(supplies.store, { ...row, budget: {}, settings: { ...row.settings, modelShare: 1 } });
  recorder.seal();
  for (const program of seeds) recorder.admit({ operator: 'seed', program });
  const supervisor = {
    closing: signal,
    abandoned: signal,
    pause: (reason: string) => (trouble = reason),
    wake: () => undefined,
  };
  const loop = new Loop(new Workshop(recorder, { ...supplies, models: supplies.models.map(listening) }, supervisor));
  await loop.finishPending();
  if (!recorder.population.best) throw new Refusal(`The seed did not score: ${recorder.population.get(0).error}`);
  await loop.start(signal);
  if (trouble) throw new Refusal(trouble);
  return messages;
}

/** The first prompt of a search, and what its budget would roughly cost. */
export async function preview(outfit: Outfit, signal: AbortSignal): Promise<Estimate> {
  const { models, problem } = outfit.supplies;
  if (models.length === 0)
    return {
      messages: [],
      inputTokens: 0,
      calls: 0,
      tokens: 0,
      usd: 0,
      basis: 'No model is in use, so nothing is paid for.',
    };
  const messages = await firstPrompt(outfit, signal);
  const programTokens = estimateTokens(sourcesOf(problem.seed).flat().join('\n'));
  const [input, output] = [sizeOf(messages) + Math.round(LATER_PROGRAMS * programTokens), programTokens + PROSE_TOKENS];
  const prices = models.map((model) => model.price(input, output));
  const price = prices.includes(null) ? null : Math.max(...(prices as number[]));
  const {
    candidates = Infinity,
    calls = Infinity,
    evaluations = Infinity,
    tokens = Infinity,
    usd = Infinity,
  } = outfit.row.budget;
  const most = Math.floor(
    Math.min(candidates, calls, evaluations, tokens / (input + output), price ? usd / price : Infinity),
  );
  const isBounded = Number.isFinite(most);
  return {
    messages,
    inputTokens: sizeOf(messages),
    calls: isBounded ? most : null,
    tokens: isBounded ? most * (input + output) : null,
    usd: isBounded && price !== null ? most * price : null,
    basis:
      `One call for each candidate, of ${input} tokens in and ${output} out, to the dearest model. Reasoning, auxiliary ` +
      'calls and programs that grow cost more; model-free steps cost nothing. Only a token or dollar budget is a promise.',
  };
}
