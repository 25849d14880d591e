/** A runner for agents: it takes their prompts from a server, and runs nothing but what its own settings name. */
import { setMaxListeners } from 'node:events';
import { findOnPath, sandboxAdvice } from '../../../worker/process/confinement.ts';
import { clip, messageOf } from '../../../worker/text.ts';
import type { Client } from '../../api/client.ts';
import type { LeaseRequest, PromptLease } from '../../api/types.ts';
import type { Environment } from '../../config.ts';
import { Refusal } from '../../errors.ts';
import type { AgentProfile } from '../../models/agent.ts';
import type { AgentSettings } from '../../models/config.ts';
import type { PromptAnswer } from '../../models/external.ts';
import { type Changes, TURN_LIMITS } from '../../models/turn.ts';
import { type Held, serveLeases } from '../leases.ts';
import { reachOf } from './reach.ts';
import { ANY_COMMAND, KINDS } from './table.ts';
import { type Agent, Turn } from './turn.ts';

export interface AgentOptions {
  env: Environment;
  sandbox: boolean;
  /** Files and folders of Ramify's and of the problem's. */
  own: string[];
  /** Addresses of Ramify's, beside the client's. */
  shut: string[];
  wanted?: Pick<LeaseRequest, 'problem' | 'search'>;
}

/** Refuses one that could not be started. */
export function prepare(settings: AgentSettings, { env, sandbox, own, shut }: AgentOptions): Agent {
  if (sandbox && process.platform !== 'darwin' && !findOnPath('bwrap'))
    throw new Refusal(
      `An agent needs a sandbox. ${sandboxAdvice()} Or else --no-sandbox runs it with all your rights.`,
    );
  const kind = settings.agent ? KINDS[settings.agent] : ANY_COMMAND;
  const addresses = shut.filter((address) => URL.canParse(address)).map((address) => new URL(address));
  return { settings, kind, reach: reachOf(settings, kind, env, own), env, isSandboxed: sandbox, shut: addresses };
}

function profileOf({ name, model, priced, use, weight, evaluations }: AgentSettings): AgentProfile {
  return { name, model, priced, use, weight, evaluations };
}

/** Tells the server of an agent, so that a search can name it at once. */
export async function announce(client: Client, settings: AgentSettings): Promise<void> {
  await client.json('POST', '/external/prompts', { body: { agent: profileOf(settings), search: '' } });
}

/** Resolves once `stop` has aborted, and what the turns in flight had written is handed in. */
export async function serveAgent(
  client: Client,
  settings: AgentSettings,
  options: AgentOptions,
  stop: AbortSignal,
): Promise<void> {
  async function perform(lease: PromptLease, held: Held): Promise<PromptAnswer> {
    const score = async (changes: Changes): Promise<string> =>
      (await client.json<{ report: string }>('POST', `${held.path}/evaluations`, { body: { changes } })).report;
    try {
      const turn = new Turn(prepare(settings, { ...options, shut: [client.url, ...options.shut] }), lease);
      held.progress = () => turn.progress;
      return await turn.run(score, held.over);
    } catch (error) {
      const message = clip(`"${settings.name}" could not be started. ${messageOf(error)}`, TURN_LIMITS.characters);
      return { reply: '', cutoff: { cause: 'blocked', message } };
    }
  }

  // With 0 for no limit, fetch refuses the signal on Node 20.
  setMaxListeners(Infinity, stop);
  // Questions have lanes of their own, since a turn may wait for an evaluator that asks one.
  const lanes = [true, false].flatMap((tools) => Array.from({ length: settings.concurrency }, () => tools));
  await Promise.all(
    lanes.map((tools) =>
      serveLeases(
        client,
        { kind: 'prompts', wanted: { ...options.wanted, agent: profileOf(settings), tools }, perform },
        stop,
      ),
    ),
  );
}
