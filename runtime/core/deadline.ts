// One time limit for all that a call waits on. It is lighter than an AbortController, which matters at thousands of calls a second.
import { now } from './clock.js';

export type Ending = 'timeout' | 'cancelled';

export class Deadline {
  readonly timeoutMs: number;
  ending: Ending | undefined;
  /** Stops what the call is waiting on now. A call waits on one thing at a time. */
  interrupt: (() => void) | undefined;
  readonly #endsAt: number;
  readonly #timer: NodeJS.Timeout;
  readonly #signal: AbortSignal | undefined;
  readonly #cancel = (): void => this.#end('cancelled');

  constructor(timeoutMs: number, signal?: AbortSignal) {
    this.timeoutMs = timeoutMs;
    this.#endsAt = now() + timeoutMs;
    this.#timer = setTimeout(() => this.#end('timeout'), timeoutMs);
    this.#signal = signal;
    if (signal?.aborted) this.ending = 'cancelled';
    else signal?.addEventListener('abort', this.#cancel);
  }

  get remainingMs(): number {
    return this.#endsAt - now();
  }

  /** Resolves to nothing if the deadline comes first. `work` itself goes on, since other calls may share it. */
  race<T>(work: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      this.interrupt = () => resolve(undefined);
      work.then(resolve, reject);
      if (this.ending) this.interrupt();
    });
  }

  async pause(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await this.race(
      new Promise((resolve) => {
        timer = setTimeout(resolve, ms);
      }),
    );
    clearTimeout(timer);
  }

  release(): void {
    clearTimeout(this.#timer);
    this.#signal?.removeEventListener('abort', this.#cancel);
  }

  #end(ending: Ending): void {
    this.ending ??= ending;
    this.interrupt?.();
  }
}
