// A time limit that counts only while it is running.

export class Stopwatch {
  readonly #onLimit: () => void;
  #leftMs: number;
  #startedAt: number | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(limitMs: number, onLimit: () => void) {
    this.#leftMs = limitMs;
    this.#onLimit = onLimit;
  }

  start(): void {
    if (this.#startedAt !== undefined) return;
    this.#startedAt = performance.now();
    // A timer never fires during a run of turns that are each too short for it.
    if (this.#leftMs <= 0) queueMicrotask(this.#onLimit);
    else this.#timer = setTimeout(this.#onLimit, this.#leftMs);
  }

  stop(): void {
    if (this.#startedAt === undefined) return;
    clearTimeout(this.#timer);
    this.#leftMs -= performance.now() - this.#startedAt;
    this.#startedAt = undefined;
  }
}
