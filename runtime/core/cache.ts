// The one cache: bounded in size, and in time where that is asked for.

export class Cache<Value> {
  readonly #entries = new Map<string, { value: Value; endsAt: number }>();
  readonly #maxEntries: number;

  constructor(maxEntries: number) {
    this.#maxEntries = maxEntries;
  }

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && performance.now() < entry.endsAt ? entry.value : undefined;
  }

  /** When the cache is full, the entry that was set longest ago makes room. Gives `value`. */
  set(key: string, value: Value, ttlMs = Number.POSITIVE_INFINITY): Value {
    this.delete(key);
    if (this.#entries.size >= this.#maxEntries) this.delete(`${this.#entries.keys().next().value}`);
    this.#entries.set(key, { value, endsAt: performance.now() + ttlMs });
    return value;
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }
}
