import { clean } from '../../worker/text.ts';
import type { LeaseQueue } from '../lease-queue.ts';
import { textOf, type Completion, type Model, type Request } from './model.ts';
import { AGENT_NAMES } from './settings.ts';
import { estimateTokens } from './tokens.ts';
import type { Cutoff, Progress } from './turn.ts';

export const EXTERNAL = 'external';

export interface Prompt extends Pick<Request, 'messages' | 'workbench' | 'allowance' | 'onProgress'> {
  /** The one that it is for. Without one, it is for the model `external`. */
  agent?: string;
}

export interface PromptAnswer {
  reply: string;
  progress?: Progress;
  cutoff?: Cutoff;
}

export type PromptQueue = LeaseQueue<Prompt, PromptAnswer>;

const FREE = { inputTokens: 0, outputTokens: 0, usd: 0, estimated: false };

function unmetered(name: string, complete: Model['complete']): Model {
  const acquire = (): Promise<() => void> => Promise.resolve(() => undefined);
  return { name, weight: 1, contextTokens: undefined, maxOutputTokens: undefined, price: () => 0, acquire, complete };
}

/** A person or an agent, who takes prompts over HTTP and posts replies. */
export function externalModel(queue: PromptQueue, problem: string): Model {
  return unmetered(
    EXTERNAL,
    async ({ messages, search, maxOutputTokens = Infinity, withdraw, abort }): Promise<Completion> => {
      const text = await queue.offer({ messages }, { problem, search }, { withdraw, abort }).then(
        ({ reply }) => clean(reply),
        () => undefined,
      );
      if (text === undefined)
        return { fault: { kind: 'withdrawn', message: 'Withdrawn before anybody answered.' }, usage: FREE };
      const inputTokens = estimateTokens(messages.map(textOf).join('\n'));
      const usage = {
        inputTokens,
        outputTokens: Math.min(estimateTokens(text), maxOutputTokens),
        usd: 0,
        estimated: true,
      };
      return { reply: { text, reasoning: null, flaw: null }, usage };
    },
  );
}

/** Stands where a stored search names a model that the settings no longer have, and pauses it with that reason. */
export function missingModel(name: string): Model {
  const fix = AGENT_NAMES.some((agent) => agent === name)
    ? `Resume with --agent ${name}.`
    : 'Add it again, on the Models page or in ramify.yaml, and resume.';
  const message = `The model "${name}" is no longer configured. ${fix}`;
  return unmetered(name, () => Promise.resolve({ fault: { kind: 'blocked', message }, usage: FREE }));
}
