// One budget for the large replies of all calls, from their first bytes until they are answered.
// Past it, replies stop being read. One at a time goes on, so that some always finish.
import { Deadline } from '../../core/deadline.js';

/** One reply's part of the budget. */
export interface Share {
  caller: string;
  deadline: Deadline;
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

const sumBytes = (shares: Share[], caller?: string): number =>
  shares.reduce((sum, each) => sum + (each.caller === (caller ?? each.caller) ? each.bytes : 0), 0);

function wake(share: Share | undefined): void {
  share?.wake?.(true);
  if (share) share.wake = undefined;
}

export class ReplyMemory {
  readonly #limit: number;
  readonly #shares = new Set<Share>();
  #releases = 0;
  /** The one reply that is being read past the limit. */
  #overdrawn: Share | undefined;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Says how large the reply now is, and gives any wait until it may grow, false if in vain. */
  grow(share: Share, bytes: number): Promise<boolean> | undefined {
    if (bytes <= LARGE_REPLY_BYTES) return undefined;
    this.#shares.add(share);
    share.bytes = bytes;
    const mayGrow = this.#overdrawn === share || sumBytes([...this.#shares]) < this.#limit;
    return mayGrow ? undefined : this.#wait(share);
  }

  /** No more will arrive. With `hold`, the reply stays in memory until that releases it. */
  finish(share: Share, hold?: (release: () => void) => void): void {
    share.isFinished = true;
    if (!hold || !this.#shares.has(share)) return void this.release(share);
    this.#wakeOthers();
    hold(() => this.release(share));
  }

  release(share: Share): void {
    if (!this.#shares.delete(share)) return;
    this.#releases++;
    wake(share);
    this.#wakeOthers();
  }

  /** The wait is not the API's doing, so the deadline stands still for it. */
  async #wait(share: Share): Promise<boolean> {
    const woken = new Promise<true>((resolve) => {
      share.wake = resolve;
    });
    const resume = share.deadline.suspend(MAX_WAITS * share.deadline.timeoutMs);
    for (const other of this.#shares)
      if (!other.isFinished && other.deadline.isDropped) this.release(other);
    this.#wakeOthers();
    let isAwake = false;
    for (let waits = 0, seen = -1; !isAwake && waits < MAX_WAITS; waits++) {
      if (seen === this.#releases) break;
      seen = this.#releases;
      const patience = new Deadline(share.deadline.timeoutMs);
      isAwake = (await patience.race(woken)) ?? false;
      patience.release();
    }
    resume();
    return isAwake;
  }

  /** Wakes all within the limit. Past it, the reply goes on whose caller holds the least. */
  #wakeOthers(): void {
    const all = [...this.#shares];
    if (sumBytes(all) < this.#limit) all.forEach(wake);
    if (all.some((share) => share === this.#overdrawn && !share.isFinished)) return;
    const unread = all.filter(({ isFinished }) => isFinished);
    if (sumBytes(unread) >= this.#limit * MAX_TOTAL_UNREAD_FRACTION) return;
    const maxUnread = this.#limit * MAX_UNREAD_FRACTION;
    this.#overdrawn = all
      .filter((share) => share.wake && sumBytes(unread, share.caller) < maxUnread)
      .sort((one, other) => sumBytes(all, one.caller) - sumBytes(all, other.caller))[0];
    wake(this.#overdrawn);
  }
}
