// A value that calls share and that may stop working, such as a token or a connection.

export class Renewable<Value> {
  /** Absent while it is being obtained. */
  value: Value | undefined;
  readonly #obtain: () => Promise<Value>;
  readonly #pauseAfter: (error: unknown) => number;
  #attempt: Promise<Value> | undefined;
  #retryAt = Infinity;

  /** `pauseAfter` says for how many milliseconds later calls get the same failure. */
  constructor(obtain: () => Promise<Value>, pauseAfter: (error: unknown) => number) {
    this.#obtain = obtain;
    this.#pauseAfter = pauseAfter;
  }

  get(): Promise<Value> {
    if (this.#attempt && performance.now() < this.#retryAt) return this.#attempt;
    [this.#attempt, this.#retryAt] = [this.#obtain(), Infinity];
    this.#attempt.then(
      (value) => (this.value = value),
      (error) => (this.#retryAt = performance.now() + this.#pauseAfter(error)),
    );
    return this.#attempt;
  }

  /** A late report must not cost the value that has already replaced this one. */
  discard(value: Value): void {
    if (this.value === value) [this.value, this.#attempt] = [undefined, undefined];
  }
}
