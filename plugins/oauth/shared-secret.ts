// A secret that processes replace in turn, such as a refresh token that works only once.
import type { RotateSecret } from '../../runtime/client/credentials/live.js';
import { sha256 } from '../../runtime/core/bytes.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { withLock } from '../../runtime/core/stores/lock.js';
import type { Runtime } from '../../runtime/runtime.js';

/** Whether the store, which could not be locked, holds or may hold a later secret. */
async function mayHold(runtime: Runtime, key: string): Promise<boolean> {
  try {
    return (await (await runtime.secretStore()).get(key)) !== undefined;
  } catch (error) {
    const isDown = CapsmithError.from(error).code !== 'misconfigured';
    return isDown && !(await runtime.store()).isPrivate;
  }
}

/**
 * Where nothing can be stored, the process goes on with what it knows, and says what is lost. Where
 * others may have a later secret it fails instead, since showing a spent one can end them all.
 */
export function secretRotation(runtime: Runtime): RotateSecret {
  return async (name, use) => {
    const key = `rotated:${await sha256(name)}`;
    const report = (error: unknown): false => {
      runtime.log(
        `A new refresh token could not be stored, so it ends with this process. ${CapsmithError.from(error).message}`,
      );
      return false;
    };
    let hasBegun = false;
    try {
      const store = await runtime.secretStore();
      return await withLock(await runtime.store(), key, async () => {
        const stored = await store.get(key);
        hasBegun = true;
        return use(stored, (value) => store.set(key, value).catch(report));
      });
    } catch (error) {
      const isInUse = CapsmithError.from(error).code === 'overloaded';
      if (hasBegun || isInUse || (await mayHold(runtime, key))) throw error;
      return use(undefined, async () => report(error));
    }
  };
}
