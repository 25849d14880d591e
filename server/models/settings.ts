/** The form of ramify.yaml. */
import { z } from 'zod';
import { strict } from '../validate.ts';
import { providerNames } from './providers.ts';

const text = z.string().trim().min(1);
const seconds = z.number().positive().max(86_400);
const dollars = z.number().nonnegative();
const tokens = z.int().positive();

/** The message never repeats the value, which is often a key pasted in the wrong place. */
const apiKeyEnv = text.regex(/^[A-Z_][A-Z0-9_]*$/, 'give the name of a variable, such as MY_API_KEY, not its value');

const access = {
  apiKeyEnv: apiKeyEnv.optional(),
  apiKey: text.optional(),
  headers: z.record(z.string(), z.string()).optional(),
};

const location = { provider: z.enum(providerNames).optional(), baseUrl: text.optional(), ...access };

/** Fields of a request that the client sets itself, each with what to do instead. */
const reserved = new Map([
  ...['max_tokens', 'max_completion_tokens', 'max_output_tokens'].map(
    (field) => [field, 'set maxOutputTokens beside parameters, so that budgets know of it'] as const,
  ),
  ...['stream', 'stream_options'].map((field) => [field, 'set stream beside parameters'] as const),
  ...['messages', 'input'].map((field) => [field, 'remove it; Ramify writes the prompt'] as const),
  ['model', 'set model beside parameters'],
  ['n', 'remove it; each call asks for one reply'],
]);

const parameters = z
  .record(z.string(), z.json())
  .superRefine((given, context) => {
    for (const [field, message] of reserved) {
      if (field in given) context.addIssue({ code: 'custom', path: [field], message });
    }
  })
  .default({});

export const modelEntry = strict({
  model: text,
  name: text.max(200).optional(),
  ...location,
  api: z.enum(['chat', 'responses']).default('chat'),
  /** Whether it writes candidates, answers evaluators, or both. */
  use: z.enum(['search', 'ask', 'both']).default('both'),
  weight: z.number().positive().default(1),
  prices: strict({
    input: dollars,
    cachedInput: dollars.optional(),
    cacheWrite: dollars.optional(),
    output: dollars,
  }).optional(),
  contextTokens: tokens.optional(),
  maxOutputTokens: tokens.optional(),
  capField: z.enum(['max_tokens', 'max_completion_tokens']).optional(),
  parameters,
  varyTemperature: z.boolean().default(true),
  concurrency: z.int().positive().optional(),
  stream: z.boolean().default(true),
  firstTokenSeconds: seconds.default(900),
  stallSeconds: seconds.default(180),
  timeoutSeconds: seconds.default(3600),
  promptCache: z.enum(['key', 'breakpoint', 'cache_control']).optional(),
}).refine(({ maxOutputTokens = 0, contextTokens = Infinity }) => maxOutputTokens < contextTokens, {
  path: ['maxOutputTokens'],
  message: 'must be below contextTokens, to leave room for the prompt',
});

const embeddingsEntry = strict({
  model: text,
  ...location,
  prices: strict({ input: dollars }).optional(),
  contextTokens: tokens.default(8192),
  parameters,
  timeoutSeconds: seconds.default(60),
});

const researchEntry = strict({ url: text, ...access, timeoutSeconds: seconds.default(30) });

/** A section whose entries are all commented out reads as null. */
export const settingsFile = strict({
  models: z.array(modelEntry, 'give a list, each entry starting with "- model: ID"').nullish(),
  embeddings: embeddingsEntry.nullish(),
  research: researchEntry.nullish(),
});

export type SettingsFile = z.output<typeof settingsFile>;
export type ModelEntry = z.output<typeof modelEntry>;
export type EmbeddingsEntry = z.output<typeof embeddingsEntry>;
export type Prices = NonNullable<ModelEntry['prices']>;
export type Access = Pick<ModelEntry, keyof typeof access>;
export type Location = Pick<ModelEntry, keyof typeof location>;
