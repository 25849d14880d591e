import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../errors.ts';
import { LeaseQueue } from '../lease-queue.ts';
import { type Address, type Environment, withKey } from './address.ts';
import { agentModel, type AgentProfile, agentsOnPath } from './agent.ts';
import { Backoff } from './backoff.ts';
import { ModelClient } from './client.ts';
import { type ModelConfig, type ModelSettings, settleSaved, unreserved } from './config.ts';
import { openEmbedder } from './embedder.ts';
import { Endpoint } from './endpoint.ts';
import type { PromptQueue } from './external.ts';
import { LiveModel } from './live.ts';
import type { Embedder } from './model.ts';
import { type Network, openNetwork } from './network.ts';
import { providerAt } from './providers.ts';
import { openResearch, type Research } from './research.ts';
import { readSaved, type Saved, type SavedModel, writeSaved } from './saved.ts';

export interface Entry {
  model: LiveModel;
  /** Holds the key. */
  settings: ModelSettings;
  /** It was added in the app, and not in the environment or ramify.yaml. */
  isSaved: boolean;
  hasSavedKey: boolean;
}

export interface Agent {
  model: LiveModel;
  settings: AgentProfile;
  /** When the runner that brought it last asked for work. Absent for one of the server's own. */
  seenAt?: number;
}

/** A runner asks for work every half minute, or more often. */
const ABSENT_MS = 45_000;

const nameOf = ({ name, model }: SavedModel): string => name ?? model;

/** Everything outside that the operator lets a search call. */
export class Catalog {
  readonly embedder: Embedder | undefined;
  readonly research: Research | undefined;
  readonly notes: string[];
  /** For `external` and for agents. */
  readonly prompts: PromptQueue = new LeaseQueue();
  /** Coding agents that this machine has, whether or not they are in use. */
  readonly installed: string[];
  readonly #agents = new Map<string, Agent>();
  readonly #configured: ModelSettings[];
  readonly #file: string;
  readonly #network: Network;
  readonly #backoffs = new Map<string, Backoff>();
  readonly #live = new Map<string, LiveModel>();
  #saved: Saved;
  #entries: Entry[] = [];

