// One budget for the large replies of all calls, from their first bytes until they are answered.
// Past it, replies stop being read. One at a time goes on, so that some always finish.

/** One reply's part of the budget. */
export interface Holding {
  /** Says how large the reply now is. After false, it must pause until it is resumed. */
  growTo(bytes: number): boolean;
  /** The whole reply has arrived, and stays in memory until `release`. */
  finish(): void;
  release(): void;
}

interface Held {
  caller: string;
  bytes: number;
  isFinished: boolean;
  resume: () => void;
}

/** A smaller reply never waits. The limit on calls in flight bounds what those can take. */
export const LARGE_REPLY_BYTES = 512 * 1024;
/** A caller whose unread answers take this much of the budget cannot go past it. */
const MAX_UNREAD_FRACTION = 1 / 4;
/** Nobody can once all unread answers take this much, which is more than one caller's can. */
const MAX_TOTAL_UNREAD_FRACTION = 3 / 2;

export class ReplyMemory {
  readonly #limit: number;
  readonly #held = new Set<Held>();
  readonly #paused = new Set<Held>();
  #used = 0;
  /** The one reply that is being read past the limit. */
  #overdrawn: Held | undefined;

  constructor(limit: number) {
    this.#limit = limit;
  }

  hold(caller: string, resume: () => void): Holding {
    const held: Held = { caller, bytes: 0, isFinished: false, resume };
    this.#held.add(held);
    const stopReading = (): void => {
      this.#paused.delete(held);
      if (this.#overdrawn === held) this.#overdrawn = undefined;
      this.#resumeSome();
    };
    return {
      growTo: (bytes) => {
        this.#used += bytes - held.bytes;
        held.bytes = bytes;
        if (this.#used < this.#limit || this.#overdrawn === held) return true;
        this.#paused.add(held);
        this.#resumeSome();
        return false;
      },
      finish: () => {
        held.isFinished = true;
        stopReading();
      },
      release: () => {
        if (!this.#held.delete(held)) return;
        this.#used -= held.bytes;
        stopReading();
      },
    };
  }

  #resumeSome(): void {
    if (this.#used < this.#limit) for (const held of this.#paused) this.#resume(held);
    else if (!this.#overdrawn) {
      this.#overdrawn = this.#nextToOverdraw();
      if (this.#overdrawn) this.#resume(this.#overdrawn);
    }
  }

  #resume(held: Held): void {
    this.#paused.delete(held);
    // This may run inside a connection's parser, which cannot be entered twice.
    queueMicrotask(held.resume);
  }

  /** The paused reply whose caller holds the least. */
  #nextToOverdraw(): Held | undefined {
    const all = [...this.#held];
    const unread = all.filter(({ isFinished }) => isFinished);
    const bytesOf = (replies: Held[], caller?: string): number =>
      replies.reduce(
        (sum, held) => (caller === undefined || held.caller === caller ? sum + held.bytes : sum),
        0,
      );
    if (bytesOf(unread) >= this.#limit * MAX_TOTAL_UNREAD_FRACTION) return undefined;
    return [...this.#paused]
      .filter(({ caller }) => bytesOf(unread, caller) < this.#limit * MAX_UNREAD_FRACTION)
      .sort((one, other) => bytesOf(all, one.caller) - bytesOf(all, other.caller))[0];
  }
}
