// The default store: a private folder with one small file for each entry. A file is always replaced
// whole, so reading needs no lock. The calls are synchronous because each takes microseconds, which
// is less than a trip through the thread pool.
import { hash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { CapsmithError } from '../../core/error.js';
import type { SetOptions, Store } from '../../core/stores/store.js';
import { createOwnPath, withFolderLock } from './folder-lock.js';

/** A later format would use another suffix. */
const ENTRY_FILE = /^[\da-f]{64}\.json$/;
const SWEEP_INTERVAL_MS = 600_000;
const FILES_BETWEEN_YIELDS = 64;

interface Entry {
  key: string;
  value: string;
  expiresAt?: number;
}

/** Takes the new entry, or nothing to remove the old one. */
type Replace = (entry?: Entry, flush?: boolean) => void;
/** Runs under the lock. */
type Change<T> = (old: Entry | undefined, replace: Replace) => T;

const replaceThrough =
  (draft: string, file: string): Replace =>
  (entry, flush = true) => {
    if (!entry) return renameSync(file, draft);
    writeFileSync(draft, JSON.stringify(entry), { mode: 0o600, flush });
    renameSync(draft, file);
  };

/** Nothing if the file is missing or expired, or was emptied by a power cut. */
function readEntry(file: string): Entry | undefined {
  try {
    const entry: Entry = JSON.parse(readFileSync(file, 'utf8'));
    return (entry.expiresAt ?? Infinity) > Date.now() ? entry : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || ['ENOENT', 'ENOTDIR'].includes(Object(error).code))
      return undefined;
    // A folder that cannot be reached, as under another user's home, was never written to.
    if (!existsSync(dirname(file))) return undefined;
    throw error;
  }
}

export class FolderStore implements Store {
  readonly isPrivate = true;
  readonly #folder: string;
  #nextSweepAt = 0;
  #sweeping: Promise<void> | undefined;

  /** Nothing is made on the disk until something is stored. */
  constructor(folder: string) {
    this.#folder = folder;
  }

  get(key: string): Promise<string | undefined> {
    return this.#attempt('read', () => readEntry(this.#locate(key))?.value);
  }

  set(key: string, value: string, options: SetOptions = {}): Promise<boolean> {
    const { ttlMs, ifAbsent, ifValue, mayBeLost } = options;
    const entry = { key, value, expiresAt: ttlMs === undefined ? undefined : Date.now() + ttlMs };
    return this.#write(key, (file) => {
      // The lock only keeps a write from being lost to another.
      if (mayBeLost && !ifAbsent && ifValue === undefined) {
        replaceThrough(createOwnPath(join(this.#folder, 'locks')), file)(entry, false);
        return true;
      }
      return this.#change(file, (old, replace) => {
        if ((ifAbsent && old) || (ifValue !== undefined && old?.value !== ifValue)) return false;
        replace(entry, !mayBeLost);
        return true;
      });
    });
  }

  async delete(key: string, ifValue?: string): Promise<boolean> {
    if ((await this.get(key)) === undefined) return false;
    return this.#write(key, (file) =>
      this.#change(file, (old, replace) => {
        if (!old || (ifValue !== undefined && old.value !== ifValue)) return false;
        replace(undefined);
        return true;
      }),
    );
  }

  increment(key: string, ttlMs: number): Promise<number> {
    return this.#write(key, (file) =>
      this.#change(file, (old, replace) => {
        const count = Number(old?.value ?? 0) + 1;
        // A count may be made on every call, and losing one to a power cut does no harm.
        replace({ key, value: `${count}`, expiresAt: old?.expiresAt ?? Date.now() + ttlMs }, false);
        return count;
      }),
    );
  }

  keys(prefix: string): Promise<string[]> {
    return this.#attempt('read', async () => {
      const keys: string[] = [];
      for await (const file of this.#listFiles()) {
        const key = readEntry(file)?.key;
        if (key?.startsWith(prefix)) keys.push(key);
      }
      return keys;
    });
  }

  async close(): Promise<void> {
    await this.#sweeping;
  }

  /** Hashing makes any key a file name that is short, safe and free of letter case. */
  #locate(key: string): string {
    return join(this.#folder, `${hash('sha256', key)}.json`);
  }

  async *#listFiles(): AsyncGenerator<string> {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    for (const [at, name] of names.entries()) {
      if (at % FILES_BETWEEN_YIELDS === 0) await yieldToOthers();
      if (ENTRY_FILE.test(name)) yield join(this.#folder, name);
    }
  }

  #change<T>(file: string, change: Change<T>): Promise<T> {
    return withFolderLock(join(this.#folder, 'locks'), (own) =>
      change(readEntry(file), replaceThrough(join(own, 'draft'), file)),
    );
  }

  #write<T>(key: string, work: (file: string) => T | Promise<T>): Promise<T> {
    return this.#attempt('write to', () => {
      if (Date.now() >= this.#nextSweepAt) {
        mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
        // The folder may have been made by hand. This fails if it is another user's.
        chmodSync(this.#folder, 0o700);
        this.#nextSweepAt = Date.now() + SWEEP_INTERVAL_MS;
        // What a failed sweep leaves is already ignored, and the next sweep finds it again.
        this.#sweeping = this.#sweep().catch(() => {});
      }
      return work(this.#locate(key));
    });
  }

  /** Removes the files of expired entries, unless another process has lately done so. */
  async #sweep(): Promise<void> {
    const marker = join(this.#folder, 'swept');
    const sweptAt = statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Math.abs(Date.now() - sweptAt) < SWEEP_INTERVAL_MS) return;
    writeFileSync(marker, '', { mode: 0o600 });
    for await (const file of this.#listFiles())
      if (!readEntry(file))
        await this.#change(file, (old, replace) => old || !existsSync(file) || replace(undefined));
  }

  async #attempt<T>(verb: string, work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw new CapsmithError(
        'unavailable',
        `Cannot ${verb} the store at ${this.#folder}: ${Object(error).message}. Mend that, or set STORE_URL to a folder that can be written (file:/path) or to a redis: server.`,
      );
    }
  }
}
