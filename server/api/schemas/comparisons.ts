import { z } from 'zod';
import { Direction } from '../../problems/manifest.ts';
import { SearchRequest } from '../../search/request.ts';
import { strict } from '../../validate.ts';
import { Interval } from './common.ts';
import { Preview, Search } from './searches.ts';

export const Variant = strict({
  strategy: z.string(),
  settings: SearchRequest.shape.settings,
  label: SearchRequest.shape.label.describe('Its name in the results; by default, the strategy and the settings'),
}).meta({ id: 'Variant' });
export type Variant = z.infer<typeof Variant>;

export const ComparisonRequest = strict({
  ...SearchRequest.pick({ problem: true, version: true, models: true, concurrency: true, budget: true }).shape,
  strategies: z
    .array(z.union([z.string(), Variant], 'give the name of a strategy, or { strategy, settings, label }'))
    .min(1)
    .max(20)
    .describe('best-of-n joins them as the control when a model is in use'),
  seeds: z.int().min(1).max(50).default(3).describe('Searches for each strategy; each gets the whole budget'),
}).meta({ id: 'ComparisonRequest' });
export type ComparisonRequest = z.input<typeof ComparisonRequest>;

export const ComparisonPreview = Preview.omit({ messages: true, inputTokens: true })
  .extend({ searches: z.int().describe('How many would start. The estimates are for all of them') })
  .meta({ id: 'ComparisonPreview' });
export type ComparisonPreview = z.infer<typeof ComparisonPreview>;

export const Axis = z.enum(['candidates', 'calls', 'evaluations', 'tokens', 'usd', 'seconds']);
export type Axis = z.infer<typeof Axis>;

const Mean = z.object({ mean: z.number(), interval: Interval.nullable() });

const Scores = z.object({
  final: Mean.nullable().describe('Of the best of each search'),
  overControl: Mean.nullable().describe('Gain over best-of-n, paired by seed; positive is better'),
});
export type Scores = z.infer<typeof Scores>;

export const Curves = z
  .object({
    direction: Direction,
    rankedBy: z.enum(['train', 'test']).describe('The held-out split, where there is one'),
    ended: z.boolean().describe('No search is running or paused. Until then, the scores are those so far'),
    sameBudget: z.boolean(),
    groups: z.array(
      z.object({
        name: z.string().describe('A strategy, a variant of one, or a search'),
        searches: z.array(z.string()),
        curves: z
          .record(Axis, z.array(Mean.extend({ at: z.number() })))
          .describe('Best train score so far, averaged over the searches; empty where unused'),
        ...Scores.shape,
        heldOut: Scores.nullable().describe('The same two on the held-out split. A best that fails counts as the seed'),
        rank: z.int().describe('From 1, by the mean score on the split `rankedBy`'),
      }),
    ),
  })
  .meta({ id: 'Curves' });
export type Curves = z.infer<typeof Curves>;

export const Comparison = Curves.extend({
  id: z.string(),
  running: z.boolean(),
  verdict: z
    .object({ winner: z.string().nullable().describe('Null unless one clearly beat all others'), text: z.string() })
    .nullable()
    .describe('Null until it has ended'),
  searches: z.array(Search),
}).meta({ id: 'Comparison' });
export type Comparison = z.infer<typeof Comparison>;
