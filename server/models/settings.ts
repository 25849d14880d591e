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

const shared = {
  /** Whether it writes candidates, answers evaluators, or both. */
  use: z.enum(['search', 'ask', 'both']).default('both'),
  weight: z.number().positive().default(1),
};

const prices = strict({
  input: dollars,
  cachedInput: dollars.optional(),
  cacheWrite: dollars.optional(),
  output: dollars,
}).optional();

export const modelEntry = strict({
  model: text,
  name: text.max(200).optional(),
  ...location,
  api: z.enum(['chat', 'responses']).default('chat'),
  ...shared,
  prices,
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

export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'opencode'] as const;

/** All that a server is told of an agent's entry. */
export const agentTraits = { ...shared, evaluations: z.int().min(0).max(1000).default(10) };

export const agentEntry = strict({
  name: text.max(200).optional(),
  agent: z.enum(AGENT_NAMES).optional(),
  /** A line for the shell. With `agent`, it takes the place of that one's program. */
  command: text.optional(),
  model: text.optional(),
  args: z.array(z.string()).default([]),
  env: z.array(apiKeyEnv).default([]),
  expose: z.array(text).default([]),
  ...agentTraits,
  prices,
  concurrency: z.int().min(1).max(64).default(4),
  timeoutSeconds: seconds.default(900),
})
  .refine(({ name, agent }) => name ?? agent, { path: ['name'], message: 'give the command a name' })
  .refine(({ model, agent }) => agent ?? !model, { path: ['model'], message: 'needs "agent"; give a command "args"' });

/** Its keys tell which kind an entry is, so that a fault is explained in that kind's terms. */
const anyEntry = z.unknown().transform((entry, context) => {
  const isAgent = entry instanceof Object && ('agent' in entry || 'command' in entry);
  const { data, error } = (isAgent ? agentEntry : modelEntry).safeParse(entry);
  for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
  return data ?? z.NEVER;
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
  models: z.array(anyEntry, 'give a list, each entry starting with "- model: ID"').nullish(),
  embeddings: embeddingsEntry.nullish(),
  research: researchEntry.nullish(),
});

export type SettingsFile = z.output<typeof settingsFile>;
export type ModelEntry = z.output<typeof modelEntry>;
export type AgentEntry = z.output<typeof agentEntry>;
export type AgentName = (typeof AGENT_NAMES)[number];
export type EmbeddingsEntry = z.output<typeof embeddingsEntry>;
export type Prices = NonNullable<ModelEntry['prices']>;
export type Access = Pick<ModelEntry, keyof typeof access>;
export type Location = Pick<ModelEntry, keyof typeof location>;