  /** `file` keeps what is set in the app. */
  constructor({ models, agents, embeddings, research, notes }: ModelConfig, file: string, env: Environment) {
    this.#configured = models;
    this.#file = file;
    this.#saved = readSaved(file);
    this.#network = openNetwork(env);
    this.#network.redactor.add(research?.address.secrets ?? []);
    this.embedder = embeddings && openEmbedder(embeddings, this.#endpointAt(embeddings.address));
    this.research = research && openResearch(research, this.#network);
    this.installed = agentsOnPath(env);
    for (const agent of agents) this.#addAgent(agent);
    this.#refresh();
    this.notes = this.#entries.length > 0 ? [] : notes;
  }

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  /** The server's own, and those whose runner is attached. */
  get agents(): Agent[] {
    return [...this.#agents.values()].filter(({ seenAt = Infinity }) => Date.now() - seenAt < ABSENT_MS);
  }

  get models(): LiveModel[] {
    return [...this.#entries, ...this.agents].map(({ model }) => model);
  }

  /** A runner has come for this agent's prompts. Searches can name it for as long as the runner keeps coming. */
  welcome(settings: AgentProfile): void {
    const name = unreserved(settings.name, 'agent.name');
    if (this.#entries.some(({ model }) => model.name === name))
      throw new Refusal(`The server has a model "${name}" already. Give the agent another name in ramify.yaml.`);
    const known = this.#agents.get(name);
    if (known && known.seenAt === undefined) return;
    (known && isDeepStrictEqual(known.settings, settings) ? known : this.#addAgent(settings)).seenAt = Date.now();
  }

  /** Whatever model has this name, now or later. While there is none, a call to it pauses its search. */
  model(name: string): LiveModel {
    const model = this.#live.get(name) ?? new LiveModel(name);
    this.#live.set(name, model);
    return model;
  }

  entry(name: string): Entry {
    const entry = this.#entries.find(({ model }) => model.name === name);
    if (this.#agents.has(name)) throw new Refusal(`"${name}" is an agent, which only its runner can change.`, 409);
    if (!entry) throw new Refusal(`There is no model "${name}".`, 404);
    return entry;
  }

  /** Adds a model, or replaces one that was added so. That one's key is kept only if the address is the same. */
  save(model: SavedModel, given?: string): Entry {
    const { name, address } = settleSaved(model);
    if (this.#isConfigured(name)) {
      throw new Refusal(
        `RAMIFY_MODEL or ramify.yaml already sets "${name}". Change its key, or use another name.`,
        409,
      );
    }
    const apiKey = given ?? this.#savedKey(name, address);
    if (!apiKey && providerAt(address.url)?.keyVariable) throw new Refusal(`apiKey: ${address.url} needs a key.`);
    const { models, keys } = this.#without(name);
    this.#store({ models: [...models, model], keys: apiKey ? [...keys, { name, url: address.url, apiKey }] : keys });
    return this.entry(name);
  }

  /** For any model. The key takes the place of one from the environment or ramify.yaml. */
  saveKey(name: string, apiKey: string): Entry {
    const { url } = this.entry(name).settings.address;
    this.#store({ ...this.#saved, keys: [...this.#without(name).keys, { name, url, apiKey }] });
    return this.entry(name);
  }

  /** Deletes what was set in the app under this name. */
  forget(name: string): void {
    const { isSaved, hasSavedKey } = this.entry(name);
    if (!isSaved && !hasSavedKey)
      throw new Refusal(`RAMIFY_MODEL or ramify.yaml sets "${name}". Remove it there.`, 409);
    this.#store(this.#without(name));
  }

  /** Drops every connection, also those in use. */
  async close(): Promise<void> {
    await Promise.all([this.#network.dispatcher.destroy(), this.#network.singleUse.destroy()]);
  }

  #isConfigured(name: string): boolean {
    return this.#agents.has(name) || this.#configured.some((settings) => settings.name === name);
  }

  #addAgent(settings: AgentProfile): Agent {
    const agent = { model: this.model(settings.name), settings };
    agent.model.use(agentModel(settings, this.prompts));
    this.#agents.set(settings.name, agent);
    return agent;
  }

  #savedKey(name: string, { url }: Address): string | undefined {
    return this.#saved.keys.find((key) => key.name === name && key.url === url)?.apiKey;
  }

  #without(name: string): Saved {
    const { models, keys } = this.#saved;
    return { models: models.filter((model) => nameOf(model) !== name), keys: keys.filter((key) => key.name !== name) };
  }

  #store(saved: Saved): void {
    writeSaved(this.#file, saved);
    this.#saved = saved;
    this.#refresh();
  }

  /** A model that has not changed keeps its client, and with it its slots and what it has learnt of its server. */
  #refresh(): void {
    const before = this.#entries;
    const added = this.#saved.models.filter((model) => !this.#isConfigured(nameOf(model))).map(settleSaved);
    this.#entries = [...this.#configured, ...added].map((plain) => {
      const key = this.#savedKey(plain.name, plain.address);
      const settings = key ? { ...plain, address: withKey(plain.address, key) } : plain;
      const model = this.model(plain.name);
      if (!before.some((entry) => isDeepStrictEqual(entry.settings, settings)))
        model.use(new ModelClient(settings, this.#endpointAt(settings.address)));
      return { model, settings, isSaved: added.includes(plain), hasSavedKey: key !== undefined };
    });
    for (const { model } of before) if (!this.models.includes(model)) model.use(undefined);
  }

  #endpointAt(address: Address): Endpoint {
    const backoff = this.#backoffs.get(address.url) ?? new Backoff();
    this.#backoffs.set(address.url, backoff);
    this.#network.redactor.add(address.secrets);
    return new Endpoint(address, this.#network, backoff);
  }
}
