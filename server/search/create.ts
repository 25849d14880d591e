/** How a request becomes a search, and a stored search gets what it runs on. */
import { randomBytes, randomInt } from 'node:crypto';
import type { Json, Program } from '../../worker/job.ts';
import { Refusal } from '../errors.ts';
import type { Catalog } from '../models/catalog.ts';
import { EXTERNAL, externalModel, type PromptQueue } from '../models/external.ts';
import type { Model } from '../models/model.ts';
import type { Problem } from '../problems/problem.ts';
import { readProgram } from '../problems/program.ts';
import type { ProblemRegistry } from '../problems/registry.ts';
import { programHash, withArtifact } from '../programs/program.ts';
import type { CandidateRow, ProblemRow, SearchRow } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import { parseCandidateId } from '../store/values.ts';
import { suggest } from '../validate.ts';
import { unpriced } from './engine/model-calls.ts';
import type { RunInputs } from './engine/run.ts';
import { noUsage } from './history/usage.ts';
import { editableBlocks } from './prompt/sections.ts';
import { Templates } from './prompt/templates.ts';
import type { Budget, SearchRequest, SeedInput } from './request.ts';
import { presets, shapesIslands } from './strategy/presets.ts';
import { lookUp, resolveSettings, usesModel, type Settings } from './strategy/settings.ts';

const USUAL_CONCURRENCY = 4;

/** A search that has been checked, and not yet stored. */
export interface NewSearch {
  row: SearchRow;
  inputs: RunInputs;
  seeds: Program[];
  warnings: string[];
}

let lastCreated = 0;

/** Ids sort by their time of creation, and their random end keeps those of different services apart. */
export function newId(): string {
  lastCreated = Math.max(lastCreated + 1, Date.now());
  return lastCreated.toString(36) + randomBytes(2).toString('hex');
}

/** A candidate takes about one call and one evaluation. */
function candidatesIn({ candidates = Infinity, calls = Infinity, evaluations = Infinity }: Budget): number {
  return Math.min(candidates, calls, evaluations);
}

function settingsFor(
  name: string,
  { manifest: { search } }: Problem,
  hasModel: boolean,
  { settings = {}, budget = {} }: Partial<SearchRequest> = {},
): Settings {
  // The problem's settings were written for the strategy that it names.
  const overrides = [(name === (search.strategy ?? 'default') && search.settings) || {}, settings];
  const preset = lookUp(presets, name === 'default' && overrides.some(shapesIslands) ? 'islands' : name, 'strategy');
  const base = hasModel ? preset.settings : (preset.withoutModel ?? preset.settings);
  const scaled = candidatesIn(budget) < Infinity ? preset.scaledTo?.(candidatesIn(budget)) : undefined;
  return resolveSettings(base, scaled ?? {}, ...overrides);
}

function warningsFor({ strategy, settings, budget }: SearchRow, problem: Problem, catalog: Catalog): string[] {
  const outlook = {
    settings: settings as Settings,
    manifest: problem.manifest,
    candidates: candidatesIn(budget),
    blocks: editableBlocks(problem.seed).length,
    hasSources: Object.keys(problem.references).length > 0 || catalog.research !== undefined,
  };
  const reasons = (presets[strategy]?.caveats ?? []).flatMap((caveat) => caveat(outlook) || []);
  return reasons.map((reason) => `The strategy "${strategy}" ${reason}`);
}

/** Refuses a problem whose prompts or settings for searches would fail later. */
export function checkForSearch(problem: Problem): void {
  new Templates(problem.prompts);
  settingsFor(problem.manifest.search.strategy ?? 'default', problem, true);
}

/** Refuses a budget that could not be kept, or would never end the search. */
export function checkBudget(budget: Budget, models: Model[], asked?: Model): void {
  const withoutPrice = models.concat(asked ?? []).find((model) => model.price(1, 1) === null);
  if (budget.usd !== undefined && withoutPrice) throw new Refusal(`budget.usd: ${unpriced(withoutPrice)}`);
  if (models.length === 0 && (budget.candidates ?? budget.evaluations ?? budget.seconds) === undefined) {
    throw new Refusal(
      'budget: no model is in use, so this budget would never run out. Limit candidates, evaluations or seconds.',
    );
  }
}

/** The row of a new search, with everything that the request leaves open decided. It inherits from `source`. */
export function newRow(
  request: SearchRequest,
  problem: Problem,
  offered: Model[],
  capacity: number,
  source?: SearchRow,
): SearchRow {
  const strategy = request.strategy ?? problem.manifest.search.strategy ?? 'default';
  const hasModel = offered.length > 0;
  // A strategy has other parts without a model than with one.
  const settings =
    source?.strategy === strategy && source.models.length > 0 === hasModel
      ? resolveSettings(source.settings, request.settings ?? {})
      : settingsFor(strategy, problem, hasModel, request);
  if (offered.length === 0 && usesModel(settings)) {
    throw new Refusal(
      `The strategy "${strategy}" needs a model, and there is none. Add one on the Models page, with RAMIFY_MODEL or in ramify.yaml; ` +
        'answer the prompts yourself with the model "external"; or use the strategy "model-free".',
    );
  }
  const models = usesModel(settings) ? offered : [];
  const { budget, seeds = [], concurrency, label = null, seed = randomInt(2 ** 31) } = request;
  checkBudget(budget, models);
  if (seeds.length + 1 > (budget.evaluations ?? Infinity))
    throw new Refusal(`budget.evaluations: the ${seeds.length + 1} starting programs need one each. Raise it.`);
  return {
    ...{ id: newId(), problem: problem.hash, label, strategy, seed, budget, createdAt: new Date() },
    settings: settings as Record<string, Json>,
    models: models.map(({ name }) => name),
    concurrency: concurrency ?? Math.max(USUAL_CONCURRENCY, models.length > 0 ? 0 : 2 * capacity),
    ...{ status: 'running', reason: null, fault: false, busy: true, guidance: source?.guidance ?? null },
    ...{ sequence: 0, counts: {}, usage: noUsage(), first: null, best: null },
    ...{ comparison: null, forkedFrom: null, owner: null, idempotencyKey: null, requestHash: null },
  };
}

