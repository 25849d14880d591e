import { existsSync } from 'node:fs';
import { LineCounter, parseDocument } from 'yaml';
import { messageOf } from '../../worker/text.ts';
import { readSettingsText } from '../config.ts';
import { Refusal } from '../errors.ts';
import { validate } from '../validate.ts';
import {
  type Address,
  type Environment,
  expand,
  locateModel,
  locateSaved,
  locateService,
  variable,
} from './address.ts';
import { listedContextOf } from './listing.ts';
import { providerAt, providers } from './providers.ts';
import type { SavedModel } from './saved.ts';
import {
  type EmbeddingsEntry,
  type Location,
  type ModelEntry,
  modelEntry,
  type SettingsFile,
  settingsFile,
} from './settings.ts';

type Located<Entry> = Omit<Entry, keyof Location> & { model: string; address: Address; listedAs: string | undefined };

export type ModelSettings = Located<ModelEntry> & { name: string };
export type EmbeddingsSettings = Located<EmbeddingsEntry>;
export interface ResearchSettings {
  address: Address;
  timeoutSeconds: number;
}

/** Holds keys: never log or store it. */
export interface ModelConfig {
  models: ModelSettings[];
  embeddings: EmbeddingsSettings | undefined;
  research: ResearchSettings | undefined;
  /** What the operator should be told at start. */
  notes: string[];
}

const DEFAULT_FILES = ['ramify.yaml', 'ramify.yml'];

/** Reads `file`, which must exist, or else ramify.yaml if there is one; and the model that RAMIFY_MODEL names. */
export function readModelConfig(options: { file?: string; env: Environment }): ModelConfig {
  const { env, file = DEFAULT_FILES.find((name) => existsSync(name)) } = options;
  const { models: entries, embeddings, research }: SettingsFile = file === undefined ? {} : readSettings(file);

  const models = (entries ?? []).map((entry, index) => settle(entry, env, `${file}: models[${index}]`));
  const repeated = models.find(({ name }, index) => models.findIndex((other) => other.name === name) < index);
  if (repeated) throw new Refusal(`${file}: two models are called "${repeated.name}". Give each its own name.`);

  const model = variable(env, 'RAMIFY_MODEL');
  if (model && !models.some((listed) => listed.name === model || listed.model === model)) {
    models.unshift(settle(validate(modelEntry, { model }, 'RAMIFY_MODEL'), env, `RAMIFY_MODEL is "${model}"`));
  }

  const unused = ['OPENAI_API_KEY', 'OPENAI_BASE_URL'].find((name) => variable(env, name));
  return {
    models,
    embeddings: embeddings ? locate(embeddings, env, `${file}: embeddings`) : undefined,
    research: research
      ? { address: locateService(research, env, `${file}: research`), timeoutSeconds: research.timeoutSeconds }
      : undefined,
    notes:
      unused && models.length === 0
        ? [
            `${unused} is set, but no model is named, so none is used. Set RAMIFY_MODEL to the id of a model, or add one on the Models page.`,
          ]
        : [],
  };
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
  const listedAs = provider && providers[provider].listedAs;
  return { ...rest, model: expand(entry.model, env, where), address, listedAs };
}

function settle(entry: ModelEntry, env: Environment, where: string, address?: Address): ModelSettings {
  const located = locate(entry, env, where, address);
  const name = entry.name ?? located.model;
  if (name === 'external') {
    throw new Refusal(`${where}: the name "external" is kept for replies that are posted over HTTP. Choose another.`);
  }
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
