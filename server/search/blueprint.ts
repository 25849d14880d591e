import { randomBytes, randomInt } from 'node:crypto';
import type { Json } from '../../worker/job.ts';
import { Refusal } from '../errors.ts';
import type { Model } from '../models/model.ts';
import type { Problem } from '../problems/problem.ts';
import type { SearchRow } from '../store/schema.ts';
import { unpriced } from './caller.ts';
import { NO_USAGE } from './ledger.ts';
import { Templates } from './prompt/templates.ts';
import type { Budget, SearchRequest } from './request.ts';
import { lookUp, resolveSettings, usesModel, type Settings } from './settings.ts';
import { strategies } from './strategies/index.ts';

const USUAL_CONCURRENCY = 4;

let lastCreated = 0;

/** Ids sort by their time of creation, and their random end keeps those of different services apart. */
export function newId(): string {
  lastCreated = Math.max(lastCreated + 1, Date.now());
  return lastCreated.toString(36) + randomBytes(2).toString('hex');
}

/** Refuses a problem whose prompts or settings for searches would fail later. */
export function vetForSearch({ prompts, manifest: { search } }: Problem): void {
  new Templates(prompts);
  resolveSettings(lookUp(strategies, search.strategy ?? 'default', 'strategy').settings, search.settings ?? {});
}

/** Refuses a budget that could not be kept, or would never end the search. */
export function vetBudget(budget: Budget, models: Model[]): void {
  const withoutPrice = models.find((model) => model.price(1, 1) === null);
  if (budget.usd !== undefined && withoutPrice) throw new Refusal(`budget.usd: ${unpriced(withoutPrice)}`);
  if (models.length === 0 && (budget.candidates ?? budget.evaluations ?? budget.seconds) === undefined) {
    throw new Refusal(
      'budget: no model is in use, so this budget would never run out. Limit candidates, evaluations or seconds.',
    );
  }
}

function settingsFor(
  name: string,
  request: SearchRequest,
  { manifest: { search } }: Problem,
  hasModel: boolean,
): Settings {
  const strategy = lookUp(strategies, name, 'strategy');
  const base = hasModel ? strategy.settings : (strategy.withoutModel ?? strategy.settings);
  // The problem's settings were written for the strategy that it names.
  const problems = name === (search.strategy ?? 'default') ? search.settings : undefined;
  const settings = resolveSettings(base, problems ?? {}, request.settings ?? {});
  if (hasModel || !usesModel(settings)) return settings;
  throw new Refusal(
    `The strategy "${name}" needs a model, and there is none. Set RAMIFY_MODEL and OPENAI_API_KEY or write ramify.yaml; ` +
      'answer the prompts yourself with the model "external"; or use the strategy "model-free".',
  );
}

/** The row of a new search, with everything that the request leaves open decided. */
export function newSearch(request: SearchRequest, problem: Problem, offered: Model[], capacity: number): SearchRow {
  const strategy = request.strategy ?? problem.manifest.search.strategy ?? 'default';
  const settings = settingsFor(strategy, request, problem, offered.length > 0);
  const models = usesModel(settings) ? offered : [];
  vetBudget(request.budget, models);
  return {
    id: newId(),
    problem: problem.hash,
    label: request.label ?? null,
    strategy,
    settings: settings as Record<string, Json>,
    models: models.map(({ name }) => name),
    concurrency:
      request.concurrency ?? (models.length > 0 ? USUAL_CONCURRENCY : Math.max(USUAL_CONCURRENCY, 2 * capacity)),
    seed: request.seed ?? randomInt(2 ** 31),
    budget: request.budget,
    status: 'running',
    reason: null,
    fault: false,
    busy: true,
    guidance: null,
    sequence: 0,
    counts: {},
    usage: structuredClone(NO_USAGE),
    first: null,
    best: null,
    comparison: null,
    forkedFrom: null,
    owner: null,
    idempotencyKey: null,
    requestHash: null,
    createdAt: new Date(),
  };
}
