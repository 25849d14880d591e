import type { Model } from '../../models/model.ts';
import type { Problem } from '../../problems/problem.ts';
import { Random } from '../../random.ts';
import type { Cost } from '../../store/values.ts';
import { isGiven, isScored, type Candidate } from '../history/candidate.ts';
import type { History } from '../history/history.ts';
import type { Note } from '../history/notes.ts';
import { allocations } from './allocation/index.ts';
import { Bandit, rewardOf } from './bandit.ts';
import { EditFailures } from './edit-failures.ts';
import { gates } from './gates/index.ts';
import { Island } from './island.ts';
import { memories } from './memory/index.ts';
import { operators } from './operators/index.ts';
import { attemptBehind, needsRepair, repair } from './operators/repair.ts';
import { selections } from './selection/index.ts';
import { lookUp, resolveSettings, type Settings } from './settings.ts';
import type { Allocation, Assignment, Gate, Memory, NamedOperator, Part, Plan, SearchContext } from './types.ts';

/** The model is owed its share of this many extra steps, so it goes first, while there is most to invent. */
const HEAD_START = 8;
/** The kind of note for what a step spent beside its children. Judged by those alone, a tuner would seem never to fail. */
const OVERHEAD = 'fruitless';

function isReady(operator: NamedOperator, island: Island): boolean {
  return island.size >= operator.parents && (operator.ready?.(island) ?? true);
}

/** A strategy at work: its parts, made from its settings and shown the history so far. */
export class Strategy {
  readonly settings: Settings;
  readonly search: SearchContext;
  memories: Memory[] = [];
  gates: Gate[] = [];
  readonly #inFlight = new Set<Assignment>();
  #lastStep = 0;
  // `replay` derives the rest from the history.
  #allocation!: Allocation;
  #operators!: NamedOperator[];
  #bandits!: { operators: Bandit; models: Bandit };
  #edits!: EditFailures;
  #unrepaired!: Set<Candidate>;
  /** Steps that the model is owed, by those that have had an outcome. */
  #owed!: { steps: number; countedThrough: number };

