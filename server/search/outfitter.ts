import type { Program } from '../../worker/job.ts';
import { Refusal } from '../errors.ts';
import type { Catalog } from '../models/catalog.ts';
import { EXTERNAL, externalModel, missingModel, type PromptDesk } from '../models/external.ts';
import type { Model } from '../models/model.ts';
import type { Problem } from '../problems/problem.ts';
import { readProgram } from '../problems/program.ts';
import type { ProblemRegistry } from '../problems/registry.ts';
import type { CandidateRow, ProblemRow, SearchRow } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import { parseCandidateId } from '../store/values.ts';
import { suggest } from '../validate.ts';
import { newSearch } from './blueprint.ts';
import type { SearchRequest, SeedInput } from './request.ts';
import { lookUp } from './settings.ts';
import type { Supplies } from './workshop.ts';

/** A search that has been checked, and not yet stored. */
export interface Outfit {
  row: SearchRow;
  supplies: Supplies;
  seeds: Program[];
}

/** Finds what a search needs: its problem, models, scorer and seeds. */
export class Outfitter {
  constructor(
    private readonly store: Store,
    private readonly problems: ProblemRegistry,
    private readonly catalog: Catalog,
    private readonly prompts: PromptDesk,
  ) {}

  /** `origin` is the candidate that takes the place of the problem's seed, in a fork. */
  async forRequest(request: SearchRequest, origin?: string): Promise<Outfit> {
    const found = await this.problems.find(request.problem, request.version);
    const known = [...this.catalog.models.map(({ name }) => name), EXTERNAL];
    const unknown = request.models?.find((name) => !known.includes(name));
    if (unknown !== undefined) throw new Refusal(`models: there is no model "${unknown}". ${suggest(unknown, known)}`);
    const problem = await this.problems.load(found);
    this.problems.scoring.vet(problem);
    const offered = [...new Set(request.models ?? known.slice(0, -1))].map((name) => this.#model(name, found.name));
    const row = newSearch(request, problem, offered, this.problems.scoring.scorerFor(problem).capacity);
    const further = await Promise.all((request.seeds ?? []).map((input) => this.#seed(input, problem)));
    const first = origin ? await this.#seed({ candidate: origin }, problem) : problem.seed;
    const checked = found.manifest.noisy === undefined ? await this.problems.checked(found) : found;
    return {
      row: { ...row, forkedFrom: origin ?? null },
      supplies: this.#supplies(row, checked, problem),
      seeds: [first, ...further],
    };
  }

  async forRow(row: SearchRow): Promise<Supplies> {
    const found = await this.store.problems.byHash(row.problem);
    if (!found) throw new Error(`The database has lost the problem of the search ${row.id}`);
    return this.#supplies(row, found, await this.problems.load(found));
  }

  async candidate(id: string): Promise<CandidateRow> {
    const key = parseCandidateId(id);
    const row = key && (await this.store.history.candidate(key.search, key.number));
    if (!row) throw new Refusal(`There is no candidate "${id}". GET /api/v1/searches/{id}/candidates lists them.`, 404);
    return row;
  }

  #supplies(row: SearchRow, { name, version, manifest, check }: ProblemRow, problem: Problem): Supplies {
    return {
      store: this.store,
      catalog: this.catalog,
      scorer: this.problems.scoring.scorerFor(problem),
      problem,
      version,
      noisy: manifest.noisy ?? check?.noisy ?? false,
      models: row.models.map((model) => this.#model(model, name)),
    };
  }

  #model(name: string, problem: string): Model {
    if (name === EXTERNAL) return externalModel(this.prompts, problem);
    return this.catalog.models.find((model) => model.name === name) ?? missingModel(name);
  }

  async #seed({ candidate, name, ...input }: SeedInput, problem: Problem): Promise<Program> {
    if (name !== undefined) return lookUp(problem.seeds, name, 'seed');
    if (candidate === undefined) return readProgram(problem, input);
    const { program } = await this.candidate(candidate);
    if (!program) throw new Refusal(`The candidate ${candidate} holds no program. Start from its parent instead.`);
    return this.store.history.program(program);
  }
}
