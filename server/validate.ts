import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { Refusal } from './errors.ts';

/** Ends a message about an unknown name with the nearest known one, or else with all of them. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const nearest = closest(name, known);
  const isNear = distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, name.length / 3);
  return isNear ? `Did you mean "${nearest}"?` : `Known: ${known.slice(0, 30).join(', ')}.`;
}

/** An object that refuses unknown keys, and names the nearest known one. */
export function strict<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const explainKey = (key: string): string => `unknown key "${key}". ${suggest(key, Object.keys(shape))}`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 5).map(explainKey).join(' ') : undefined,
  });
}

/** One line that names each faulty field. */
export function explain(error: z.ZodError): string {
  const lines = error.issues.slice(0, 10).map(({ path, message }) => {
    const cause = message
      .replace(/^Invalid input: expected (\w+), received undefined$/, 'missing; give a $1')
      .replace(/(?<=^missing; give a) (?=[aeiou])/, 'n ');
    return path.length > 0 ? `${z.core.toDotPath(path)}: ${cause}` : cause;
  });
  return lines.join('; ');
}

/** Parses a user's input, or refuses it with a message that starts with `source`. */
export function validate<Output>(schema: z.ZodType<Output>, input: unknown, source: string): Output {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new Refusal(`${source}: ${explain(parsed.error)}`);
  return parsed.data;
}
