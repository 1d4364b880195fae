// A secret that processes replace in turn, such as a refresh token that works only once.

import { CapsmithError, type Context, sha256 } from '../../runtime/core/index.js';
import { withLock } from './lock.js';

/** Whether the store, which could not be locked, holds or may hold a later secret. */
async function mayHold(context: Context, key: string): Promise<boolean> {
  try {
    return (await (await context.secretStore()).get(key)) !== undefined;
  } catch (error) {
    const isDown = CapsmithError.from(error).code !== 'misconfigured';
    return isDown && !(await context.store()).isPrivate;
  }
}

/**
 * Runs `use` with the stored secret called `name`, while no other process does.
 * Where nothing can be stored, the process goes on with what it knows, and says what is lost. Where
 * others may have a later secret it fails instead, since showing a spent one can end them all.
 */
export async function rotateSecret<T>(
  context: Context,
  name: string,
  use: (stored: string | undefined, save: (next: string) => Promise<unknown>) => Promise<T>,
): Promise<T> {
  const key = `rotated:${await sha256(name)}`;
  const report = (error: unknown): false => {
    context.log(
      `A new refresh token could not be stored, so it ends with this process. ${CapsmithError.from(error).message}`,
    );
    return false;
  };
  let hasBegun = false;
  try {
    const store = await context.secretStore();
    return await withLock(await context.store(), key, async (lost) => {
      const stored = await store.get(key);
      hasBegun = true;
      lost.throwIfAborted();
      // If the lock is lost meanwhile, what its next holder stores is the later secret.
      const unchanged = stored === undefined ? { ifAbsent: true } : { ifValue: stored };
      return use(stored, (value) => store.set(key, value, unchanged).catch(report));
    });
  } catch (error) {
    const isInUse = CapsmithError.from(error).code === 'overloaded';
    if (hasBegun || isInUse || (await mayHold(context, key))) throw error;
    return use(undefined, async () => report(error));
  }
}
