/** A coding agent as a model. The server knows only its name: a runner takes its prompts, and has the command. */
import { z } from 'zod';
import { findOnPath } from '../../worker/process/confinement.ts';
import { strict } from '../validate.ts';
import type { Environment } from './address.ts';
import type { PromptAnswer, PromptQueue } from './external.ts';
import type { Completion, Model, Request } from './model.ts';
import { AGENT_NAMES, agentTraits } from './settings.ts';
import { type Progress, withNote } from './turn.ts';
import { costOf } from './usage.ts';

export const AgentProfile = strict({
  name: z.string().trim().min(1).max(200),
  model: z.string().max(200).optional().describe('The one that it is told to use'),
  priced: z.boolean().describe('Its turns are reported with their cost'),
  ...agentTraits,
});
export type AgentProfile = z.output<typeof AgentProfile>;

/** An agent chooses its own model, so what a call may cost is reckoned at the rates of a dear one. */
const DEAR = { input: 15, output: 75 };

const RUNNER_GONE = { cause: 'crash', message: 'The turn was cut short: its search or its runner has ended.' } as const;

/** Names the agents that are installed, by looking alone. */
export function agentsOnPath({ PATH = '' }: Environment): string[] {
  return AGENT_NAMES.filter((name) => PATH && findOnPath(name, PATH));
}

export function agentHint(env: Environment): string | undefined {
  const [name] = agentsOnPath(env);
  return name && `${name} is on your PATH. To have it write the candidates, add --agent ${name}.`;
}

function completionOf({ reply, progress, cutoff }: PromptAnswer, { workbench, withdraw }: Request): Completion {
  const { usage, changes, transcript }: Progress = progress ?? {
    usage: { inputTokens: 0, outputTokens: 0, usd: null, estimated: true },
    changes: {},
    transcript: [],
  };
  const turn = withNote({ changes, transcript }, cutoff?.message);
  // What it had written is paid for, however the turn ended.
  if (!cutoff || (workbench && Object.values(changes).some((text) => text !== null)))
    return { reply: { text: reply, reasoning: null, flaw: null }, usage, turn };
  const { cause, message } = cutoff;
  if (cause === 'limit' && workbench) return { reply: { text: reply, reasoning: null, flaw: message }, usage, turn };
  const kind = withdraw.aborted ? 'withdrawn' : cause === 'blocked' ? 'blocked' : 'transient';
  return { fault: { kind, message }, usage, turn };
}

export function agentModel({ name, priced, weight, evaluations }: AgentProfile, queue: PromptQueue): Model {
  return {
    name,
    weight,
    agent: { evaluations },
    contextTokens: undefined,
    maxOutputTokens: undefined,
    price: (input, output) => costOf(priced ? DEAR : undefined, input, output),
    acquire: () => Promise.resolve(() => undefined),
    async complete(request) {
      const { messages, workbench, allowance, problem = '', search, withdraw, abort } = request;
      let progress: Progress | undefined;
      const onProgress = (latest: Progress): void => request.onProgress?.((progress = latest));
      const answer = await queue
        .offer(
          { messages, agent: name, workbench, allowance, onProgress },
          { problem, search },
          { withdraw, abort, once: true },
        )
        .catch((): PromptAnswer => ({ reply: '', progress, cutoff: RUNNER_GONE }));
      if (answer.progress || !withdraw.aborted) return completionOf(answer, request);
      const usage = { inputTokens: 0, outputTokens: 0, usd: priced ? 0 : null, estimated: false };
      return { fault: { kind: 'withdrawn', message: 'Withdrawn before the agent began.' }, usage };
    },
  };
}
