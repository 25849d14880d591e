import { z } from 'zod';
import type { Json } from '../../../worker/job.ts';
import { Refusal } from '../../errors.ts';
import { lookUp, resolveSettings, usesModel } from '../../search/strategy/settings.ts';
import { FEATURED, FROM_PAPERS, presets } from '../../search/strategy/presets.ts';
import { VERSION } from '../../version.ts';
import { whole } from '../paging.ts';
import { route, type Route } from '../route.ts';
import { ListQuery, pageOf } from '../schemas/common.ts';
import { StrategySummary, WorkerSummary } from '../schemas/service.ts';
import type { Services } from '../services.ts';

function strategySummary(name: string): StrategySummary {
  const { description, settings, withoutModel = settings } = lookUp(presets, name, 'strategy');
  return {
    name,
    description,
    featured: FEATURED.includes(name),
    needsModel: usesModel(resolveSettings(withoutModel)),
    settings: resolveSettings(settings) as Record<string, Json>,
  };
}

export function serviceRoutes({ store, workers, closing }: Services): Route[] {
  return [
    route('get', '/health', {
      summary: 'Answers 200 while the service can take work',
      needs: 'anybody',
      reply: z.object({ service: z.literal('ramify'), version: z.string() }),
      handle() {
        const trouble = closing.aborted ? 'The server is shutting down.' : store.outage;
        if (trouble) throw new Refusal(trouble, 503);
        return { service: 'ramify' as const, version: VERSION };
      },
    }),
    route('get', '/live', {
      summary: 'Answers 204 while the process is alive, even if it cannot take work',
      needs: 'anybody',
      handle: () => undefined,
    }),
    route('get', '/strategies', {
      summary: 'List strategies, with the settings that a search can override',
      needs: 'viewer',
      query: ListQuery,
      reply: pageOf(StrategySummary),
      handle: ({ query }) => whole([...FEATURED, ...FROM_PAPERS].map(strategySummary), query),
    }),
    route('get', '/workers', {
      summary: 'List the machines that score programs',
      needs: 'viewer',
      query: ListQuery,
      reply: pageOf(WorkerSummary),
      handle: async ({ query }) => whole(await workers(), query),
    }),
  ];
}
