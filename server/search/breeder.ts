import type { Model } from '../models/model.ts';
import type { Random } from '../random.ts';
import { allocations } from './allocation/index.ts';
import { Bandit, rewardOf } from './bandit.ts';
import { isGiven, isScored, type Candidate } from './candidate.ts';
import { gates } from './gates/index.ts';
import { Island } from './island.ts';
import { memories } from './memory/index.ts';
import type { Note } from './notes.ts';
import { operators } from './operators/index.ts';
import type { Allocation, Choice, Gate, Memory, Operator, Part, World } from './parts.ts';
import { selections } from './selection/index.ts';
import { lookUp, type Settings } from './settings.ts';
import type { Step } from './step.ts';

/** The model is owed its share of this many extra steps, so it goes first, while there is most to invent. */
const HEAD_START = 8;
/** The kind of note that stands for a step which spent evaluations and made no child. */
const FRUITLESS = 'fruitless';

export interface NamedOperator extends Operator {
  name: string;
  weight: number;
  usesModel: boolean;
}

/** A step, allocated and with its parents selected. */
export interface Assignment extends Choice {
  island: Island;
  operator: NamedOperator;
  model: Model | undefined;
  samples: number;
  temperature: number | undefined;
}

function isReady(operator: Operator, island: Island): boolean {
  return island.size >= operator.parents && (operator.ready?.(island) ?? true);
}

/** A strategy at work: its parts, made from its settings and shown the history so far. */
export class Breeder {
  readonly world: World;
  memories: Memory[] = [];
  gates: Gate[] = [];
  #allocation!: Allocation;
  #operators: NamedOperator[] = [];
  #operatorBandit = new Bandit();
  #modelBandit = new Bandit();
  #modelStepsOwed: number;

  constructor(
    readonly settings: Settings,
    private readonly models: Model[],
    world: Omit<World, 'islands'>,
  ) {
    this.world = { ...world, islands: [] };
    const { kind, ...own } = settings.selection;
    for (let index = 0; index < settings.islands; index++) {
      this.world.islands.push(new Island(index, () => this.#create(selections, kind, own)));
    }
    this.#modelStepsOwed = settings.modelShare * HEAD_START;
    this.replay();
  }

  /** Makes every part anew from the history: at the start, and when some of it has been excluded. */
  replay(): void {
    const { kind, ...own } = this.settings.allocation;
    for (const island of this.world.islands) island.reset([]);
    this.#allocation = this.#create(allocations, kind, own);
    this.#operators = Object.entries(this.settings.operators).map(([name, { weight, ...own }]) => ({
      ...this.#create(operators, name, own),
      name,
      weight,
      usesModel: lookUp(operators, name, 'operator').usesModel,
    }));
    this.memories = Object.entries(this.settings.memory).map(([name, own]) => this.#create(memories, name, own));
    this.gates = Object.entries(this.settings.gates).map(([name, own]) => this.#create(gates, name, own));
    this.#operatorBandit = new Bandit();
    this.#modelBandit = new Bandit();
    for (const candidate of this.world.population.settled) this.observe(candidate);
    for (const note of this.world.notes.latest(FRUITLESS, Infinity)) this.#observeFruitless(note);
  }

  observe(candidate: Candidate): void {
    if (candidate.excluded) return;
    if (isGiven(candidate) && isScored(candidate)) for (const island of this.world.islands) island.join(candidate);
    this.#allocation.observe(candidate);
    for (const part of [...this.#operators, ...this.memories, ...this.gates]) part.observe?.(candidate);
    const { operator, model, cost } = candidate;
    this.#operatorBandit.observe(operator, rewardOf(candidate), cost.seconds);
    if (model === null) return;
    const allPriced = this.models.every((each) => each.price(1, 1) !== null);
    this.#modelBandit.observe(model, rewardOf(candidate), allPriced ? (cost.usd ?? 0) : cost.tokens);
  }

  /** A tuner that finds nothing leaves no candidate. Judged by its candidates alone, it would seem never to fail. */
  finish(step: Step): void {
    if (!this.settings.adaptive || step.candidates.length > 0 || step.trials === 0) return;
    const data = { operator: step.assignment.operator.name, seconds: step.cost.seconds };
    this.#observeFruitless(step.note({ kind: FRUITLESS, text: '', data }));
  }

  /** Where evaluations are limited, each of a tuner's trials takes as much from the model as a whole step does. */
  observeTrial(): void {
    if (this.world.budget().evaluations !== undefined) this.#modelStepsOwed += this.settings.modelShare;
  }

  /** Allocates the next step and selects its parents. */
  assign(random: Random): Assignment | undefined {
    const plan = this.#allocation.next(random);
    if (!plan) return undefined;
    const { island, samples = this.settings.samples, temperature } = plan;
    const planned = this.#operators.find((each) => each.name === plan.operator && isReady(each, island));
    const operator = planned ?? this.#pickOperator(island, random);
    this.#modelStepsOwed = Math.max(-1, this.#modelStepsOwed + this.settings.modelShare - Number(operator.usesModel));
    const model = this.models.length > 0 ? this.#modelBandit.pick(this.models, random) : undefined;
    return { island, operator, model, samples, temperature, ...island.selection.select(operator.parents, random) };
  }

  #observeFruitless({ data }: Note): void {
    this.#operatorBandit.observe(String(data?.operator), 0, Number(data?.seconds));
  }

  #pickOperator(island: Island, random: Random): NamedOperator {
    const weighted = this.#operators.filter(({ weight }) => weight > 0);
    const ready = weighted.filter((operator) => isReady(operator, island));
    const owed = this.#modelStepsOwed > 0 ? ready.filter(({ usesModel }) => usesModel) : [];
    const eligible = [owed, ready].find((some) => some.length > 0) ?? weighted;
    return this.settings.adaptive
      ? this.#operatorBandit.pick(eligible, random)
      : random.weighted(eligible, ({ weight }) => weight);
  }

  #create<Made>(table: Record<string, Part<Made>>, name: string, settings: unknown): Made {
    return lookUp(table, name, 'part').create(settings, this.world);
  }
}
