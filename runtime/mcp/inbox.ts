// What a client sends about a call that is still open: a cancellation, or the answer to a question.
// On Streamable HTTP it comes in a request of its own, so it finds the call by a key.
import type { Message } from './json-rpc.js';

export type Listener = (message: Message) => void;

/** Carries such a message between replicas. It never rejects. */
export interface Relay {
  /** Resolves once any replica can forward to `listener`, to the function that ends that. */
  watch(key: string, listener: Listener, timeoutMs: number): Promise<() => Promise<void>>;
  /** Resolves to whether a replica was watching for it. */
  forward(key: string, message: Message): Promise<boolean>;
}

export class Inbox {
  readonly #waiting = new Set<{ key: string; listener: Listener }>();

  /** Gives the function that stops listening. */
  listen(key: string, listener: Listener): () => void {
    const entry = { key, listener };
    this.#waiting.add(entry);
    return () => this.#waiting.delete(entry);
  }

  /** Gives whether anybody waits for it. A message that fits two calls reaches neither. */
  deliver(key: string, message: Message): boolean {
    const [entry, another] = [...this.#waiting].filter((each) => each.key === key);
    if (!another) entry?.listener(message);
    return entry !== undefined;
  }
}
