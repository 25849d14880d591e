import { existsSync, readFileSync } from 'node:fs';
import { LineCounter, parseDocument } from 'yaml';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { validate } from '../validate.ts';
import { type Address, type Environment, expand, locateModel, locateService, variable } from './address.ts';
import { providerAt, providers } from './providers.ts';
import {
  type EmbeddingsEntry,
  type Location,
  type ModelEntry,
  modelEntry,
  type SettingsFile,
  settingsFile,
} from './settings.ts';

export type ModelSettings = Omit<ModelEntry, keyof Location> & { name: string; address: Address };
export type EmbeddingsSettings = Omit<EmbeddingsEntry, keyof Location> & { address: Address };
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
        ? [`${unused} is set, but no model is named, so none is used. Set RAMIFY_MODEL to the id of a model.`]
        : [],
  };
}

function locate<Entry extends Location & { model: string }>(
  entry: Entry,
  env: Environment,
  where: string,
): Omit<Entry, keyof Location> & { model: string; address: Address } {
  const { provider, baseUrl, apiKey, apiKeyEnv, headers, ...rest } = entry;
  return { ...rest, model: expand(entry.model, env, where), address: locateModel(entry, env, where) };
}

function settle(entry: ModelEntry, env: Environment, where: string): ModelSettings {
  const located = locate(entry, env, where);
  const name = entry.name ?? located.model;
  if (name === 'external') {
    throw new Refusal(`${where}: the name "external" is kept for replies that are posted over HTTP. Choose another.`);
  }
  const provider = entry.provider ? providers[entry.provider] : providerAt(located.address.url);
  return { ...located, name, capField: entry.capField ?? provider?.capField };
}

function readSettings(file: string): SettingsFile {
  const lineCounter = new LineCounter();
  // The parser's pretty errors quote the line, which may hold a key.
  const document = parseDocument(readText(file), { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const [error] = document.errors;
  if (error) throw new Refusal(`${file}, line ${lineCounter.linePos(error.pos[0]).line}: ${error.message}`);
  try {
    return validate(settingsFile, document.toJS() ?? {}, file);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(`${file}: ${messageOf(error)}`);
  }
}

function readText(file: string): string {
  try {
    const bytes = readFileSync(file);
    // YAML starts with a byte order mark or an ASCII character, so two bytes tell the encoding.
    const encoding =
      bytes[0] === 0xff || bytes[1] === 0 ? 'utf-16le' : bytes[0] === 0xfe || bytes[0] === 0 ? 'utf-16be' : 'utf-8';
    return new TextDecoder(encoding).decode(bytes);
  } catch (error) {
    throw new Refusal(`Cannot read the model settings in ${file}: ${messageOf(error)}`);
  }
}
