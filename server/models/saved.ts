/** Models and keys that were set in the app. They live in a file, so that no copy of the database holds a key. */
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../worker/text.ts';
import { makeDataFolder } from '../data-folder.ts';
import { Refusal } from '../errors.ts';
import { strict, validate } from '../validate.ts';
import { parseJson } from './lenient.ts';
import { providerNames } from './providers.ts';
import { modelEntry } from './settings.ts';

/** In ramify.yaml, `${NAME}` reads the server's environment. A request may not. */
const literal = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .regex(/^(?!.*\$\{)\P{Cc}*$/u, 'give plain text on one line; only ramify.yaml can name a variable');

export const apiKey = z
  .string()
  .trim()
  .max(8192)
  .regex(/^[!-~]+$/, 'a key has no spaces and only ASCII characters. Copy it again');

const { prices, contextTokens, api } = modelEntry.shape;

/** All that the app may set. Headers, variables and parameters are for ramify.yaml alone. */
export const savedModel = strict({
  model: literal,
  name: literal.optional(),
  provider: z.enum(providerNames).optional(),
  baseUrl: literal.regex(/^[^@?#]*$/, 'give the address with no login and no query, and the key apart').optional(),
  api,
  prices,
  contextTokens,
});
export type SavedModel = z.output<typeof savedModel>;

const savedFile = z.object({
  models: z.array(savedModel),
  /** A key is for one model at one address. */
  keys: z.array(z.object({ name: z.string(), url: z.string(), apiKey })),
});
export type Saved = z.output<typeof savedFile>;

export function readSaved(file: string): Saved {
  if (!existsSync(file)) return { models: [], keys: [] };
  try {
    return validate(savedFile, parseJson(readFileSync(file, 'utf8')), 'it is damaged');
  } catch (error) {
    throw new Refusal(`Cannot read ${file}: ${messageOf(error)}\nFix the file, or delete it and add its models again.`);
  }
}

/** Replaces the file whole, and is never readable by others, even for a moment. */
export function writeSaved(file: string, saved: Saved): void {
  const draft = `${file}.draft`;
  try {
    makeDataFolder(dirname(file), `${basename(file)}*`);
    rmSync(draft, { force: true });
    writeFileSync(draft, JSON.stringify(saved, null, 2), { mode: 0o600, flag: 'wx', flush: true });
    renameSync(draft, file);
  } catch (error) {
    throw new Refusal(`Cannot write ${file}: ${messageOf(error)}. Set RAMIFY_DATA to a folder that Ramify owns.`, 503);
  }
}
