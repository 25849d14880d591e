/** Commands with a coding agent: they hold a runner for it, for as long as they last. */
import { resolve } from 'node:path';
import type { Client } from '../api/client.ts';
import { addressOf, type Environment, readConfig } from '../config.ts';
import { namedAgents, readModelConfig } from '../models/config.ts';
import type { AgentOptions } from '../runner/agents/serve.ts';
import { interrupt } from './interrupt.ts';

export interface AgentPlan {
  environment: Environment;
  /** A server of our own gets all that ramify.yaml lists. Another gets only those that `--agent` names. */
  isOwnServer: boolean;
  sandbox?: boolean;
  wanted?: AgentOptions['wanted'];
  /** Where the problem lies. */
  folder?: string;
}

/** Those of this command. */
let agentsAtWork: { done: AbortController; served: Promise<unknown> } | undefined;

/** Ends the turns in flight, and hands in what they have written. False if the command has no agents. */
export async function dismissAgents(): Promise<boolean> {
  agentsAtWork?.done.abort();
  return (await agentsAtWork?.served) !== undefined;
}

export async function withAgents(client: Client, plan: AgentPlan, work: () => Promise<void>): Promise<void> {
  const { environment: env, isOwnServer, sandbox = true, wanted, folder = '.' } = plan;
  const named = namedAgents(env);
  if (!isOwnServer && named.length === 0) return work();
  const { host, port, database, modelsFile } = readConfig(env);
  const { agents: listed } = readModelConfig({ file: modelsFile, env });
  const agents = listed.filter(({ name }) => isOwnServer || named.includes(name));
  if (agents.length === 0) return work();

  const { announce, prepare, serveAgent } = await import('../runner/agents/serve.ts');
  const own = ['.', folder, database.folder, modelsFile ?? 'ramify.yaml'].map((path) => resolve(path));
  const options = { env, sandbox, own, shut: [addressOf(host, port), database.url ?? ''], wanted };
  // One that ramify.yaml merely lists must not keep other work from starting. It says what it lacks once it is called.
  for (const agent of agents) if (named.includes(agent.name)) prepare(agent, options);
  for (const agent of agents) await announce(client, agent);
  const done = new AbortController();
  const served = Promise.all(agents.map((agent) => serveAgent(client, agent, options, done.signal)));
  served.catch(interrupt);
  agentsAtWork = { done, served };
  await work().finally(dismissAgents);
}
