import { z } from 'zod';
import type { Json } from '../../../worker/job.ts';
import { Refusal } from '../../errors.ts';
import { strict, suggest, validate } from '../../validate.ts';
import { allocations } from './allocation/index.ts';
import type { Caveat } from './caveats.ts';
import { gates } from './gates/index.ts';
import { memories } from './memory/index.ts';
import { operators } from './operators/index.ts';
import type { Part } from './types.ts';
import { selections } from './selection/index.ts';

type Document = Record<string, Json>;

const Chosen = z.looseObject({ kind: z.string() });
const Named = z.record(z.string(), z.looseObject({})).default({});

const Settings = strict({
  islands: z.int().min(1).max(256).default(1),
  allocation: Chosen.default({ kind: 'ring' }),
  selection: Chosen.default({ kind: 'ranked' }),
  operators: z.record(z.string(), z.looseObject({ weight: z.number().min(0).default(1) })),
  memory: Named,
  gates: Named,
  /** Children of one step. */
  samples: z.int().min(1).max(64).default(1),
  /** Further turns that a model gets to fix a failed child. */
  repairs: z.int().min(0).max(10).default(0),
  /** Share steps among operators by their yield per second, and not by weight alone. */
  adaptive: z.boolean().default(false),
  /** The least share of the steps that goes to a model, where model-free operators compete with it. */
  modelShare: z.number().min(0).max(1).default(0.5),
  /** Run `rerun`, `tune` and `simplify` on each new best at once, where that is cheap, and not only by their weights. */
  polish: z.boolean().default(false),
  /** Hand each parent's artifact to its children. */
  warmStart: z.boolean().default(false),
});
export type Settings = z.infer<typeof Settings>;

/** A named choice of parts. */
export interface Preset {
  description: string;
  settings: z.input<typeof Settings>;
  /** What it runs instead where no model is in use. */
  withoutModel?: z.input<typeof Settings>;
  /** Laid over its settings, where the budget says about how many candidates there will be. */
  scaledTo?: (candidates: number) => Document;
  /** Each that holds is a warning at the start of the search. */
  caveats?: Caveat[];
}

/** Looks a name from a user up in one of our tables. */
export function lookUp<Entry>(table: Record<string, Entry>, name: string, what: string): Entry {
  if (!Object.hasOwn(table, name)) throw new Refusal(`Unknown ${what} "${name}". ${suggest(name, Object.keys(table))}`);
  return table[name] as Entry;
}

function isDocument(value: unknown): value is Document {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A JSON merge patch, except that choosing another kind of part drops the settings of the old one. */
function overlay(base: Json | undefined, patch: Json): Json {
  if (!isDocument(patch)) return patch;
  const kept = isDocument(base) && (patch.kind === undefined || patch.kind === base.kind) ? base : {};
  const merged = new Map(Object.entries(kept));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, overlay(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** A strategy's settings under a user's overrides, checked, with every default filled in. */
export function resolveSettings(base: unknown, ...overrides: Document[]): Settings {
  const settings = validate(Settings, overrides.reduce(overlay, base as Json), 'settings');
  const fill = (table: Record<string, Part<unknown>>, name: string, own: unknown, field: string): object =>
    validate(lookUp(table, name, field).settings, own, `settings.${field} (${name})`);
  const fillEach = (table: Record<string, Part<unknown>>, field: 'memory' | 'gates'): Settings['memory'] =>
    Object.fromEntries(
      Object.entries(settings[field]).map(([name, own]) => [name, { ...fill(table, name, own, field) }]),
    );
  const fillChosen = (
    table: Record<string, Part<unknown>>,
    field: 'allocation' | 'selection',
  ): Settings['allocation'] => {
    const { kind, ...own } = settings[field];
    return { kind, ...fill(table, kind, own, field) };
  };
  const chosen = Object.entries(settings.operators);
  if (!chosen.some(([, { weight }]) => weight > 0))
    throw new Refusal('settings.operators: give at least one operator a weight above 0.');
  return {
    ...settings,
    allocation: fillChosen(allocations, 'allocation'),
    selection: fillChosen(selections, 'selection'),
    operators: Object.fromEntries(
      chosen.map(([name, { weight, ...own }]) => [name, { weight, ...fill(operators, name, own, 'operators') }]),
    ),
    memory: fillEach(memories, 'memory'),
    gates: fillEach(gates, 'gates'),
  };
}

export function usesModel(settings: Settings): boolean {
  const anyOf = (table: Record<string, Part<unknown>>, chosen: object): boolean =>
    Object.keys(chosen).some((name) => table[name]?.usesModel);
  return anyOf(operators, settings.operators) || anyOf(memories, settings.memory) || anyOf(gates, settings.gates);
}
