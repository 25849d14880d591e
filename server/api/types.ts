/** The shapes that cross the API, for clients. */
export type { Action } from '../models/turn.ts';
export type { Direction, Manifest } from '../problems/manifest.ts';
export type { CheckReport } from '../problems/report.ts';
export type { Budget, SearchRequest, SeedInput } from '../search/request.ts';
export type * from './schemas/candidates.ts';
export type * from './schemas/common.ts';
export type * from './schemas/comparisons.ts';
export type * from './schemas/models.ts';
export type * from './schemas/problems.ts';
export type * from './schemas/searches.ts';
export type * from './schemas/service.ts';
