const HEAD = 10_000;
const TAIL = 4_000;

/** Printed text of bounded size. It keeps the start, and also the end, where a crash explains itself. */
export class Log {
  #head = '';
  #tail = '';
  #length = 0;

  add(text: string): void {
    const room = HEAD - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-TAIL);
    this.#length += text.length;
  }

  get text(): string {
    const lost = this.#length - this.#head.length - this.#tail.length;
    return this.#head + (lost > 0 ? `\n… (${lost} more characters)\n` : '') + this.#tail;
  }
}