  constructor(
    private readonly history: History,
    problem: Problem,
    private readonly models: Model[],
  ) {
    const { row, population, notes } = history;
    const random = (...labels: (string | number)[]): Random => new Random(row.seed, ...labels);
    this.settings = resolveSettings(row.settings);
    this.search = { problem, row, population, notes, random, islands: [], inFlight: this.#inFlight };
    const { kind, ...own } = this.settings.selection;
    for (let index = 0; index < this.settings.islands; index++)
      this.search.islands.push(new Island(index, () => this.#create(selections, kind, own)));
    this.#replay();
    history.on('outcome', (candidate) => this.#observe(candidate)).on('rewritten', () => this.#replay());
  }

  /** Allocates the next step and selects its parents. Polishing and repairs come first. */
  assign(canCall: boolean): Assignment | undefined {
    const polish = this.#polish();
    const assignment = polish ? this.#nextStep(polish) : canCall ? (this.#nextRepair() ?? this.#nextStep()) : undefined;
    return assignment && this.#begin(assignment);
  }

  /** The step that made these candidates, for when they have outlived it. */
  reassign(candidates: Candidate[]): Assignment {
    const [first] = candidates as [Candidate];
    const { population } = this.search;
    const operator = this.#operators.find(({ name }) => name === first.operator) ?? repair;
    const inspirations = first.inspirations.map((number) => population.get(number));
    return this.#begin({
      ...this.#following(first, 'resume'),
      operator,
      parents: population.parentsOf(first),
      inspirations,
    });
  }

  finish(assignment: Assignment, spent: { candidates: Candidate[]; trials: number; cost: Cost }): void {
    const { step, island, operator } = assignment;
    this.#inFlight.delete(assignment);
    island.busy -= 1;
    if (spent.trials === 0) return;
    const seconds = spent.candidates.length > 0 ? null : spent.cost.seconds;
    const data = {
      operator: operator.name,
      step,
      seconds,
      trials: spent.trials,
      after: this.search.population.settled.length,
    };
    this.#observeOverhead(this.history.note({ kind: OVERHEAD, text: '', data }));
  }

  allowsEdit(model: Model): boolean {
    return this.#edits.allowsEdit(model.name);
  }

  #begin(assignment: Assignment): Assignment {
    this.#inFlight.add(assignment);
    assignment.island.busy += 1;
    return assignment;
  }

  #polish(): Plan | undefined {
    const island = this.search.islands[this.search.population.best?.island ?? 0];
    if (!this.settings.polish || !island || [...this.#inFlight].some(({ operator }) => operator.due)) return undefined;
    const operator = this.#operators.find((each) => each.due?.(island) && isReady(each, island));
    return operator && { island, operator: operator.name, samples: 1 };
  }

  #nextStep(given?: Plan): Assignment | undefined {
    const step = this.#lastStep + 1;
    const random = this.search.random('step', step);
    const plan = given ?? this.#allocation.next(random, step);
    if (!plan) return undefined;
    this.#lastStep = step;
    const { island, samples = this.settings.samples, temperature } = plan;
    const planned = this.#operators.find((each) => each.name === plan.operator && isReady(each, island));
    const operator = planned ?? this.#pickOperator(island, random);
    const model = this.models.length > 0 ? this.#bandits.models.pick(this.models, random) : undefined;
    const choice =
      planned && plan.parents
        ? { parents: plan.parents, inspirations: [] }
        : island.selection.select(operator.parents, random);
    return {
      step,
      island,
      operator,
      model,
      samples,
      temperature,
      random,
      ...choice,
    };
  }

  #nextRepair(): Assignment | undefined {
    for (const failed of this.#unrepaired) {
      if (failed.children > 0) this.#unrepaired.delete(failed);
      else if (![...this.#inFlight].some(({ parents }) => parents[0] === failed))
        return { ...this.#following(failed, 'repair'), operator: repair, parents: [failed], inspirations: [] };
    }
    return undefined;
  }

  /** What a step has in common with the one that made this candidate. */
  #following(
    candidate: Candidate,
    purpose: string,
  ): Pick<Assignment, 'step' | 'island' | 'model' | 'samples' | 'random'> {
    return {
      step: candidate.step,
      island: this.search.islands[candidate.island] as Island,
      model: this.models.find(({ name }) => name === candidate.model) ?? this.models[0],
      samples: 1,
      random: this.search.random(purpose, candidate.number),
    };
  }

  #pickOperator(island: Island, random: Random): NamedOperator {
    const weighted = this.#operators.filter(({ weight }) => weight > 0);
    const ready = weighted.filter((operator) => isReady(operator, island));
    const eligible = [this.#isModelOwed() ? ready.filter(({ usesModel }) => usesModel) : [], ready, weighted];
    const choices = eligible.find((some) => some.length > 0) ?? [];
    return this.settings.adaptive
      ? this.#bandits.operators.pick(choices, random)
      : random.weighted(choices, ({ weight }) => weight);
  }

  #isModelOwed(): boolean {
    let { steps } = this.#owed;
    for (const { operator } of this.#inFlight)
      if (operator !== repair) steps += this.settings.modelShare - Number(operator.usesModel);
    return steps > 0;
  }

  /** Makes every part anew from the history: at the start, and when some of it has been excluded. */
  #replay(): void {
    const { settings, search } = this;
    const { kind, ...own } = settings.allocation;
    for (const island of search.islands) island.reset([]);
    this.#allocation = this.#create(allocations, kind, own);
    this.#operators = Object.entries(settings.operators).map(([name, { weight, ...own }]) => {
      const { usesModel } = lookUp(operators, name, 'operator');
      return { ...this.#create(operators, name, own), name, weight, usesModel };
    });
    this.memories = Object.entries(settings.memory).map(([name, own]) => this.#create(memories, name, own));
    this.gates = Object.entries(settings.gates).map(([name, own]) => this.#create(gates, name, own));
    this.#bandits = { operators: new Bandit(), models: new Bandit() };
    this.#edits = new EditFailures();
    this.#unrepaired = new Set();
    this.#owed = { steps: settings.modelShare * HEAD_START, countedThrough: 0 };
    const overheads = search.notes.latest(OVERHEAD, Infinity).reverse();
    for (const [index, candidate] of search.population.settled.entries()) {
      while (Number(overheads.at(-1)?.data?.after) <= index) this.#observeOverhead(overheads.pop() as Note);
      this.#observe(candidate);
    }
    for (const note of overheads.reverse()) this.#observeOverhead(note);
    for (const { step } of search.population.candidates) this.#lastStep = Math.max(this.#lastStep, step);
  }

  #observe(candidate: Candidate): void {
    if (candidate.excluded) return;
    const { model, cost, step } = candidate;
    if (isGiven(candidate) && isScored(candidate)) for (const island of this.search.islands) island.join(candidate);
    for (const part of [this.#allocation, ...this.#operators, ...this.memories, ...this.gates, this.#edits])
      part.observe?.(candidate);
    // A repair's cost and gain belong to the operator whose child needed it.
    const attempt = attemptBehind(candidate, this.search.population);
    this.#bandits.operators.observe(attempt.operator, rewardOf(candidate), cost.seconds, Number(attempt === candidate));
    if (attempt === candidate && !isGiven(candidate) && step !== this.#owed.countedThrough)
      this.#owed = {
        steps: Math.max(-1, this.#owed.steps + this.settings.modelShare - Number(model !== null)),
        countedThrough: step,
      };
    if (model === null) return;
    const allPriced = this.models.every((each) => each.price(1, 1) !== null);
    this.#bandits.models.observe(model, rewardOf(candidate), allPriced ? (cost.usd ?? 0) : cost.tokens);
    if (candidate.depth - attempt.depth < this.settings.repairs && needsRepair(candidate, this.search.notes))
      this.#unrepaired.add(candidate);
  }

  #observeOverhead({ data }: Note): void {
    const { operator, seconds, trials = 0, step = 0 } = data as Record<string, number | undefined>;
    this.#lastStep = Math.max(this.#lastStep, step);
    if (typeof seconds === 'number') this.#bandits.operators.observe(String(operator), 0, seconds);
    // Where evaluations are limited, each of a tuner's trials takes as much from the model as a whole step does.
    if (this.search.row.budget.evaluations !== undefined) this.#owed.steps += trials * this.settings.modelShare;
  }

  #create<Made>(table: Record<string, Part<Made>>, name: string, settings: unknown): Made {
    return lookUp(table, name, 'part').create(settings, this.search);
  }
}
