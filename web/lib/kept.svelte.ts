/** State that outlives a reload. Where storage is full or switched off, it lasts as long as the page. */
export class Kept<Value> {
  readonly #key: string;
  readonly #storage: 'localStorage' | 'sessionStorage';
  #value = $state.raw<Value | null>(null);

  constructor(name: string, scope: 'browser' | 'tab') {
    this.#key = `ramify.${name}`;
    this.#storage = scope === 'tab' ? 'sessionStorage' : 'localStorage';
    try {
      this.#value = JSON.parse(window[this.#storage].getItem(this.#key) ?? 'null');
    } catch {
      // Nothing was kept.
    }
  }

  get value(): Value | null {
    return this.#value;
  }

  set value(value: Value | null) {
    this.#value = value;
    try {
      window[this.#storage].removeItem(this.#key);
      if (value !== null) window[this.#storage].setItem(this.#key, JSON.stringify(value));
    } catch {
      // It stays in memory.
    }
  }
}
