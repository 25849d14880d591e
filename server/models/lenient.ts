/** Servers differ in what they leave out or fill oddly. One odd field must not cost a reply that was paid for. */
import { z } from 'zod';

export function maybe<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<z.ZodNullable<Schema>>> {
  return schema.nullish().catch(undefined);
}

export const maybeText = maybe(z.string());
export const maybeAmount = maybe(z.number().nonnegative().max(1e9));

/** Undefined where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
