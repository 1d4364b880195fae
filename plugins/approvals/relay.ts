// Carries a person's answer through the store to the replica that holds the paused script, and
// what the script does next back again.

import type { Context } from '../../runtime/core/context.js';
import { sleep } from '../../runtime/core/sleep.js';
import type { Outcome } from '../../runtime/mcp/tool-request.js';

const POLL_MS = 150;
/** A replica that has not taken an answer in this time has stopped. */
const PICK_UP_MS = 5000;
const ENTRY_MS = 60_000;

const pause = (): Promise<void> => sleep(POLL_MS);

export class Relay {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /**
   * On the replica that holds the script. It never rejects: the other side reports a lost store.
   */
  async listen(
    serial: string,
    isWaiting: () => boolean,
    resume: (isConfirmed: boolean) => Promise<Outcome>,
  ): Promise<void> {
    for (await pause(); isWaiting(); await pause()) {
      try {
        const store = await this.#context.store();
        const answer = await store.get(`answer:${serial}`);
        // Whoever removes the answer decides whether it counts.
        if (!answer || !isWaiting() || !(await store.delete(`answer:${serial}`))) continue;
        const release = this.#context.hold();
        await resume(answer === 'yes')
          .then((outcome) =>
            store.set(`outcome:${serial}`, JSON.stringify(outcome), { ttlMs: ENTRY_MS }),
          )
          .finally(release);
      } catch {
        // The store may be back at the next look.
      }
    }
  }

  /** On the replica that got the answer. It gives nothing if no replica took it. */
  async forward(
    serial: string,
    isConfirmed: boolean,
    signal: AbortSignal,
  ): Promise<Outcome | undefined> {
    const store = await this.#context.store();
    await store.set(`answer:${serial}`, isConfirmed ? 'yes' : 'no', { ttlMs: ENTRY_MS });
    const maxMs = this.#context.config.MAX_SCRIPT_SECONDS * 1000 + ENTRY_MS;
    let mayBeUntaken = true;
    for (const startedAt = Date.now(); Date.now() - startedAt < maxMs; await pause()) {
      const outcome = await store.get(`outcome:${serial}`);
      if (outcome) return store.delete(`outcome:${serial}`).then(() => JSON.parse(outcome));
      if (mayBeUntaken && (signal.aborted || Date.now() - startedAt > PICK_UP_MS)) {
        if (await store.delete(`answer:${serial}`)) return undefined;
        mayBeUntaken = false;
      }
      if (signal.aborted) break;
    }
    const text =
      'The replica that ran the script did not say how it ended. Check what it did before you run it anew.';
    return { isError: true, content: [{ type: 'text', text }] };
  }
}