export async function findCandidate(store: Store, id: string): Promise<CandidateRow> {
  const key = parseCandidateId(id);
  const row = key && (await store.history.candidate(key.search, key.number));
  if (!row) throw new Refusal(`There is no candidate "${id}". Check its number against the list of its search.`, 404);
  return row;
}

/** Finds what a search needs: its problem, models, scorer and seeds. */
export class SearchFactory {
  constructor(
    private readonly store: Store,
    private readonly problems: ProblemRegistry,
    private readonly catalog: Catalog,
    private readonly prompts: PromptQueue,
  ) {}

  /** `origin` is the candidate that takes the place of the problem's seed, in a fork. */
  async create(request: SearchRequest & { inherit?: boolean }, origin?: string): Promise<NewSearch> {
    const found = await this.problems.find(request.problem, request.version);
    const writers = [...this.catalog.entries, ...this.catalog.agents].filter(({ settings }) => settings.use !== 'ask');
    // An agent on somebody else's machine works only for a search that names it.
    const configured = writers.flatMap((writer) => ('seenAt' in writer ? [] : writer.model.name));
    const known = [...writers.map(({ model }) => model.name), EXTERNAL];
    const unknown = request.models?.find((name) => !known.includes(name));
    if (unknown !== undefined) throw new Refusal(`models: there is no model "${unknown}". ${suggest(unknown, known)}`);
    const problem = await this.problems.load(found);
    this.checkRunnable(problem);
    const offered = [...new Set(request.models ?? configured)].map((name) => this.#model(name, found.name));
    const source = request.inherit
      ? await this.store.searches.find(parseCandidateId(origin ?? '')?.search ?? '')
      : undefined;
    const row = newRow(request, problem, offered, this.problems.scoring.scorerFor(problem).capacity, source?.search);
    checkBudget(
      row.budget,
      offered.filter(({ name }) => row.models.includes(name)),
      this.problems.askingFor(problem)?.model,
    );
    const further = await Promise.all((request.seeds ?? []).map((input) => this.#seed(input, problem)));
    const first = origin ? await this.#seed({ candidate: origin }, problem) : problem.seed;
    const continued = origin && row.settings.warmStart ? await this.#fromOwnResult(origin, first) : [];
    // What a check asks of a model would be outside the budget.
    const checked = found.manifest.noisy === false || found.manifest.ask ? found : await this.problems.checked(found);
    return {
      row: { ...row, forkedFrom: origin ?? null },
      inputs: this.#inputs(row, checked, problem),
      seeds: [first, ...further, ...continued].slice(0, row.budget.evaluations),
      warnings: warningsFor(row, problem, this.catalog),
    };
  }

  /** Refuses a problem whose runtime is off, before a model is paid for a child that cannot be scored. */
  checkRunnable(problem: Problem): void {
    this.problems.scoring.vet(problem);
  }

  async inputsFor(row: SearchRow): Promise<RunInputs> {
    const found = await this.store.problems.byHash(row.problem);
    if (!found) throw new Error(`The database has lost the problem of the search ${row.id}`);
    return this.#inputs(row, found, await this.problems.load(found));
  }

  #inputs(row: SearchRow, { name, version, manifest, check }: ProblemRow, problem: Problem): RunInputs {
    const { seedScore: score = 0, interval = null, measurements = 1 } = check ?? {};
    const seed = measurements > 1 ? { score, interval, measurements } : undefined;
    return {
      problem,
      version,
      packages: check?.packages,
      noise: (manifest.noisy ?? check?.noisy) ? { seed } : undefined,
      scorer: this.problems.scoring.scorerFor(problem),
      asking: this.problems.askingFor(problem),
      models: row.models.map((model) => this.#model(model, name)),
      catalog: this.catalog,
    };
  }

  #model(name: string, problem: string): Model {
    if (name === EXTERNAL) return externalModel(this.prompts, problem);
    return this.catalog.model(name);
  }

  /** A program that searches by the clock may never find its result again, so a fork starts from that result too. */
  async #fromOwnResult(candidate: string, program: Program): Promise<Program[]> {
    const { evaluation } = await findCandidate(this.store, candidate);
    if (evaluation === null) return [];
    const continued = withArtifact(program, (await this.store.history.evaluation(evaluation)).result.artifact);
    return programHash(continued) === programHash(program) ? [] : [continued];
  }

  async #seed({ candidate, name, ...input }: SeedInput, problem: Problem): Promise<Program> {
    if (name !== undefined) return lookUp(problem.seeds, name, 'seed');
    if (candidate === undefined) return readProgram(problem, input);
    const { program } = await findCandidate(this.store, candidate);
    if (!program) throw new Refusal(`The candidate ${candidate} holds no program. Start from its parent instead.`);
    return this.store.history.program(program);
  }
}
