// Carries an older client's answer to the replica that asked the question.
// The replica that waits opens an entry in the store, and looks at it until another has filled it.
// Only an open entry can be filled, so the first message counts and no caller can fill the store.

import { type Context, sha256, sleep } from '../../runtime/core/index.js';
import type { Relay } from '../../runtime/mcp/index.js';

const FORMAT = 1;
const OPEN = 'open';
const POLL_MS = 250;
const PICK_UP_MS = 60_000;
/** An answer to one of our forms is a few dozen characters. */
const MAX_MESSAGE_LENGTH = 16_384;

/** Without a store that works, a question can still be answered on the replica that asked it. */
export function createRelay(context: Context): Relay {
  const nameEntry = async (key: string): Promise<string> =>
    `relay:${FORMAT}:${await sha256(`${context.app.name} ${key}`)}`;

  return {
    async watch(key, listener, ttlMs) {
      const entry = await nameEntry(key);
      const store = await context.store().catch(() => undefined);
      let isWatching = await store?.set(entry, OPEN, { ttlMs }).catch(() => false);
      const poll = async (): Promise<void> => {
        while (isWatching) {
          await sleep(POLL_MS);
          // The store may be back at the next look.
          const text = await store?.get(entry).catch(() => undefined);
          if (text && text !== OPEN) return listener(JSON.parse(text));
        }
      };
      poll().catch(() => {});
      return async () => {
        if (!isWatching) return;
        isWatching = false;
        await store?.delete(entry).catch(() => {});
      };
    },
    async forward(key, { result, error }) {
      try {
        const text = JSON.stringify({ result, error });
        if (text.length > MAX_MESSAGE_LENGTH) return false;
        const store = await context.store();
        return await store.set(await nameEntry(key), text, { ifValue: OPEN, ttlMs: PICK_UP_MS });
      } catch {
        return false;
      }
    },
  };
}
