// What was lately read from the store, so that a busy caller costs one read a second.

/** How long a read stands, and so how long a revocation takes to reach every replica. */
const RECENT_MS = 1000;
const MAX_ENTRIES = 10_000;

export class Recent<Value> {
  readonly #entries = new Map<string, { value: Promise<Value>; endsAt: number }>();

  /** Calls that come while `read` runs share its outcome. A failure is not kept. */
  get(key: string, read: () => Promise<Value>): Promise<Value> {
    const known = this.#entries.get(key);
    if (known && performance.now() < known.endsAt) return known.value;
    if (this.#entries.size >= MAX_ENTRIES) this.#entries.clear();
    const entry = { endsAt: performance.now() + RECENT_MS, value: read() };
    this.#entries.set(key, entry);
    entry.value.catch(() => this.#entries.get(key) === entry && this.forget(key));
    return entry.value;
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }
}
