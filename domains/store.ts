// The SQLite files in which Synapse's domains keep their data, which several processes may share.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { CapsmithError, type Environment } from 'capsmith/runtime';
import envPaths from 'env-paths';

export type Store = Sqlite.Database;

const MAX_WAIT_MS = 20_000;

/** Each connection's settings. With FULL, a commit is on the disk before it is acknowledged. */
export const CONNECTION_SETTINGS = ['synchronous = FULL', `journal_size_limit = ${64 * 2 ** 20}`];

function dataFolder(env: Environment): string {
  // A client's configuration passes through no shell, so nothing else would expand the tilde.
  const chosen = env.SYNAPSE_DATA_DIR?.trim().replace(/^~(?=$|[\\/])/, homedir);
  return resolve(chosen || envPaths('synapse', { suffix: '' }).data);
}

/**
 * Runs `work`, again and again while another process holds the lock that it needs, so `work` must
 * be all or nothing. SQLite's own busy timeout would stop this process from answering other calls
 * meanwhile.
 */
export async function whenUnlocked<T>(
  work: () => T | Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const started = performance.now();
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      if (!String(Object(error).code).startsWith('SQLITE_BUSY')) throw error;
    }
    if (performance.now() - started > MAX_WAIT_MS) {
      throw new CapsmithError(
        'overloaded',
        `The store stayed locked for ${MAX_WAIT_MS / 1000} s, so nothing was changed. Try again.`,
      );
    }
    await sleep(Math.random() * Math.min(attempt, 20));
  }
}

function migrate(store: Store, migrations: readonly string[]): void {
  const pending = (): readonly string[] => {
    const version = store.pragma('user_version', { simple: true }) as number;
    if (version <= migrations.length) return migrations.slice(version);
    throw new CapsmithError(
      'misconfigured',
      `${store.name} has schema version ${version}, and this Synapse knows only up to ${migrations.length}. Upgrade Synapse, or set SYNAPSE_DATA_DIR to another folder.`,
    );
  };
  if (pending().length === 0) return;
  const upgrade = store.transaction(() => {
    // Asked again under the lock, since another process may have got there first.
    for (const migration of pending()) store.exec(migration);
    store.pragma(`user_version = ${migrations.length}`);
  });
  upgrade.immediate();
}

/**
 * Opens or creates a file in the data folder. Its version is the number of `migrations` that have
 * been run on it.
 */
export async function openStore(
  env: Environment,
  file: string,
  migrations?: readonly string[],
): Promise<Store> {
  const folder = dataFolder(env);
  let opened: Store | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const store = new Sqlite(join(folder, file), { timeout: 0 });
    opened = store;
    await whenUnlocked(() => {
      for (const setting of ['journal_mode = WAL', ...CONNECTION_SETTINGS]) store.pragma(setting);
      if (migrations) migrate(store, migrations);
    });
    return store;
  } catch (error) {
    opened?.close();
    if (error instanceof CapsmithError) throw error;
    const cause = CapsmithError.from(error).message;
    throw new CapsmithError(
      'misconfigured',
      `Cannot open ${join(folder, file)}: ${cause}. Mend it, or set SYNAPSE_DATA_DIR to another folder.`,
    );
  }
}
