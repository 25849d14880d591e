import type { Json } from '../../../worker/job.ts';
import * as caveats from './caveats.ts';
import type { Preset } from './settings.ts';

const modelFree: Preset = {
  description: 'Changes to the syntax tree and tuning of constants, on islands. Uses no model, so it costs nothing.',
  settings: {
    islands: 2,
    // Migration spreads the first lucky shape everywhere, and so do early resets.
    allocation: { kind: 'ring', resetEvery: 2500 },
    selection: { kind: 'ranked', overuse: 0.02, distinct: true, parsimony: 0.6 },
    operators: {
      constant: { weight: 3 },
      grow: { weight: 3 },
      swap: { weight: 2 },
      prune: { weight: 1 },
      condition: { weight: 2 },
      graft: { weight: 1 },
      tune: { weight: 0.1 },
      simplify: { weight: 0.1 },
      // Only a problem that gives examples can use it, and there one of its steps is worth thousands of the others'.
      regress: { weight: 100 },
    },
  },
};

const islands: Preset = {
  description:
    'Islands with migration. A model edits, rewrites and crosses the best programs, and shares the effort with ' +
    'model-free operators by yield. Without a model it is model-free.',
  settings: {
    islands: 2,
    allocation: { kind: 'ring', migrateEvery: 20 },
    selection: { kind: 'ranked', inspirations: 1, supplant: true },
    operators: {
      edit: { weight: 4 },
      rewrite: { weight: 2 },
      crossover: { weight: 3 },
      constant: { weight: 1 },
      grow: { weight: 0.5 },
      condition: { weight: 0.5 },
      tune: { weight: 1 },
      simplify: { weight: 0.3 },
    },
    memory: { siblings: {} },
    adaptive: true,
    modelShare: 0.6,
    repairs: 1,
  },
  withoutModel: modelFree.settings,
};

const standard: Preset = {
  description:
    'Drafts several solutions, then gives each call to the one that promises most, or to a new draft. Tunes and reruns ' +
    'the best where that is cheap. Without a model it is model-free.',
  settings: {
    allocation: { kind: 'draft-refine' },
    selection: { kind: 'ranked', size: 1 },
    operators: {
      refine: {},
      draft: { weight: 0 },
      crossover: { weight: 0 },
      rerun: { weight: 0 },
      regress: { weight: 0, fits: 10_000 },
      tune: { weight: 0 },
    },
    memory: { best: {}, siblings: { shown: 8 } },
    repairs: 1,
    polish: true,
    warmStart: true,
  },
  withoutModel: modelFree.settings,
};

/**
 * Whether overrides of `default` shape the islands that it had in release 0.1.0, or their mix of operators. Those are
 * laid over `islands`, where they mean what they always did.
 */
export function shapesIslands({ allocation, operators, ...others }: Record<string, Json>): boolean {
  const keysOf = (value: Json | undefined): string[] => Object.keys(value ?? {});
  return (
    keysOf(others).some((key) => ['islands', 'selection', 'adaptive', 'modelShare'].includes(key)) ||
    keysOf(allocation).some((key) => !['drafts', 'chains', 'crossEvery'].includes(key)) ||
    keysOf(operators).some(
      (key) => !['draft', 'refine', 'rerun', 'regress', 'tune', 'simplify', 'crossover'].includes(key),
    ) ||
    Object.values(operators ?? {}).some((each) => keysOf(each).includes('weight'))
  );
}

