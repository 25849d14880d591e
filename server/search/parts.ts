/**
 * The parts that a strategy chooses from.
 *
 * A part keeps no state but what it derives from the candidates that it observes and from notes. A restart shows it the
 * same candidates in the same order, so resuming needs no checkpoint. Its work per candidate must not grow with the search.
 */
import type { z } from 'zod';
import type { Program } from '../../worker/job.ts';
import type { Problem } from '../problems/problem.ts';
import type { Random } from '../random.ts';
import { strict } from '../validate.ts';
import type { Candidate, Scored } from './candidate.ts';
import type { Island } from './island.ts';
import type { Notes } from './notes.ts';
import type { Population } from './population.ts';
import type { Section } from './prompt/build.ts';
import type { Budget } from './request.ts';
import type { Step } from './step.ts';

/** What a part may look at. */
export interface World {
  problem: Problem;
  population: Population;
  notes: Notes;
  islands: Island[];
  budget(): Budget;
  /** A stream that depends only on the search's seed and the labels, so it is the same after a restart. */
  random(...labels: (string | number)[]): Random;
}

/** What the next step does. Whatever is left out, and an operator that is not ready, comes from the settings. */
export interface Plan {
  island: Island;
  operator?: string;
  samples?: number;
  temperature?: number;
}

/** Decides where the next step goes, and who lives where: joining, migration, pruning and restarts. */
export interface Allocation {
  /** Undefined while every island waits for its step. With no step in flight, that ends the search. */
  next(random: Random): Plan | undefined;
  /** Hears of each outcome. Seeds and injected programs have joined every island already. */
  observe(candidate: Candidate): void;
}

export interface Choice {
  /** The first is the one whose program is changed. There may be fewer than were asked for, or more. */
  parents: Candidate[];
  /** Shown to the model beside the parents. */
  inspirations: Candidate[];
}

/** Each island has its own. */
export interface Selection {
  add(member: Scored): void;
  select(parents: number, random: Random): Choice;
}

export interface Operator {
  parents: number;
  /** Whether it has anything to work with just now. */
  ready?(island: Island): boolean;
  observe?(candidate: Candidate): void;
  /** Makes children, through `step.write` or `step.offer`. */
  propose(step: Step): Promise<void>;
}

export interface Memory {
  observe?(candidate: Candidate): void;
  /** What to tell the model in this step's prompt. */
  recall?(step: Step): Promise<Section | undefined> | Section | undefined;
  /** What to tell the model beneath one of the prompt's programs. */
  annotate?(candidate: Candidate, step: Step): Promise<string | undefined> | string | undefined;
  /** Runs once all children of the step have their outcomes. May make calls and write notes. */
  remember?(step: Step): Promise<void>;
}

export interface Child {
  candidate: Candidate;
  program: Program;
}

/** A check before an evaluation is spent. The fixed ones (syntax, duplicates) come first. */
export interface Gate {
  observe?(candidate: Candidate): void;
  /** The reason for stopping each child, in order; undefined lets it pass. */
  screen(children: Child[], step: Step): Promise<(string | undefined)[]>;
}

export interface Part<Made> {
  settings: z.ZodObject;
  usesModel: boolean;
  create(settings: unknown, world: World): Made;
}

/** Defines a part. Every setting needs a default, so that a strategy names only what sets it apart. */
export function part<Shape extends z.ZodRawShape, Made>(definition: {
  settings: Shape;
  usesModel?: boolean;
  create(settings: z.output<z.ZodObject<Shape>>, world: World): Made;
}): Part<Made> {
  const settings = strict(definition.settings);
  return {
    settings,
    usesModel: definition.usesModel ?? false,
    create: (given, world) => definition.create(settings.parse(given), world),
  };
}
