// A variable's refresh token may work only once, so processes store its successors under its name.
import { CapsmithError, type Context, sha256 } from '../../runtime/core/index.js';
import type { Tokens } from './client.js';
import { withLock } from './lock.js';

/** Whether the store, which could not be locked, holds or may hold a later token. */
async function mayHold(context: Context, key: string): Promise<boolean> {
  try {
    return (await (await context.secretStore()).get(key)) !== undefined;
  } catch (error) {
    const isDown = CapsmithError.from(error).code !== 'misconfigured';
    return isDown && !(await context.store()).isPrivate;
  }
}

/**
 * Gives a function that spends the latest successor of `first`, while no other process does.
 * Where nothing can be stored, the process goes on with what it knows, and says what is lost. Where
 * others may have a later token it fails instead, since showing a spent one can end them all.
 */
export function createRotation(
  context: Context,
  first: string,
  refresh: (token: string) => Promise<Tokens>,
): (tokenUrl: URL) => Promise<Tokens> {
  let latest = first;
  let lastStored: string | undefined;
  const spend = async (save: (next: string) => Promise<unknown>): Promise<Tokens> => {
    context.secrets.add(latest);
    const tokens = await refresh(latest);
    if (!tokens.refreshToken || tokens.refreshToken === latest) return tokens;
    latest = tokens.refreshToken;
    await save(latest).catch((error) =>
      context.log(
        `A new refresh token could not be stored, so it ends with this process. ${CapsmithError.from(error).message}`,
      ),
    );
    return tokens;
  };

  return async (tokenUrl) => {
    const key = `rotated:${await sha256(`${tokenUrl} ${first}`)}`;
    let hasBegun = false;
    try {
      const store = await context.secretStore();
      return await withLock(await context.store(), key, async (lost) => {
        const stored = await store.get(key);
        hasBegun = true;
        lost.throwIfAborted();
        // Unless another process has stored a token since, the one that this process holds is later.
        if (stored && stored !== lastStored) latest = lastStored = stored;
        // If the lock is lost meanwhile, what its next holder stores is the later token.
        const unchanged = stored === undefined ? { ifAbsent: true } : { ifValue: stored };
        return spend(async (next) => {
          if (await store.set(key, next, unchanged)) lastStored = next;
        });
      });
    } catch (error) {
      const isInUse = CapsmithError.from(error).code === 'overloaded';
      if (hasBegun || isInUse || (await mayHold(context, key))) throw error;
      return spend(() => Promise.reject(error));
    }
  };
}
