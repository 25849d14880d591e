import type { Files, Harness, Program } from '../../worker/job.ts';
import type { Manifest } from './manifest.ts';

/** A problem's folder, read and validated. Reading `files` again gives the same problem. */
export interface Problem {
  /** The content address of `files`. */
  hash: string;
  files: Files;
  manifest: Manifest;
  seed: Program;
  /** Further starting points from `seeds/`, by name. */
  seeds: Record<string, Program>;
  harness: Harness;
  /** Templates from `prompts/` that replace ours, by name without the extension. */
  prompts: Record<string, string>;
  /** Files of a repository that a model is shown and cannot change, from `read/`, by path. */
  readOnly: Record<string, string>;
  /** Documents from `references/`, by path. */
  references: Record<string, string>;
}
