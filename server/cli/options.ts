import { Command, InvalidArgumentError, Option } from 'commander';
import { quoted } from '../../worker/text.ts';
import type { Budget } from '../api/types.ts';
import type { Environment } from '../config.ts';
import { AGENT_NAMES } from '../models/settings.ts';
import { FEATURED, FROM_PAPERS } from '../search/strategy/presets.ts';

export interface ServerOptions {
  port?: string;
  host?: string;
  data?: string;
  databaseUrl?: string;
  config?: string;
  runtimes?: string;
  model?: string;
  agent?: string[];
  sandbox?: boolean;
}

export interface ClientOptions extends ServerOptions {
  url?: string;
  json?: boolean;
}

export function number(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError('Give a number, such as 50 or 0.5.');
  return Number(text);
}

export function count(text: string): number {
  if (!Number.isSafeInteger(Number(text)) || Number(text) < 1)
    throw new InvalidArgumentError('Give a whole number above 0, such as 50.');
  return Number(text);
}

export function names(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

export function jsonObject(text: string): Record<string, never> {
  try {
    return JSON.parse(text) as Record<string, never>;
  } catch {
    throw new InvalidArgumentError(`Give JSON, such as '{"islands": 8}'.`);
  }
}

/** A command with the flags that stand in for settings. */
export function serverCommand(name: string): Command {
  return new Command(name)
    .optionsGroup('Server:')
    .option('--port <port>', 'PORT')
    .option('--host <host>', 'HOST')
    .option('--data <folder>', 'RAMIFY_DATA')
    .option('--database-url <url>', 'DATABASE_URL')
    .option('--config <file>', 'RAMIFY_CONFIG: the file of models, ramify.yaml by default')
    .option('--runtimes <names>', 'RAMIFY_RUNTIMES')
    .option('--model <name>', 'RAMIFY_MODEL')
    .optionsGroup('Options:');
}

export function noSandbox(): Option {
  return new Option('--no-sandbox', "run agents and a repository's commands with all your rights");
}

export function agentFlag(): Option {
  return new Option('--agent <name>', `RAMIFY_AGENT: ${AGENT_NAMES.join(', ')}, or an entry of ramify.yaml`).argParser(
    (text: string, earlier: string[] = []) => [...earlier, ...names(text)],
  );
}

/** With `--agent`, a search uses no model but those that the flags name. */
export function modelsOf({ models, model, agent }: ServerOptions & { models?: string[] }): string[] | undefined {
  return agent ? [...agent, ...(models ?? (model ? [model] : []))] : models;
}

export function clientCommand(name: string): Command {
  return serverCommand(name)
    .option('--url <url>', 'RAMIFY_URL: the server to use. By default the one on HOST and PORT, or else one of its own')
    .option('--json', 'print the result as JSON');
}

export function flagsOf(options: ClientOptions): Environment {
  return {
    PORT: options.port,
    HOST: options.host,
    RAMIFY_DATA: options.data,
    DATABASE_URL: options.databaseUrl,
    RAMIFY_CONFIG: options.config,
    RAMIFY_RUNTIMES: options.runtimes,
    RAMIFY_MODEL: options.model,
    RAMIFY_AGENT: options.agent?.join(),
    RAMIFY_URL: options.url,
  };
}

export const STRATEGIES = `${FEATURED.join(', ')}; or, from the papers, ${FROM_PAPERS.join(', ')}`;

export const OUT = ['-o, --out <path>', 'file or folder to write the best program to'] as const;

/** A command to type, with the flags that lead it to the same server and data. */
export function commandLine(command: string, options: ClientOptions & { out?: string }): string {
  const flags = (['url', 'host', 'port', 'data', 'config', 'runtimes', 'model', 'agent', 'out'] as const).flatMap(
    (name) => (options[name] === undefined ? [] : [`--${name}`, quoted(String(options[name]))]),
  );
  // The address may hold a password. An empty one chooses the embedded database.
  const database = options.databaseUrl === undefined ? [] : ['--database-url', options.databaseUrl ? 'URL' : "''"];
  return ['ramify', command, ...flags, ...database, ...(options.sandbox === false ? ['--no-sandbox'] : [])].join(' ');
}

export function withBudget(command: Command): Command {
  return command
    .optionsGroup('Budget:')
    .option('--candidates <count>', 'attempts, repairs too', count)
    .option('--calls <count>', 'requests to models', count)
    .option('--evaluations <count>', 'scorings on the train split', count)
    .option('--tokens <count>', 'tokens in and out', count)
    .option('--usd <dollars>', 'needs models with prices', number)
    .option('--seconds <seconds>', 'time spent running', number)
    .option('--target-score <score>', 'end once the best is this good', number)
    .option('--patience <count>', 'end after this many candidates without a new best', count)
    .optionsGroup('Options:');
}

export function budgetOf({
  candidates,
  calls,
  evaluations,
  tokens,
  usd,
  seconds,
  targetScore,
  patience,
}: Budget): Budget {
  return { candidates, calls, evaluations, tokens, usd, seconds, targetScore, patience };
}
