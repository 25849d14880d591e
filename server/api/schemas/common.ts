import { z } from 'zod';

export const Interval = z.tuple([z.number(), z.number()]).describe('95% confidence interval');
export const Time = z.iso.datetime();
export const Numbers = z.record(z.string(), z.number());
export const TextFiles = z.record(z.string(), z.string());
export const Dollars = z.number().nullable().describe('Null where a model has no price');

export const PageQuery = z.object({
  after: z.string().optional().describe('The `next` of the page before'),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});
export type PageQuery = z.infer<typeof PageQuery>;

/** Of a short list, which comes whole by default. */
export const ListQuery = PageQuery.extend({ limit: PageQuery.shape.limit.unwrap().optional() });

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

/** RFC 9457. */
export const ErrorBody = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .meta({ id: 'Error' });
export type ErrorBody = z.infer<typeof ErrorBody>;

export const Message = z
  .object({ role: z.enum(['system', 'user', 'assistant']), content: z.string() })
  .meta({ id: 'Message' });
export type Message = z.infer<typeof Message>;

export const Spent = z
  .object({
    candidates: z.int(),
    calls: z.int().optional().describe('Not in candidates of release 0.1.0'),
    evaluations: z.int(),
    tokens: z.int(),
    usd: Dollars,
    seconds: z.number(),
  })
  .describe('What the search had used by then')
  .meta({ id: 'Spent' });
export type Spent = z.infer<typeof Spent>;
