// Which calls are let in: the one count of work in flight, each caller's share of it, and their
// rate.
import { type AuditRecord, type Call, LOCAL_CALLER } from '../call.js';
import type { Context } from '../context.js';
import { CapsmithError } from '../error.js';

/**
 * A caller may hold this many places for each one that is still free. So one caller takes at most
 * three quarters, the next three quarters of the rest, and a quiet caller always finds room.
 */
const SHARE_PER_FREE_PLACE = 3;
const MAX_NESTING = 32;
const RATE_WINDOW_MS = 60_000;

const countParents = ({ parent }: Call): number => (parent ? 1 + countParents(parent) : 0);

/**
 * Refusing these would leave a handler's job half done, and the handler's own call has been let in.
 */
const isHandlersOwn = ({ surface }: Call): boolean => surface === 'handler';

function overloaded(cause: string, retryAfterSeconds = 1): CapsmithError {
  const when = retryAfterSeconds > 1 ? `in ${retryAfterSeconds} s` : 'shortly';
  const error = new CapsmithError(
    'overloaded',
    `${cause}, so this one was not run. Try again ${when}.`,
  );
  return Object.assign(error, { retryAfterSeconds });
}

export class Admission {
  readonly #context: Context;
  readonly #callsBy = new Map<string, number>();
  /** Each call in flight, with what frees its place. */
  readonly #places = new Map<AuditRecord, () => void>();
  #held = 0;
  readonly #onIdle: (() => void)[] = [];

  constructor(context: Context) {
    this.#context = context;
  }

  /** Takes a place for a call, or throws. Gives the function that frees it. */
  enter(call: Call, record: AuditRecord): () => void {
    if (countParents(call) > MAX_NESTING)
      throw new CapsmithError('too_large', `Calls are nested more than ${MAX_NESTING} deep.`);
    if (isHandlersOwn(call)) return this.hold();
    const { name } = call.caller;
    if (this.#explainRefusal(name)) {
      for (const [{ call: other }, leave] of this.#places) if (other?.deadline.isDropped) leave();
      const cause = this.#explainRefusal(name);
      if (cause) throw overloaded(cause);
    }
    const release = this.hold();
    const leave = (): void => {
      if (!this.#places.delete(record)) return;
      const left = (this.#callsBy.get(name) ?? 1) - 1;
      if (left > 0) this.#callsBy.set(name, left);
      else this.#callsBy.delete(name);
      release();
    };
    this.#callsBy.set(name, (this.#callsBy.get(name) ?? 0) + 1);
    this.#places.set(record, leave);
    return leave;
  }

  #explainRefusal(name: string): string | undefined {
    const own = this.#callsBy.get(name) ?? 0;
    const free = this.#context.config.MAX_CALLS_IN_FLIGHT - this.#places.size;
    if (free <= 0) return `${this.#places.size} calls are already in flight`;
    // The local caller shares its process with nobody.
    const hasShare = name !== LOCAL_CALLER && own >= free * SHARE_PER_FREE_PLACE;
    return hasShare ? `This caller has ${own} calls in flight, which is its share` : undefined;
  }

  /** Counts work that a stop must wait for, and that no limit refuses. Gives what ends it. */
  hold(): () => void {
    this.#held++;
    return () => {
      if (--this.#held === 0) for (const resolve of this.#onIdle.splice(0)) resolve();
    };
  }

  async idle(): Promise<void> {
    if (this.#held > 0) await new Promise<void>((resolve) => this.#onIdle.push(resolve));
  }

  /** Throws once the caller has made its calls for this minute, on all replicas together. */
  async countTowardsRate(call: Call): Promise<void> {
    const { config, app, store } = this.#context;
    const max = config.MAX_CALLS_PER_MINUTE;
    if (max === undefined || isHandlersOwn(call)) return;
    const time = Date.now();
    const key = `rate:${app.name}:${Math.floor(time / RATE_WINDOW_MS)}:${call.caller.name}`;
    if ((await (await store()).increment(key, RATE_WINDOW_MS)) <= max) return;
    const seconds = Math.ceil((RATE_WINDOW_MS - (time % RATE_WINDOW_MS)) / 1000);
    throw overloaded(`This caller has made its ${max} calls for this minute`, seconds);
  }
}
