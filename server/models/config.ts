import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { LineCounter, parseDocument } from 'yaml';
import { messageOf } from '../../worker/text.ts';
import { readSettingsText } from '../config.ts';
import { Refusal } from '../errors.ts';
import { suggest, validate } from '../validate.ts';
import {
  type Address,
  type Environment,
  expand,
  locateModel,
  locateSaved,
  locateService,
  variable,
} from './address.ts';
import { agentHint, type AgentProfile } from './agent.ts';
import { listedAt, listedContextOf } from './listing.ts';
import { providerAt, providers } from './providers.ts';
import type { SavedModel } from './saved.ts';
import {
  AGENT_NAMES,
  type AgentEntry,
  agentEntry,
  type EmbeddingsEntry,
  type Location,
  type ModelEntry,
  modelEntry,
  type SettingsFile,
  settingsFile,
} from './settings.ts';

type Located<Entry> = Omit<Entry, keyof Location> & { model: string; address: Address; listedAs: string | undefined };

export type ModelSettings = Located<ModelEntry> & { name: string };
/** Its paths start at `folder`. */
export type AgentSettings = AgentEntry & AgentProfile & { folder: string };
export type EmbeddingsSettings = Located<EmbeddingsEntry>;
export interface ResearchSettings {
  address: Address;
  timeoutSeconds: number;
}

/** Holds keys: never log or store it. */
export interface ModelConfig {
  models: ModelSettings[];
  agents: AgentSettings[];
  embeddings: EmbeddingsSettings | undefined;
  research: ResearchSettings | undefined;
  /** What the operator should be told at start. */
  notes: string[];
}

const DEFAULT_FILES = ['ramify.yaml', 'ramify.yml'];

/** Reads `file`, which must exist, or else ramify.yaml if there is one; and what RAMIFY_MODEL and RAMIFY_AGENT name. */
export function readModelConfig(options: { file?: string; env: Environment }): ModelConfig {
  const { env, file = DEFAULT_FILES.find((name) => existsSync(name)) } = options;
  const { models: entries, embeddings, research }: SettingsFile = file === undefined ? {} : readSettings(file);

  const folder = dirname(resolve(file ?? 'ramify.yaml'));
  const [models, agents]: [ModelSettings[], AgentSettings[]] = [[], []];
  for (const [index, entry] of (entries ?? []).entries()) {
    if ('args' in entry) agents.push(settleAgent(entry, folder, `${file}: models[${index}]`));
    else models.push(settle(entry, env, `${file}: models[${index}]`));
  }
  for (const name of namedAgents(env)) {
    const known = agents.map((listed) => listed.name);
    if (known.includes(name)) continue;
    const entry = agentEntry.safeParse({ agent: name }).data;
    if (!entry) {
      const fix = suggest(name, [...new Set([...AGENT_NAMES, ...known])]);
      throw new Refusal(`There is no agent "${name}". ${fix} Any other program needs an entry in ramify.yaml.`);
    }
    agents.push(settleAgent(entry, folder, '--agent'));
  }
  const names = [...models, ...agents].map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new Refusal(`${file}: two models are called "${repeated}". Give each its own name.`);

  const model = variable(env, 'RAMIFY_MODEL');
  if (model && !names.includes(model) && !models.some((listed) => listed.model === model)) {
    models.unshift(settle(validate(modelEntry, { model }, 'RAMIFY_MODEL'), env, `RAMIFY_MODEL is "${model}"`));
  }

  const unused = ['OPENAI_API_KEY', 'OPENAI_BASE_URL'].find((name) => variable(env, name));
  const hints = [
    unused &&
      `${unused} is set, but no model is named, so none is used. Set RAMIFY_MODEL to the id of a model, or add one on the Models page.`,
    agentHint(env),
  ];
  return {
    models,
    agents,
    embeddings: embeddings ? locate(embeddings, env, `${file}: embeddings`) : undefined,
    research: research
      ? { address: locateService(research, env, `${file}: research`), timeoutSeconds: research.timeoutSeconds }
      : undefined,
    notes: models.length + agents.length > 0 ? [] : hints.filter((hint) => hint !== undefined),
  };
}

/** Those that `--agent` asks for. */
export function namedAgents(env: Environment): string[] {
  return variable(env, 'RAMIFY_AGENT')?.match(/[^\s,]+/g) ?? [];
}

export function settleSaved(saved: SavedModel): ModelSettings {
  return settle(validate(modelEntry, saved, 'request'), {}, 'name', locateSaved(saved));
}

function locate<Entry extends Location & { model: string }>(
  entry: Entry,
  env: Environment,
  where: string,
  address = locateModel(entry, env, where),
): Located<Entry> {
  const { provider, baseUrl, apiKey, apiKeyEnv, headers, ...rest } = entry;
  const listedAs = (provider && providers[provider].listedAs) ?? listedAt(address.url);
  return { ...rest, model: expand(entry.model, env, where), address, listedAs };
}

export function unreserved(name: string, where: string): string {
  if (name !== 'external') return name;
  throw new Refusal(`${where}: the name "external" is kept for replies that are posted over HTTP. Choose another.`);
}

function settleAgent(entry: AgentEntry, folder: string, where: string): AgentSettings {
  const priced = entry.prices !== undefined || entry.agent === 'claude' || entry.agent === 'opencode';
  return { ...entry, name: unreserved(entry.name ?? entry.agent ?? '', where), priced, folder };
}

function settle(entry: ModelEntry, env: Environment, where: string, address?: Address): ModelSettings {
  const located = locate(entry, env, where, address);
  const name = unreserved(entry.name ?? located.model, where);
  const provider = entry.provider ? providers[entry.provider] : providerAt(located.address.url);
  const contextTokens = entry.contextTokens ?? listedContextOf(located);
  return { ...located, name, contextTokens, capField: entry.capField ?? provider?.capField };
}

function readSettings(file: string): SettingsFile {
  const lineCounter = new LineCounter();
  // The parser's pretty errors quote the line, which may hold a key.
  const document = parseDocument(readSettingsText(file), {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'error',
  });
  const [error] = document.errors;
  if (error) throw new Refusal(`${file}, line ${lineCounter.linePos(error.pos[0]).line}: ${error.message}`);
  try {
    return validate(settingsFile, document.toJS() ?? {}, file);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(`${file}: ${messageOf(error)}`);
  }
}
