import { getConnInfo } from '@hono/node-server/conninfo';
import type { Context } from 'hono';
import { z } from 'zod';
import { isLoopback } from '../../config.ts';
import { Refusal } from '../../errors.ts';
import type { Agent, Entry } from '../../models/catalog.ts';
import { EXTERNAL } from '../../models/external.ts';
import { pricesOf } from '../../models/listing.ts';
import { probeModel } from '../../models/probe.ts';
import { providerNames, providers } from '../../models/providers.ts';
import { whole } from '../paging.ts';
import { route, type Route } from '../route.ts';
import { ListQuery, pageOf } from '../schemas/common.ts';
import { KeyRequest, ModelSetup, ModelRequest, ModelSummary, Probe } from '../schemas/models.ts';
import type { Services } from '../services.ts';

const ELSEWHERE =
  "Models can be set only at the server's own machine, at localhost. From elsewhere, use an SSH tunnel or ramify.yaml.";

/** A reverse proxy connects from loopback too, and shows in the names and headers that it passes on. */
function isAtTheMachine(context: Context): boolean {
  const { req } = context;
  const peer = getConnInfo(context).remote.address?.replace(/^::ffff:/, '') ?? '';
  const names = [req.url, req.header('origin') ?? req.url].map((url) => new URL(url).hostname);
  const isRelayed = Object.keys(req.header()).some((name) => /^(forwarded|via|x-forwarded-.+|x-real-ip)$/.test(name));
  return [peer, ...names].every(isLoopback) && !isRelayed;
}

function requireTheMachine(context: Context): void {
  if (!isAtTheMachine(context)) throw new Refusal(ELSEWHERE, 403);
}

const presets = providerNames.map((name) => {
  const { label, baseUrl, keyVariable, example } = providers[name];
  return { name, label, baseUrl, needsKey: keyVariable !== undefined, example };
});

function view({ model, settings, isSaved, hasSavedKey }: Entry): ModelSummary {
  const prices = pricesOf(settings);
  return {
    name: model.name,
    default: settings.use !== 'ask',
    priced: prices !== undefined,
    waiting: 0,
    address: settings.address.url,
    prices: prices && { input: prices.input, output: prices.output },
    contextTokens: model.contextTokens,
    saved: isSaved ? 'model' : hasSavedKey ? 'key' : undefined,
    lastCall: model.lastCall ?? undefined,
  };
}

export function modelRoutes({ catalog, external }: Services): Route[] {
  const waitingFor = (name?: string): number => external.prompts.waiting(({ agent }) => agent === name);

  function agentView({ model, settings: { name, use, priced }, seenAt }: Agent): ModelSummary {
    const isDefault = use !== 'ask' && seenAt === undefined;
    return {
      name,
      default: isDefault,
      priced,
      waiting: waitingFor(name),
      agent: true,
      lastCall: model.lastCall ?? undefined,
    };
  }

  return [
    route('get', '/models', {
      summary: 'List the models that a search can name',
      needs: 'viewer',
      query: ListQuery,
      reply: pageOf(ModelSummary),
      handle({ query }) {
        const outside = { name: EXTERNAL, default: false, priced: true, waiting: waitingFor() };
        return whole([...catalog.entries.map(view), ...catalog.agents.map(agentView), outside], query);
      },
    }),
    route('get', '/models/setup', {
      summary: 'List the providers, and say whether this caller may set models',
      needs: 'admin',
      reply: ModelSetup,
      handle: ({ context }) => ({
        refusal: isAtTheMachine(context) ? null : ELSEWHERE,
        agents: catalog.installed,
        providers: presets,
      }),
    }),
    route('post', '/models', {
      summary: "Add a model, or replace one that was added so. Only at the server's own machine",
      needs: 'admin',
      body: ModelRequest,
      reply: ModelSummary,
      status: 201,
      handle({ body: { apiKey, ...model }, context }) {
        requireTheMachine(context);
        return view(catalog.save(model, apiKey));
      },
    }),
    route('post', '/models/{name}/key', {
      summary: "Change a model's key, for running searches too. Only at the server's own machine",
      needs: 'admin',
      body: KeyRequest,
      reply: ModelSummary,
      handle({ params, body, context }) {
        requireTheMachine(context);
        return view(catalog.saveKey(params.name, body.apiKey));
      },
    }),
    route('delete', '/models/{name}', {
      summary: "Delete a model or a key that was set through this API. Only at the server's own machine",
      needs: 'admin',
      handle({ params, context }) {
        requireTheMachine(context);
        catalog.forget(params.name);
      },
    }),
    route('post', '/probes', {
      summary: 'Try each configured model with one tiny call',
      needs: 'admin',
      query: z.object({ model: z.string().optional().describe('Try only this one') }),
      reply: pageOf(Probe),
      async handle({ query }) {
        const models = catalog.models.filter(({ name }) => name === (query.model ?? name));
        if (query.model !== undefined && models.length === 0)
          throw new Refusal(`There is no model "${query.model}".`, 404);
        const probes = await Promise.all(models.map((model) => probeModel(model)));
        return whole(probes.map(({ name, ok, detail, milliseconds }) => ({ name, ok, detail, milliseconds })));
      },
    }),
  ];
}
