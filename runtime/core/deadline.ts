// One time limit for all that a call waits on. It is lighter than an AbortController, which
// matters at thousands of calls a second.

export type Ending = 'timeout' | 'cancelled';

const RENEWING_BYTES = 1024 * 1024;

export class Deadline {
  /** The limit that applies. It becomes the parent's if that one ends the call. */
  timeoutMs: number;
  ending: Ending | undefined;
  #endsAt: number;
  /** Absent once it is released. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #latestEnd: number;
  readonly #listeners = new Set<() => void>();
  readonly #cancelledBy: AbortSignal | undefined;
  readonly #leaveParent: (() => void) | undefined;
  #controller: AbortController | undefined;
  #suspensions = 0;
  #msLeft = 0;

  /** It ends after `timeoutMs`, when `signal` aborts, or when `parent` ends. */
  constructor(timeoutMs: number, signal?: AbortSignal, parent?: Deadline) {
    this.timeoutMs = timeoutMs;
    this.#latestEnd = parent ? parent.#endsAt : Number.POSITIVE_INFINITY;
    this.#endsAt = Math.min(performance.now() + timeoutMs, this.#latestEnd);
    this.#timer = setTimeout(() => this.#end('timeout'), timeoutMs);
    this.#cancelledBy = signal;
    if (signal?.aborted) this.ending = 'cancelled';
    else signal?.addEventListener('abort', this.cancel);
    this.#leaveParent = parent?.onEnd(() => {
      this.timeoutMs = parent.timeoutMs;
      this.#end(parent.ending ?? 'cancelled');
    });
  }

  get remainingMs(): number {
    return this.#suspensions > 0 ? this.#msLeft : this.#endsAt - performance.now();
  }

  /** A Worker drops the timers of a request whose caller has gone, so its work never ends. */
  get isDropped(): boolean {
    return !this.ending && performance.now() > this.#endsAt;
  }

  /** For code that takes a signal. It is made on first use. */
  get signal(): AbortSignal {
    if (!this.#controller) {
      const controller = new AbortController();
      this.#controller = controller;
      this.onEnd(() => {
        const name = this.ending === 'timeout' ? 'TimeoutError' : 'AbortError';
        controller.abort(new DOMException(`The call ended: ${this.ending}.`, name));
      });
    }
    return this.#controller.signal;
  }

  readonly cancel = (): void => this.#end('cancelled');

  /**
   * Calls `listener` at the end, or now if that has come. Gives the function that stops waiting.
   */
  onEnd(listener: () => void): () => void {
    if (this.ending) listener();
    else this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves to nothing if the end comes first. `work` goes on, since other calls may share it. */
  race<T>(work: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const stopWaiting = this.onEnd(() => resolve(undefined));
      work.then(resolve, reject).then(stopWaiting);
    });
  }

  async pause(ms: number): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await this.race(
      new Promise((resolve) => {
        timer = setTimeout(resolve, ms);
      }),
    );
    clearTimeout(timer);
  }

  /** Passes a file's pieces on. A file may take any time, so each MiB starts the limit again. */
  async *renewedBy(chunks: AsyncIterable<Uint8Array> | Uint8Array[]): AsyncGenerator<Uint8Array> {
    let moved = 0;
    for await (const chunk of chunks) {
      moved += chunk.length;
      if (moved >= RENEWING_BYTES) {
        moved = 0;
        this.#restart(this.timeoutMs);
      }
      yield chunk;
    }
  }

  /** Stops the clock, and gives what starts it again within `maxMs`. A parent's clock runs on. */
  suspend(maxMs: number): () => void {
    this.#msLeft = this.remainingMs;
    this.#endsAt = performance.now() + maxMs + this.#msLeft;
    this.#suspensions++;
    clearTimeout(this.#timer);
    return () => {
      if (--this.#suspensions === 0) this.#restart(this.#msLeft);
    };
  }

  /** Called once the work is over. After it, the deadline never ends by itself. */
  release(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#cancelledBy?.removeEventListener('abort', this.cancel);
    this.#leaveParent?.();
  }

  #restart(ms: number): void {
    if (!this.#timer || this.ending) return;
    clearTimeout(this.#timer);
    this.#endsAt = Math.min(performance.now() + ms, this.#latestEnd);
    this.#timer = setTimeout(() => this.#end('timeout'), ms);
  }

  #end(ending: Ending): void {
    if (this.ending) return;
    this.ending = ending;
    for (const listener of this.#listeners) listener();
    this.#listeners.clear();
  }
}
