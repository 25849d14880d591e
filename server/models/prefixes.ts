import { LRUCache } from 'lru-cache';
import { hashOf } from '../hash.ts';
import type { Message } from './model.ts';

/**
 * Finds the stable start of a prompt by what earlier prompts began with. Writing to a provider's cache costs extra, so
 * text is worth marking only once it has recurred.
 */
export class Prefixes {
  readonly #seen = new LRUCache<string, true>({ max: 10_000 });

  /** How many parts, counted over all messages, an earlier prompt also began with. Remembers this one. */
  shared(messages: Message[]): number {
    let [prefix, count] = ['', 0];
    for (const [index, part] of messages.flatMap(({ parts }) => parts).entries()) {
      prefix = hashOf(prefix + part);
      if (this.#seen.has(prefix)) count = index + 1;
      this.#seen.set(prefix, true);
    }
    return count;
  }
}
