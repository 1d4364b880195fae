// A lock among all the processes that share a store. It is a lease, which its holder renews while
// it works, so the lock of a process that dies frees itself.
import { CapsmithError, type Store, sleep } from '../../runtime/core/index.js';

interface LockOptions {
  /** How long a dead holder keeps the others waiting. */
  leaseMs?: number;
  maxWaitMs?: number;
}

const MAX_PAUSE_MS = 100;

/**
 * Runs `work` while nobody else holds the lock `name`. Read the guarded state again inside `work`,
 * since the last holder may have changed it. The signal that `work` gets is aborted if the lock was
 * lost, as when the process was paused for longer than the lease.
 */
export async function withLock<T>(
  store: Pick<Store, 'get' | 'set' | 'delete'>,
  name: string,
  work: (lost: AbortSignal) => Promise<T>,
  { leaseMs = 10_000, maxWaitMs = 30_000 }: LockOptions = {},
): Promise<T> {
  const key = `lock:${name}`;
  const holder = crypto.randomUUID();
  const started = Date.now();
  for (let pause = 5; ; pause = Math.min(2 * pause, MAX_PAUSE_MS)) {
    // Reading first keeps those who wait from competing with the holder's writes.
    const isFree = (await store.get(key)) === undefined;
    if (isFree && (await store.set(key, holder, { ttlMs: leaseMs, ifAbsent: true }))) break;
    if (Date.now() - started >= maxWaitMs) {
      throw new CapsmithError(
        'overloaded',
        `Another call has held a lock in the store for ${maxWaitMs / 1000} s. Try again.`,
      );
    }
    await sleep(pause * (0.5 + Math.random()));
  }

  const lost = new AbortController();
  let renewedAt = Date.now();
  let isWorking = true;
  const renew = async (): Promise<void> => {
    const askedAt = Date.now();
    // A store that cannot be reached costs the lock only once the lease has run out.
    const isRenewed = await store
      .set(key, holder, { ttlMs: leaseMs, ifValue: holder })
      .catch(() => {});
    if (isRenewed) renewedAt = askedAt;
    else if (isWorking && (isRenewed === false || Date.now() - renewedAt >= leaseMs))
      lost.abort(new CapsmithError('unavailable', 'A lock in the store was lost. Try again.'));
  };
  const renewal = setInterval(renew, leaseMs / 4);
  try {
    return await work(lost.signal);
  } finally {
    isWorking = false;
    clearInterval(renewal);
    // If this fails the lease runs out, and the outcome of the work must not be lost over it.
    await store.delete(key, holder).catch(() => {});
  }
}
