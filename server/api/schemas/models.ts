import { z } from 'zod';
import { providerNames } from '../../models/providers.ts';
import { apiKey, savedModel } from '../../models/saved.ts';
import { strict } from '../../validate.ts';

export const ModelSummary = z
  .object({
    name: z.string(),
    default: z.boolean().describe('Used by a search that names no models'),
    priced: z.boolean().describe('Can run under a dollar budget'),
    waiting: z.int().describe('Prompts that wait for an answer from outside'),
    agent: z.boolean().optional().describe('A coding agent, which works on the machine of a runner'),
    address: z.string().optional(),
    prices: z.object({ input: z.number(), output: z.number() }).optional().describe('Dollars for a million tokens'),
    contextTokens: z.int().optional(),
    saved: z.enum(['model', 'key']).optional().describe('What was set through this API, and can be deleted through it'),
    lastCall: z
      .object({ ok: z.boolean(), fault: z.string().nullable() })
      .optional()
      .describe('Absent until it is called with its present settings'),
  })
  .meta({ id: 'Model' });
export type ModelSummary = z.infer<typeof ModelSummary>;

export const ModelRequest = savedModel
  .extend({ apiKey: apiKey.optional().describe('Never sent back. Left out, a saved key stays if the address does') })
  .refine(({ provider, baseUrl }) => provider ?? baseUrl, { path: ['provider'], error: 'give provider or baseUrl' });
export type ModelRequest = z.input<typeof ModelRequest>;

export const KeyRequest = strict({ apiKey });

export const ModelSetup = z.object({
  refusal: z.string().nullable().describe('Why the caller may not set models; null if it may'),
  agents: z.array(z.string()).describe("Coding agents on the server's PATH"),
  providers: z.array(
    z.object({
      name: z.enum(providerNames),
      label: z.string(),
      baseUrl: z.string(),
      needsKey: z.boolean(),
      example: z.string().optional().describe("A model's id"),
    }),
  ),
});
export type ModelSetup = z.infer<typeof ModelSetup>;

export const Probe = z
  .object({ name: z.string(), ok: z.boolean(), detail: z.string(), milliseconds: z.number() })
  .meta({ id: 'Probe' });
export type Probe = z.infer<typeof Probe>;
