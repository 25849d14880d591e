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
  apiKeyEnv: apiKeyEnv.optional().describe('The variable that holds the key'),
  apiKey: text.optional().describe('The key, usually as `${NAME}`'),
  headers: z.record(z.string(), z.string()).optional().describe('Further HTTP headers'),
};

const location = {
  provider: z.enum(providerNames).optional().describe("Presets the address, the key's variable and the prices"),
  baseUrl: text.optional().describe("By default the provider's, or `OPENAI_BASE_URL`. May hold a query or a login"),
  ...access,
};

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
  .default({})
  .describe('Fields of the request, sent as given');

const shared = {
  use: z
    .enum(['search', 'ask', 'both'])
    .default('both')
    .describe('Whether it writes candidates, answers evaluators, or both'),
  weight: z.number().positive().default(1).describe('Its share of the calls until results are in'),
};

const prices = strict({
  input: dollars,
  cachedInput: dollars.optional(),
  cacheWrite: dollars.optional(),
  output: dollars,
})
  .optional()
  .describe('Dollars for a million tokens: `input`, `output`, and optionally `cachedInput` and `cacheWrite`');

export const modelEntry = strict({
  model: text.describe("The provider's id for it"),
  name: text.max(200).optional().describe('What searches call it; by default the id. `external` is reserved'),
  ...location,
  api: z.enum(['chat', 'responses']).default('chat').describe("Which of OpenAI's APIs it speaks"),
  ...shared,
  prices,
  contextTokens: tokens.optional().describe('The window that prompts are fitted to'),
  maxOutputTokens: tokens.optional().describe('The cap on a reply, reasoning included'),
  capField: z.enum(['max_tokens', 'max_completion_tokens']).optional().describe("That cap's name in a chat request"),
  parameters,
  varyTemperature: z.boolean().default(true).describe('Let a strategy set the temperature'),
  concurrency: z.int().positive().optional().describe('The most calls in flight, over all searches'),
  stream: z.boolean().default(true).describe('Ask for a streamed reply'),
  firstTokenSeconds: seconds.default(900).describe('The longest silence before the reply starts'),
  stallSeconds: seconds.default(180).describe('The longest silence after that'),
  timeoutSeconds: seconds.default(3600).describe('The longest call'),
  promptCache: z.enum(['key', 'breakpoint', 'cache_control']).optional().describe('How to ask for prompt caching'),
}).refine(({ maxOutputTokens = 0, contextTokens = Infinity }) => maxOutputTokens < contextTokens, {
  path: ['maxOutputTokens'],
  message: 'must be below contextTokens, to leave room for the prompt',
});

export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'opencode'] as const;

/** All that a server is told of an agent's entry. */
export const agentTraits = {
  ...shared,
  evaluations: z.int().min(0).max(1000).default(10).describe('Runs of `.ramify/score` in a turn'),
};

export const agentEntry = strict({
  name: text.max(200).optional().describe('What searches call it; required without `agent`'),
  agent: z.enum(AGENT_NAMES).optional().describe('A known agent'),
  command: text.optional().describe("A line for the shell. With `agent`, it replaces that agent's program"),
  model: text.optional().describe('Passed as `--model`'),
  args: z.array(z.string()).default([]).describe('Further arguments'),
  env: z.array(apiKeyEnv).default([]).describe('Further variables that it gets'),
  expose: z.array(text).default([]).describe('Further paths that it may read'),
  ...agentTraits,
  prices,
  concurrency: z.int().min(1).max(64).default(4).describe('Turns at once on this machine'),
  timeoutSeconds: seconds.default(900).describe('The longest turn, scoring included'),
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
  model: text.describe("The provider's id for it"),
  ...location,
  prices: strict({ input: dollars }).optional().describe('Dollars for a million tokens, as `input`'),
  contextTokens: tokens.default(8192).describe('A longer text is cut'),
  parameters,
  timeoutSeconds: seconds.default(60).describe('The longest call'),
});

const researchEntry = strict({
  url: text.describe('A service that answers `GET ?q=...&format=json` as SearXNG does'),
  ...access,
  timeoutSeconds: seconds.default(30).describe('The longest query'),
});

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
