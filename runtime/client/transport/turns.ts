// Shares the connections to one origin between callers. A request cannot be taken off its
// connection, so no caller is given the last ones that are free.
import { LOCAL_CALLER } from '../../core/call.js';
import type { Deadline } from '../../core/deadline.js';

export interface Turn {
  caller: string;
  deadline: Deadline;
  wake?: () => void;
}

/** Of 64 connections, one busy caller gets 48, a second 12 and a third 3. */
const MAX_HELD_PER_FREE = 3;

export class Turns {
  readonly #connections: number;
  readonly #holders = new Set<Turn>();
  /** By caller. Whoever was served longest ago comes first. */
  readonly #shares = new Map<string, { held: number; waiting: Set<Turn> }>();

  constructor(connections: number) {
    this.#connections = connections;
  }

  /** Gives any wait for a connection, which the deadline also ends. `leave` must follow. */
  take(turn: Turn): Promise<void> | undefined {
    const share = this.#shares.get(turn.caller) ?? { held: 0, waiting: new Set() };
    this.#shares.set(turn.caller, share);
    share.waiting.add(turn);
    this.#startWaiting();
    if (this.#holders.has(turn)) return undefined;
    const woken = new Promise<void>((resolve) => {
      turn.wake = resolve;
    });
    for (const holder of this.#holders) if (holder.deadline.isDropped) this.leave(holder);
    return turn.deadline.race(woken);
  }

  leave(turn: Turn): void {
    const share = this.#shares.get(turn.caller);
    if (!share) return;
    share.waiting.delete(turn);
    if (this.#holders.delete(turn)) share.held--;
    if (share.held === 0 && share.waiting.size === 0) this.#shares.delete(turn.caller);
    this.#startWaiting();
  }

  /** Each free connection goes to the waiting caller that holds the fewest. */
  #startWaiting(): void {
    for (let free = this.#connections - this.#holders.size; free > 0; free--) {
      let next: { held: number; waiting: Set<Turn> } | undefined;
      for (const [caller, share] of this.#shares) {
        // Where nobody signs in there is one caller, who has nobody to leave room for.
        const hasRoom = share.held < MAX_HELD_PER_FREE * free || caller === LOCAL_CALLER;
        if (hasRoom && share.waiting.size > 0 && (!next || share.held < next.held)) next = share;
      }
      const [turn] = next?.waiting ?? [];
      if (!next || !turn) return;
      this.#shares.delete(turn.caller);
      this.#shares.set(turn.caller, next);
      next.waiting.delete(turn);
      next.held++;
      this.#holders.add(turn);
      turn.wake?.();
    }
  }
}
