import { sum } from '../../../worker/statistics.ts';
import { Refusal } from '../../errors.ts';
import type { Message, Model } from '../../models/model.ts';
import { estimateTokens } from '../../models/tokens.ts';
import { sourcesOf } from '../../programs/program.ts';
import type { Store } from '../../store/store.ts';
import type { Account } from '../../store/values.ts';
import type { NewSearch } from '../create.ts';
import { modelsOf, Run, type RunInputs } from '../engine/run.ts';
import { Halted } from '../halted.ts';
import { History } from '../history/history.ts';
import { addDollars } from '../history/usage.ts';
import { sizeOf } from '../prompt/build.ts';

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
async function firstPrompt(store: Store, { row, inputs, seeds }: NewSearch, signal: AbortSignal): Promise<Message[]> {
  const settings = { ...row.settings, modelShare: 1, polish: false };
  const history = new History(store, { ...row, settings, budget: {}, concurrency: 1 });
  history.close();
  for (const program of seeds) history.admit({ operator: 'seed', program });
  let run: Run | undefined;
  return new Promise<Message[]>((resolve, reject) => {
    const listening = (model: Model): Model => ({
      name: model.name,
      weight: model.weight,
      agent: model.agent,
      contextTokens: model.contextTokens,
      maxOutputTokens: model.maxOutputTokens,
      price: (input, output) => model.price(input, output),
      acquire: () => Promise.resolve(() => undefined),
      complete: ({ messages }) => (resolve(messages), Promise.reject(new Halted())),
    });
    signal.addEventListener('abort', () => reject(signal.reason));
    const scorer = inputs.asking?.rehearsing() ?? inputs.scorer;
    run = new Run(history, { ...inputs, scorer, asking: undefined, models: inputs.models.map(listening) });
    void run.on('idle', () => reject(new Refusal(history.row.reason ?? ''))).start();
  }).finally(() => void run?.close(0));
}

/** The first prompt of a search, and what its budget would roughly cost. */
export async function estimate(store: Store, search: NewSearch, signal: AbortSignal): Promise<Estimate> {
  const { models, problem, asking } = search.inputs;
  if (models.length === 0 && !asking)
    return {
      messages: [],
      inputTokens: 0,
      calls: 0,
      tokens: 0,
      usd: 0,
      basis: 'No model is in use, so nothing is paid for.',
    };
  const messages = models.length > 0 ? await firstPrompt(store, search, signal) : [];
  const agent = modelsOf(search.inputs).find((model) => model.agent);
  if (agent) {
    const { candidates = Infinity, calls = Infinity, tokens = null, usd = null } = search.row.budget;
    const turns = Math.min(candidates, calls);
    const basis = `"${agent.name}" is an agent, and what its turns use cannot be told beforehand. A token or dollar budget limits them.`;
    return { messages, inputTokens: sizeOf(messages), calls: turns < Infinity ? turns : null, tokens, usd, basis };
  }
  const programTokens = estimateTokens(sourcesOf(problem.seed).flat().join('\n'));
  const [input, output] = [sizeOf(messages) + Math.round(LATER_PROGRAMS * programTokens), programTokens + PROSE_TOKENS];
  const prices = models.map((model) => model.price(input, output));
  const writing = {
    calls: 1,
    tokens: input + output,
    usd: prices.includes(null) ? null : Math.max(...(prices as number[])),
  };
  const asked = await askedPerCandidate(store, search.inputs, programTokens);
  const parts = [models.length > 0 ? writing : [], asked ?? []].flat();
  const each = { calls: sum(parts.map(({ calls }) => calls)), tokens: sum(parts.map(({ tokens }) => tokens)) };
  const price = parts.map(({ usd }) => usd).reduce(addDollars, 0);
  const {
    candidates = Infinity,
    calls = Infinity,
    evaluations = Infinity,
    tokens = Infinity,
    usd = Infinity,
  } = search.row.budget;
  const most = Math.floor(
    Math.min(candidates, evaluations, calls / each.calls, tokens / each.tokens, price ? usd / price : Infinity),
  );
  const isBounded = Number.isFinite(most);
  return {
    messages,
    inputTokens: sizeOf(messages),
    calls: isBounded ? most * each.calls : null,
    tokens: isBounded ? most * each.tokens : null,
    usd: isBounded && price !== null ? most * price : null,
    basis:
      `One call for each candidate, of ${input} tokens in and ${output} out, to the most expensive model. ` +
      (asked ? `Its evaluator makes ${asked.calls} more, of ${asked.tokens} tokens in all. ` : '') +
      'Reasoning, auxiliary calls and programs that grow cost more; model-free steps cost nothing. ' +
      'Only a token or dollar budget is a promise.',
  };
}

/** As the check measured it, or else a guess from the limit on questions. */
async function askedPerCandidate(
  store: Store,
  { problem, asking }: RunInputs,
  programTokens: number,
): Promise<Omit<Account, 'name'> | undefined> {
  const calls = problem.manifest.ask?.calls;
  if (!asking || !calls) return undefined;
  const [input, output] = [calls * (programTokens + PROSE_TOKENS), calls * PROSE_TOKENS];
  const { check } = (await store.problems.byHash(problem.hash)) ?? {};
  return check?.asked ?? { calls, tokens: input + output, usd: asking.model.price(input, output) };
}

/** What it would roughly cost to run each of the searches so many times. The basis is that of the longest prompt. */
export async function estimateAll(
  store: Store,
  searches: NewSearch[],
  times: number,
  signal: AbortSignal,
): Promise<Omit<Estimate, 'messages' | 'inputTokens'>> {
  const estimates = await Promise.all(searches.map((search) => estimate(store, search, signal)));
  const total = (measure: 'calls' | 'tokens' | 'usd'): number | null => {
    const amounts = estimates.map((each) => each[measure]);
    return amounts.every((amount) => amount !== null) ? times * sum(amounts) : null;
  };
  const basis = estimates.toSorted((a, b) => b.inputTokens - a.inputTokens)[0]?.basis ?? '';
  return { calls: total('calls'), tokens: total('tokens'), usd: total('usd'), basis };
}
