/** Reasons why a preset cannot do what sets it apart, on one problem and budget. */
import type { Manifest } from '../../problems/manifest.ts';
import type { Settings } from './settings.ts';

/** What is known of a search before it starts. */
export interface Outlook {
  settings: Settings;
  manifest: Manifest;
  /** About the most that the budget allows; infinite where it counts only tokens, dollars or seconds. */
  candidates: number;
  blocks: number;
  /** The problem has references, or a search endpoint is configured. */
  hasSources: boolean;
}

/** Goes on from "The strategy X", or is false where all is well. */
export type Caveat = (outlook: Outlook) => string | false;

/** For what first happens after some candidates. Their number is NaN where the user's settings have removed the part. */
function tooShort(event: string, after: (settings: Settings) => number): Caveat {
  return ({ settings, candidates }) =>
    candidates <= after(settings) &&
    `first ${event} after ${after(settings)} candidates, and this budget ends by then. Raise it, or pick another strategy.`;
}

export const noMigration = tooShort('migrates between islands', ({ allocation }) => Number(allocation.migrateEvery));

export const noReset = tooShort('resets its worse islands', ({ allocation }) => Number(allocation.resetEvery));

export const noPruning = tooShort(
  'prunes its weaker chains',
  ({ allocation, islands, samples }) => Number(allocation.pruneAt) * islands * samples,
);

export const onlyStarts = tooShort('builds on its planned starts', ({ allocation }) => Number(allocation.starts));

export const onlyExploring = tooShort('refines the ideas that worked', ({ allocation }) => Number(allocation.size));

export const noFeatures: Caveat = ({ settings, manifest }) =>
  settings.selection.kind === 'cells' &&
  Object.keys(manifest.features).length === 0 &&
  'keeps programs of many kinds, but can tell them apart only by length here. Declare features in problem.yaml.';

export const noSources: Caveat = ({ settings, hasSources }) =>
  'research' in settings.operators &&
  !hasSources &&
  'has nothing to research. Put documents in references/, as the problem tsp does, or set a research endpoint in ramify.yaml.';

export const oneBlock: Caveat = ({ blocks }) =>
  blocks < 2 &&
  'changes one evolve block at a time, but here that is all the code that may change. Mark two or more, as the problem qubit-routing does.';
