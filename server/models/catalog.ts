import { Agent } from 'undici';
import type { Address } from './address.ts';
import { Backoff } from './backoff.ts';
import { ModelClient } from './client.ts';
import type { ModelConfig } from './config.ts';
import { openEmbedder } from './embedder.ts';
import { Endpoint } from './endpoint.ts';
import type { Embedder, Model } from './model.ts';
import { Redactor } from './redact.ts';
import { openResearch, type Research } from './research.ts';

/** Everything outside that the operator lets a search call. */
export interface Catalog {
  models: Model[];
  embedder: Embedder | undefined;
  research: Research | undefined;
  notes: string[];
  /** Drops every connection, also those in use. */
  close(): Promise<void>;
}

export function openCatalog({ models, embeddings, research, notes }: ModelConfig): Catalog {
  // By default a server may be silent for only 300 s, and models think for longer. Each call has its own watchdog.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const network = {
    dispatcher: new Agent(patient),
    singleUse: new Agent({ ...patient, pipelining: 0 }),
    redactor: new Redactor([...models, embeddings, research].flatMap((settings) => settings?.address.secrets ?? [])),
  };
  const backoffs = new Map<string, Backoff>();
  const endpointAt = (address: Address): Endpoint => {
    const backoff = backoffs.get(address.url) ?? new Backoff();
    backoffs.set(address.url, backoff);
    return new Endpoint(address, network, backoff);
  };
  return {
    models: models.map((settings) => new ModelClient(settings, endpointAt(settings.address))),
    embedder: embeddings && openEmbedder(embeddings, endpointAt(embeddings.address)),
    research: research && openResearch(research, network),
    notes,
    async close() {
      await Promise.all([network.dispatcher.destroy(), network.singleUse.destroy()]);
    },
  };
}
