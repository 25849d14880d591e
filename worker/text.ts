/** Replaces what PostgreSQL cannot store: NUL and lone surrogates. */
export function clean(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, '\uFFFD');
}

/** Shortens text to `limit` characters, and says how many it left out. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${clean(text.slice(0, limit))}… (${text.length - limit} more characters)`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** As one word for a shell. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