export const presets: Record<string, Preset> = {
  default: standard,
  greedy: {
    description: 'One chain, always from the best so far. The control that breadth has to beat.',
    settings: {
      selection: { kind: 'ranked', size: 1 },
      operators: { refine: {} },
      memory: { siblings: { shown: 8 } },
      repairs: 1,
      warmStart: true,
    },
  },
  'best-of-n': {
    description: 'Independent rewrites of the seed. The baseline that evolution has to beat.',
    settings: { selection: { kind: 'seed' }, operators: { rewrite: {} } },
  },
  'model-free': modelFree,
  islands,
  gepa: {
    description:
      'For costly evaluators, as of prompts. Breeds from those that lead on some case, shows a few failures in full, and ' +
      'tries each child on those before paying for the rest (GEPA).',
    settings: { selection: { kind: 'ranked', size: 1 }, operators: { reflect: {} }, gates: { minibatch: {} } },
  },
  alphaevolve: {
    description: 'Edits on islands of MAP-Elites grids, with inspirations and advice that evolves (AlphaEvolve).',
    settings: {
      islands: 3,
      allocation: { kind: 'ring', migrateEvery: 30 },
      selection: { kind: 'cells', top: 1, diverse: 2 },
      operators: { edit: {} },
      memory: { advice: {} },
    },
    caveats: [caveats.noFeatures, caveats.noMigration],
  },
  funsearch: {
    description:
      'Many islands of programs clustered by behaviour. The worse half start again now and then (FunSearch).',
    settings: {
      islands: 10,
      samples: 4,
      allocation: { kind: 'ring', resetEvery: 400 },
      selection: { kind: 'clusters' },
      operators: { succeed: {} },
    },
    // Two resets, with four steps or more on each island before one. Any sooner, luck would pick the survivors.
    scaledTo(candidates) {
      const resetEvery = Math.max(32, Math.ceil((candidates + 1) / 3));
      return { islands: Math.min(10, Math.floor(resetEvery / 16)), allocation: { resetEvery } };
    },
    caveats: [caveats.noReset],
  },
  shinka: {
    description:
      'Edits, rewrites and crossovers of little-used parents, with near-duplicates rejected and a scratchpad (ShinkaEvolve).',
    settings: {
      islands: 2,
      allocation: { kind: 'ring', migrateEvery: 20 },
      selection: { kind: 'weighted' },
      operators: { edit: { weight: 6 }, rewrite: { weight: 3 }, crossover: { weight: 1 } },
      memory: { scratchpad: {} },
      gates: { novelty: {} },
    },
    caveats: [caveats.noMigration],
  },
  simpletes: {
    description:
      "Parallel chains that each keep the best of several rewrites a step, and refine the parent's result (SimpleTES).",
    settings: {
      islands: 4,
      samples: 4,
      allocation: { kind: 'chains', shrinkEvery: 50, pruneAt: 25 },
      selection: { kind: 'rpucg' },
      operators: { rewrite: {} },
      memory: { summaries: {}, failures: {} },
      warmStart: true,
    },
    caveats: [caveats.noPruning],
  },
  cse: {
    description:
      'Planned starts, then mutation and crossover led by diagnoses, with lessons across searches (Controlled Self-Evolution).',
    settings: {
      allocation: { kind: 'alternating' },
      selection: { kind: 'ranked', pressure: 1, overuse: 0 },
      operators: { plan: { weight: 0 }, remedy: {}, compose: {} },
      memory: { diagnoses: {}, lessons: {} },
    },
    caveats: [caveats.onlyStarts],
  },
  deepevolve: {
    description: 'Researches, writes a proposal with its sources, edits across files and debugs (DeepEvolve).',
    settings: {
      islands: 5,
      allocation: { kind: 'ring', migrateEvery: 25 },
      selection: { kind: 'cells', top: 2, diverse: 3 },
      operators: { research: {} },
      repairs: 5,
    },
    caveats: [caveats.noSources],
  },
  'guided-evolution': {
    description: 'Changes one block at a time in varied voices, and selects on the Pareto front (Guided Evolution).',
    settings: {
      selection: { kind: 'pareto' },
      operators: { persona: { weight: 6 }, transfer: { weight: 2 }, merge: { weight: 3.5 } },
    },
    caveats: [caveats.oneBlock],
  },
  'execution-guided': {
    description: 'Ideas first, each then applied to the seed. Shifts from new ideas to refining those that worked.',
    settings: {
      samples: 5,
      allocation: { kind: 'epochs' },
      selection: { kind: 'seed' },
      operators: { explore: {}, exploit: { weight: 0 } },
      repairs: 1,
    },
    caveats: [caveats.onlyExploring],
  },
  reflexion: {
    description:
      'One chain that reflects on each attempt before the next. For small budgets and rich feedback (Reflexion).',
    settings: {
      allocation: { kind: 'chains' },
      selection: { kind: 'ranked', size: 1 },
      operators: { retry: {} },
      memory: { reflections: {} },
    },
  },
  'tree-search': {
    description:
      'A tree of strategies, searched by PUCT with a critic. Failed steps are thought through again (CodeTree, RethinkMCTS).',
    settings: {
      samples: 3,
      allocation: { kind: 'chains', keep: 'all' },
      selection: { kind: 'puct' },
      operators: { expand: { weight: 1 }, rethink: { weight: 3 } },
      memory: { critic: {} },
    },
  },
};

/** Offered first, in this order. The rest are offered as "from the papers". */
export const FEATURED = ['default', 'greedy', 'best-of-n', 'model-free'];

export const FROM_PAPERS = Object.keys(presets).filter((name) => !FEATURED.includes(name));
