/** A text such as a prompt has placeholders, like `{question}`, that its evaluator fills in. */
import { type Program, sourcesOf } from '../program.ts';

const PLACEHOLDER = /\{\{ ?[a-z_][\w.]* ?\}\}|\$?\{[a-z_]\w*\}/gi;

/** By file. */
export type Placeholders = Record<string, string[]>;

export function placeholdersOf(seed: Program): Placeholders {
  return Object.fromEntries(sourcesOf(seed).map(([path, text]) => [path, [...new Set(text.match(PLACEHOLDER))]]));
}

/** Says which of them a text lacks, if it lacks any. */
export function lostPlaceholders({ files }: Program, placeholders: Placeholders): string | undefined {
  for (const [path, wanted] of Object.entries(placeholders)) {
    const lost = wanted.filter((placeholder) => !files[path]?.includes(placeholder));
    if (lost.length > 0) return `${path} must keep ${lost.join(', ')}, exactly as written.`;
  }
  return undefined;
}
