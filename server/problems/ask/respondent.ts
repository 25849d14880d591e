/** The model that answers an evaluator's questions. */
import { Refusal } from '../../errors.ts';
import { hashOf } from '../../hash.ts';
import type { Catalog } from '../../models/catalog.ts';
import { CUT_OFF } from '../../models/flaws.ts';
import type { Completion, Model } from '../../models/model.ts';
import { stripReasoning } from '../../programs/replies/reasoning.ts';
import { suggest } from '../../validate.ts';
import type { Ask } from '../manifest.ts';

export const TOO_LONG = 'The prompt is longer than the model takes';

export interface Respondent {
  model: Model;
  /** The same for as long as its answers can be used again. */
  setup: string;
}

/** A prompt that is too long is its writer's fault. An answer that had no room to begin is not. */
function blamed(completion: Completion, name: string, cap: number): Completion {
  const { usage } = completion;
  if ('fault' in completion)
    return completion.fault.kind === 'overflow'
      ? { usage, reply: { text: '', reasoning: null, flaw: TOO_LONG } }
      : completion;
  const { flaw, text } = completion.reply;
  if (!flaw?.startsWith(CUT_OFF) || stripReasoning(text).trim()) return completion;
  const message = `"${name}" used all its ${cap} tokens before it began to answer the evaluator. Lower its reasoning effort, or raise ask.maxTokens in problem.yaml.`;
  return { usage, fault: { kind: 'blocked', message } };
}

/** Refuses where the operator has set up no such model, or keeps it for searches. */
export function respondentFor(
  { model: wanted, maxTokens }: Ask,
  { entries, agents }: Pick<Catalog, 'entries' | 'agents'>,
): Respondent {
  const allowed = [...entries, ...agents].filter(({ settings }) => settings.use !== 'search');
  const usual = allowed.find(({ settings }) => settings.use === 'ask') ?? allowed[0];
  const entry = wanted === undefined ? usual : allowed.find(({ model }) => model.name === wanted);
  if (!entry) {
    const names = allowed.map(({ model }) => model.name);
    throw new Refusal(
      wanted === undefined || !usual
        ? 'This evaluator asks a model, and there is none that it may use. Add one on the Models page, with RAMIFY_MODEL or in ramify.yaml.'
        : `ask.model: evaluators may use no model "${wanted}". ${suggest(wanted, names)}`,
    );
  }
  const { model, settings } = entry;
  const cap = Math.max(model.minOutputTokens ?? 0, Math.min(maxTokens, model.maxOutputTokens ?? Infinity));
  const identity =
    'address' in settings
      ? [settings.address.url, settings.model, settings.parameters]
      : [settings.name, settings.model];
  return {
    setup: hashOf(JSON.stringify([...identity, cap])).slice(0, 16),
    model: {
      name: model.name,
      weight: 0,
      agent: model.agent,
      contextTokens: undefined,
      // A budget that lowered the cap would change the score.
      maxOutputTokens: cap,
      minOutputTokens: cap,
      price: (inputTokens, outputTokens) => model.price(inputTokens, outputTokens),
      acquire: (signal, search) => model.acquire(signal, search),
      complete: async (request) =>
        blamed(await model.complete({ ...request, maxOutputTokens: cap, temperature: 0 }), model.name, cap),
    },
  };
}
