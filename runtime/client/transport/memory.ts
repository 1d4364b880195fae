// One budget for the large replies of all calls, from their first bytes until they are answered.
// Past it, replies stop being read. One at a time goes on, so that some always finish.
import { Deadline } from '../../core/deadline.js';

/** One reply's part of the budget. */
export interface MemoryShare {
  /** Says how large the reply now is, and gives any wait until it may grow, false if in vain. */
  growTo(bytes: number, deadline: Deadline): Promise<boolean> | undefined;
  /** No more will arrive. With `hold`, the reply stays in memory until that releases it. */
  finish(hold?: (release: () => void) => void): void;
  release(): void;
}

interface Held {
  caller: string;
  bytes: number;
  isFinished?: boolean;
  /** Present while it waits. */
  wake?: ((isAwake: true) => void) | undefined;
}

/** A smaller reply never waits. The limit on calls in flight bounds what those can take. */
const LARGE_REPLY_BYTES = 512 * 1024;
/** A caller whose unread answers take this much of the budget cannot go past it. */
const MAX_UNREAD_FRACTION = 1 / 4;
/** Nobody can once all unread answers take this much, which is more than one caller's can. */
const MAX_TOTAL_UNREAD_FRACTION = 3 / 2;
/** How many times its own time limit a call may wait, while others keep finishing. */
const MAX_WAITS = 10;

const sumBytes = (replies: Held[], caller?: string): number =>
  replies.reduce(
    (sum, held) => (held.caller === (caller ?? held.caller) ? sum + held.bytes : sum),
    0,
  );

export class ReplyMemory {
  readonly #limit: number;
  readonly #held = new Set<Held>();
  #used = 0;
  #releases = 0;
  /** The one reply that is being read past the limit. */
  #overdrawn: Held | undefined;

  constructor(limit: number) {
    this.#limit = limit;
  }

  open(caller: string): MemoryShare {
    const held: Held = { caller, bytes: 0 };
    const release = (): void => {
      if (!this.#held.delete(held)) return;
      this.#used -= held.bytes;
      this.#releases++;
      this.#wake(held);
      this.#wakeOthers();
    };
    return {
      growTo: (bytes, deadline) => {
        if (bytes <= LARGE_REPLY_BYTES) return undefined;
        this.#held.add(held);
        this.#used += bytes - held.bytes;
        held.bytes = bytes;
        const mayGrow = this.#used < this.#limit || this.#overdrawn === held;
        return mayGrow ? undefined : this.#wait(held, deadline);
      },
      finish: (hold) => {
        held.isFinished = true;
        if (!hold || !this.#held.has(held)) return release();
        this.#wakeOthers();
        hold(release);
      },
      release,
    };
  }

  /** The wait is not the API's doing, so the deadline stands still for it. */
  async #wait(held: Held, deadline: Deadline): Promise<boolean> {
    const woken = new Promise<true>((resolve) => {
      held.wake = resolve;
    });
    this.#wakeOthers();
    const resume = deadline.suspend();
    let isAwake = false;
    for (
      let waits = 0, seen = -1;
      !isAwake && waits < MAX_WAITS && seen < this.#releases;
      waits++
    ) {
      seen = this.#releases;
      const patience = new Deadline(deadline.timeoutMs);
      isAwake = (await patience.race(woken)) ?? false;
      patience.release();
    }
    resume();
    return isAwake;
  }

  #wake(held: Held | undefined): void {
    held?.wake?.(true);
    if (held) held.wake = undefined;
  }

  /** Wakes all within the limit. Past it, the reply goes on whose caller holds the least. */
  #wakeOthers(): void {
    const all = [...this.#held];
    if (this.#used < this.#limit) for (const held of all) this.#wake(held);
    if (all.some((held) => held === this.#overdrawn && !held.isFinished)) return;
    const unread = all.filter(({ isFinished }) => isFinished);
    if (sumBytes(unread) >= this.#limit * MAX_TOTAL_UNREAD_FRACTION) return;
    this.#overdrawn = all
      .filter(
        ({ wake, caller }) => wake && sumBytes(unread, caller) < this.#limit * MAX_UNREAD_FRACTION,
      )
      .sort((one, other) => sumBytes(all, one.caller) - sumBytes(all, other.caller))[0];
    this.#wake(this.#overdrawn);
  }
}
