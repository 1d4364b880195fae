// Shares the connections to each origin between callers. A request cannot be taken off its
// connection, so no caller is given the last ones that are free.
import { LOCAL_CALLER } from '../../core/call.js';
import type { Deadline } from '../../core/deadline.js';

interface Share {
  held: number;
  waiting: Set<() => void>;
}

interface Origin {
  free: number;
  /** By caller. Whoever was served longest ago comes first. */
  shares: Map<string, Share>;
}

/** Of 64 connections, one busy caller gets 48, a second 12 and a third 3. */
const MAX_HELD_PER_FREE = 3;

/** Where nobody signs in there is one caller, who has nobody to leave room for. */
const hasRoom = ({ free }: Origin, caller: string, { held }: Share): boolean =>
  free > 0 && (held < MAX_HELD_PER_FREE * free || caller === LOCAL_CALLER);

/** Each free connection goes to the waiting caller that holds the fewest. */
function startWaiting(origin: Origin): void {
  for (;;) {
    let next: [string, Share] | undefined;
    for (const [caller, share] of origin.shares) {
      if (share.waiting.size === 0 || !hasRoom(origin, caller, share)) continue;
      if (!next || share.held < next[1].held) next = [caller, share];
    }
    if (!next) return;
    const [caller, share] = next;
    origin.shares.delete(caller);
    origin.shares.set(caller, share);
    const [wake] = share.waiting;
    share.waiting.delete(wake as () => void);
    share.held++;
    origin.free--;
    wake?.();
  }
}

export class Turns {
  readonly #connections: number;
  readonly #origins = new Map<string, Origin>();

  constructor(connections: number) {
    this.#connections = connections;
  }

  /** Waits for a connection, or for the deadline. Gives what must then be called, once. */
  async take(address: string, caller: string, deadline: Deadline): Promise<() => void> {
    const origin = this.#origins.get(address) ?? { free: this.#connections, shares: new Map() };
    const share: Share = origin.shares.get(caller) ?? { held: 0, waiting: new Set() };
    this.#origins.set(address, origin);
    origin.shares.set(caller, share);
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    share.waiting.add(wake);
    startWaiting(origin);
    if (share.waiting.has(wake)) await deadline.race(woken);
    return () => {
      if (!share.waiting.delete(wake)) {
        share.held--;
        origin.free++;
        startWaiting(origin);
      }
      if (share.held === 0 && share.waiting.size === 0) origin.shares.delete(caller);
      if (origin.shares.size === 0) this.#origins.delete(address);
    };
  }
}
