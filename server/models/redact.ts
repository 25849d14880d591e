import { clean, clip } from '../../worker/text.ts';

const MASK = '[redacted]';
const MESSAGE_LIMIT = 500;

/** Local servers take any key, so people set `EMPTY` or `ollama`. Masking such a word would corrupt programs. */
const PLACEHOLDER = /^([a-z_]{1,15}|.{1,5})$/i;

/** Makes what a server sent safe to show and store. */
export class Redactor {
  #secrets: string[] = [];
  #distinctive: string[] = [];

  constructor(secrets: string[]) {
    this.add(secrets);
  }

  add(secrets: string[]): void {
    const spellings = secrets.flatMap((secret) => {
      const escaped = JSON.stringify(secret).slice(1, -1);
      return [secret, encodeURIComponent(clean(secret)), escaped, escaped.replaceAll('/', '\\/')];
    });
    // Longest first, since one secret may hold another.
    this.#secrets = [...new Set([...this.#secrets, ...spellings])]
      .filter(({ length }) => length > 2)
      .sort((a, b) => b.length - a.length);
    this.#distinctive = this.#secrets.filter((secret) => !PLACEHOLDER.test(secret));
  }

  reply(text: string): string {
    return clean(mask(text, this.#distinctive));
  }

  /** One short line. Clipping comes last, or it could leave half a key. */
  message(text: string): string {
    const masked = mask(text, this.#secrets).replace(/:\/\/[^\s/@]+@/g, `://${MASK}@`);
    return clip(clean(masked.replace(/[\s\p{Control}]+/gu, ' ').trim()), MESSAGE_LIMIT);
  }
}

function mask(text: string, secrets: string[]): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}
