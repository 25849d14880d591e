/**
 * The parts that a strategy chooses from, and what they may see and do.
 *
 * A part keeps no state but what it derives from the candidates that it observes and from notes. A restart shows it the
 * same candidates in the same order, so resuming needs no checkpoint. Its work per candidate must not grow with the search.
 */
import type { z } from 'zod';
import type { Program, Result } from '../../../worker/job.ts';
import type { Model } from '../../models/model.ts';
import type { Problem } from '../../problems/problem.ts';
import type { Random } from '../../random.ts';
import type { SearchRow } from '../../store/schema.ts';
import type { Block } from '../../store/values.ts';
import { strict } from '../../validate.ts';
import type { Candidate, Child } from '../history/candidate.ts';
import type { NewNote, Note, Notes } from '../history/notes.ts';
import type { Population } from '../history/population.ts';
import type { Section } from '../prompt/build.ts';
import type { View } from '../prompt/templates.ts';
import type { Choice, Island } from './island.ts';

export type { Child };
export type { Choice, Selection } from './island.ts';

/** What every part may look at. */
export interface SearchContext {
  problem: Problem;
  /** Kept current. */
  row: Readonly<Pick<SearchRow, 'budget' | 'usage' | 'concurrency'>>;
  population: Population;
  notes: Notes;
  islands: Island[];
  inFlight: ReadonlySet<Assignment>;
  /** A stream that depends only on the search's seed and the labels, so it is the same after a restart. */
  random(...labels: (string | number)[]): Random;
}

/** A request for children from the model. */
export interface WriteRequest {
  /** What to do. It follows the parents. */
  instruction: string;
  /** A model that keeps failing at edits is asked for a rewrite instead. */
  form: 'edit' | 'rewrite';
  /** Shown just before the parents. */
  context?: Section[];
  /** Whose program the reply changes; the first parent by default. */
  base?: Candidate;
  /** Ask for this evolve block alone. */
  block?: Block;
  /** Recorded in place of what the reply says about itself. */
  idea?: string;
  /** All that the step has left, by default. */
  samples?: number;
  temperature?: number;
}

export interface Finding {
  title: string;
  source: string;
  text: string;
}

/** What a part may do in one step. A method that needs budget throws `Halted` when there is none. */
export interface StepContext {
  readonly search: SearchContext;
  /** As its candidates have it, in `step`. */
  readonly number: number;
  readonly island: Island;
  readonly operator: string;
  readonly random: Random;
  /** Aborts when the search wants no new work. */
  readonly withdraw: AbortSignal;
  /** An operator may replace these before it makes a child. */
  parents: Candidate[];
  inspirations: Candidate[];
  /** The first of the parents, or the seed where there are none. */
  readonly parent: Candidate;
  /** Those made so far. */
  readonly candidates: Candidate[];
  /** How many more children the budget holds room for. */
  readonly samples: number;

  /** The program that a child of this candidate starts from. Without one of its own, it is the one that it tried to change. */
  programOf(candidate: Candidate): Promise<Program>;
  /** Its evaluation on the train split. */
  resultOf(candidate: Candidate): Promise<Result | undefined>;
  /** The reply that it came from. Empty where that was cut off. */
  replyOf(candidate: Candidate): Promise<string>;
  render(template: string, view?: View): string;
  /** A candidate as a model sees it: how it did, and its program. */
  show(candidate: Candidate, heading: string): Promise<Section>;
  /** The same, with what the memories have to say about it. */
  annotated(candidate: Candidate, heading: string): Promise<Section>;

  /** Has the model write children. Each is stored as soon as its reply is in. */
  write(request: WriteRequest): Promise<void>;
  /** Adds a child that was made without a model. */
  offer(program: Program, idea: string): void;
  /** An auxiliary call, such as a plan or a diagnosis. Gives no text where the reply was cut off. */
  ask(purpose: string, sections: Section[]): Promise<string>;
  /** The fitness of a program that is no candidate. It counts as an evaluation. */
  measure(program: Program): Promise<number | null>;
  /** A child's scores in these cases, and in any others that its evaluator scores anyway. It counts as an evaluation. */
  sample(child: Child, cases: string[]): Promise<Result['cases']>;

  readonly canEmbed: boolean;
  embed(text: string): Promise<number[] | undefined>;
  readonly canResearch: boolean;
  /** Asks the configured search endpoint. Its failure is a warning, and finds nothing. */
  research(query: string): Promise<Finding[]>;
  note(note: NewNote): Note;
  /** The latest notes of a kind from other searches. */
  notesElsewhere(kind: string, limit: number): Promise<{ note: Note; problem: string }[]>;
}

/** What the next step does. Whatever is left out, and an operator that is not ready, comes from the settings. */
export interface Plan {
  island: Island;
  operator?: string;
  /** For that operator, in place of the selection's choice. */
  parents?: Candidate[];
  samples?: number;
  temperature?: number;
}

/** A step, allocated and with its parents selected. */
export interface Assignment extends Choice {
  /** From 1. A repair has the number of the step that it follows. */
  step: number;
  island: Island;
  operator: NamedOperator;
  model: Model | undefined;
  samples: number;
  temperature?: number;
  random: Random;
}

/** Decides where the next step goes, and who lives where: joining, migration, pruning and restarts. */
export interface Allocation {
  /** Undefined while it waits for a step in flight. With none in flight, that ends the search. */
  next(random: Random, step: number): Plan | undefined;
  /** Hears of each outcome. Seeds and injected programs have joined every island already. */
  observe(candidate: Candidate): void;
}

export interface Operator {
  parents: number;
  /** Whether it has anything to work with just now. */
  ready?(island: Island): boolean;
  /** Whether it is worth a step at once, if it is ready. Asked under the setting `polish`. */
  due?(island: Island): boolean;
  observe?(candidate: Candidate): void;
  /** Makes children, through `step.write` or `step.offer`. */
  propose(step: StepContext): Promise<void>;
}

export interface NamedOperator extends Operator {
  name: string;
  weight: number;
  usesModel: boolean;
}

export interface Memory {
  observe?(candidate: Candidate): void;
  /** What to tell the model in this step's prompt. */
  recall?(step: StepContext): Promise<Section | undefined> | Section | undefined;
  /** What to tell the model beneath one of the prompt's programs. */
  annotate?(candidate: Candidate, step: StepContext): Promise<string | undefined> | string | undefined;
  /** Runs once all children of the step have their outcomes. May make calls and write notes. */
  remember?(step: StepContext): Promise<void>;
}

/** A check before an evaluation is spent. The fixed ones (syntax, duplicates) come first. */
export interface Gate {
  observe?(candidate: Candidate): void;
  /** The reason for stopping each child, in order; undefined lets it pass. */
  screen(children: Child[], step: StepContext): Promise<(string | undefined)[]>;
}

export interface Part<Made> {
  settings: z.ZodObject;
  usesModel: boolean;
  create(settings: unknown, search: SearchContext): Made;
}

/** Defines a part. Every setting needs a default, so that a strategy names only what sets it apart. */
export function part<Shape extends z.ZodRawShape, Made>(definition: {
  settings: Shape;
  usesModel?: boolean;
  create(settings: z.output<z.ZodObject<Shape>>, search: SearchContext): Made;
}): Part<Made> {
  const settings = strict(definition.settings);
  return {
    settings,
    usesModel: definition.usesModel ?? false,
    create: (given, search) => definition.create(settings.parse(given), search),
  };
}
