// Lets one process at a time change a folder's files. Node has no call for the system's file locks.
//
// A process makes a folder of its own inside `locks`, and holds the lock if it then finds no other
// there. It moves files only into or out of that folder. So when another process removes the folder
// for being old, its owner can change nothing more, even if it was only paused and not dead.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** A holder needs well under a millisecond, and a few if it waits for the disk. */
const STALE_MS = 2000;
const MAX_WAIT_MS = 10_000;

function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch (error) {
    // Its owner has just put a file there. It is then removed by the owner or on the next attempt.
    if (Object(error).code !== 'ENOTEMPTY') throw error;
  }
}

/** A new path in `locks`. Whatever is left there is removed once it is old. */
export function createOwnPath(locks: string): string {
  mkdirSync(locks, { recursive: true, mode: 0o700 });
  return join(locks, `${Date.now()}-${randomUUID()}`);
}

/**
 * Runs `change` with the lock held, and again if the lock was taken away. It must be synchronous,
 * and take effect in one rename into or out of the folder that it is given.
 */
export async function withFolderLock<T>(locks: string, change: (own: string) => T): Promise<T> {
  for (let waited = 0, attempt = 1; waited < MAX_WAIT_MS; attempt++) {
    const own = createOwnPath(locks);
    const name = basename(own);
    mkdirSync(own, { recursive: true, mode: 0o700 });
    try {
      // A file manager may leave files of its own here, such as .DS_Store.
      const others = readdirSync(locks).filter((other) => other !== name && /^\d/.test(other));
      if (others.length === 0) return change(own);
      for (const other of others) {
        const age = Math.abs(Date.now() - Number.parseInt(other, 10));
        if (age > STALE_MS) remove(join(locks, other));
      }
    } catch (error) {
      if (Object(error).code !== 'ENOENT') throw error;
    } finally {
      remove(own);
    }
    const pause = 1 + Math.random() * Math.min(2 * attempt, 40);
    waited += pause;
    await sleep(pause);
  }
  throw new Error(`it stayed locked for ${MAX_WAIT_MS / 1000} s`);
}
