import { z } from 'zod';
import { Direction } from '../../problems/manifest.ts';
import { SearchRequest } from '../../search/request.ts';
import { strict } from '../../validate.ts';
import { Interval } from './common.ts';
import { Search } from './searches.ts';

export const ComparisonRequest = strict({
  ...SearchRequest.pick({ problem: true, version: true, models: true, concurrency: true, budget: true }).shape,
  strategies: z.array(z.string()).min(1).max(20).describe('best-of-n joins them as the control when a model is in use'),
  seeds: z.int().min(1).max(50).default(3).describe('Searches for each strategy; each gets the whole budget'),
}).meta({ id: 'ComparisonRequest' });
export type ComparisonRequest = z.input<typeof ComparisonRequest>;

export const Axis = z.enum(['candidates', 'evaluations', 'tokens', 'usd', 'seconds']);
export type Axis = z.infer<typeof Axis>;

const Point = z.object({ at: z.number(), mean: z.number(), interval: Interval.nullable() });

export const Curves = z
  .object({
    direction: Direction,
    groups: z.array(
      z.object({
        name: z.string().describe('A strategy, or a search'),
        searches: z.array(z.string()),
        curves: z.record(Axis, z.array(Point)).describe('Best so far, averaged over the searches; empty where unused'),
        final: z.object({ mean: z.number(), interval: Interval.nullable() }).nullable(),
        overControl: z
          .object({ mean: z.number(), interval: Interval.nullable() })
          .nullable()
          .describe('Gain over best-of-n, paired by seed; positive is better'),
      }),
    ),
  })
  .meta({ id: 'Curves' });
export type Curves = z.infer<typeof Curves>;

export const Comparison = Curves.extend({
  id: z.string(),
  running: z.boolean(),
  searches: z.array(Search),
}).meta({ id: 'Comparison' });
export type Comparison = z.infer<typeof Comparison>;
