/** One call to a coding agent, as a runner reports it. */
import { z } from 'zod';
import { strict } from '../validate.ts';

export const TURN_LIMITS = { actions: 300, characters: 2000 };

const text = z.string().max(2 * TURN_LIMITS.characters);

export const Action = z
  .object({
    kind: z.enum(['message', 'read', 'run', 'edit', 'tool', 'note']).describe("A note is Ramify's own"),
    text: text.describe('What it said, the path, or the command'),
    output: text.optional(),
  })
  .meta({ id: 'Action' });
export type Action = z.infer<typeof Action>;

export const Changes = z
  .record(z.string().max(4096), z.string().nullable())
  .describe('The new text of each file that differs; null where it is gone, or was not read');
export type Changes = z.infer<typeof Changes>;

const tokens = z.int().min(0).max(1e9);

/** The turn so far. */
export const Progress = strict({
  transcript: z.array(Action).max(TURN_LIMITS.actions + 1),
  changes: Changes,
  usage: z.object({
    inputTokens: tokens,
    outputTokens: tokens,
    usd: z.number().min(0).max(1e6).nullable(),
    estimated: z.boolean(),
  }),
});
export type Progress = z.infer<typeof Progress>;

export const Cutoff = strict({
  cause: z.enum(['limit', 'crash', 'blocked']).describe('`blocked`: no turn will work until a person fixes something'),
  message: text,
});
export type Cutoff = z.infer<typeof Cutoff>;

/** What is stored of it, beside its call. */
export type Turn = Omit<Progress, 'usage'>;

export function withNote(turn: Turn, text: string | undefined): Turn {
  return text ? { ...turn, transcript: [...turn.transcript, { kind: 'note', text }] } : turn;
}

/** The tokens and dollars after which a turn is ended. */
export const Allowance = z.object({ tokens: z.number().optional(), usd: z.number().optional() });
export type Allowance = z.infer<typeof Allowance>;

export const Folder = z.object({
  files: z.record(z.string(), z.string()).describe('The parent, and files that are only to be read'),
  history: z.record(z.string(), z.string()),
  edit: z.array(z.string()).describe('Patterns of the files that may be added'),
});
export type Folder = z.infer<typeof Folder>;

/** What an agent works with, beyond the prompt. */
export interface Workbench {
  folder: Folder;
  /** Scores the parent with these changes, and says how that went. */
  score(changes: Changes): Promise<string>;
}
