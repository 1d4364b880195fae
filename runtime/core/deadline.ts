// One time limit for all that a call waits on. It is lighter than an AbortController, which
// matters at thousands of calls a second.
import { now } from './clock.js';

export type Ending = 'timeout' | 'cancelled';

export class Deadline {
  /** The limit that applies. It becomes the parent's if that one ends the call. */
  timeoutMs: number;
  ending: Ending | undefined;
  readonly #endsAt: number;
  readonly #timer: ReturnType<typeof setTimeout>;
  readonly #listeners = new Set<() => void>();
  readonly #cancelledBy: AbortSignal | undefined;
  readonly #leaveParent: (() => void) | undefined;
  #controller: AbortController | undefined;

  /** It ends after `timeoutMs`, when `signal` aborts, or when `parent` ends. */
  constructor(timeoutMs: number, signal?: AbortSignal, parent?: Deadline) {
    this.timeoutMs = timeoutMs;
    this.#endsAt = Math.min(now() + timeoutMs, parent ? parent.#endsAt : Number.POSITIVE_INFINITY);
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
    return this.#endsAt - now();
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

  /** Calls `listener` at the end, or now if that has come. Gives the function that stops waiting. */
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

  /** Called once the work is over. After it, the deadline never ends by itself. */
  release(): void {
    clearTimeout(this.#timer);
    this.#cancelledBy?.removeEventListener('abort', this.cancel);
    this.#leaveParent?.();
  }

  #end(ending: Ending): void {
    if (this.ending) return;
    this.ending = ending;
    for (const listener of this.#listeners) listener();
    this.#listeners.clear();
  }
}
