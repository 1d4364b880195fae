// State that outlives a process, or that replicas share.
import { CapsmithError } from '../error.js';
import { Hook } from '../keys.js';

export interface SetOptions {
  /** A power cut may take this write, so the store need not wait for its disk. */
  mayBeLost?: boolean;
  /** The entry is forgotten after this long. Without it, the entry stays. */
  ttlMs?: number;
  /** Leaves an existing entry as it is. */
  ifAbsent?: boolean;
  /** Writes only over an entry that holds this. */
  ifValue?: string;
}

/**
 * Each method is atomic, across every process that shares the store. A store that cannot be
 * reached rejects with a CapsmithError whose code is `unavailable`.
 */
export interface Store {
  /** Only this user of this machine can read it, so it may keep its own encryption key. */
  readonly isPrivate?: boolean;
  get(key: string): Promise<string | undefined>;
  /** Resolves to whether the value was written. */
  set(key: string, value: string, options?: SetOptions): Promise<boolean>;
  /**
   * With `ifValue`, removes the entry only if it holds that. Resolves to whether one was removed.
   */
  delete(key: string, ifValue?: string): Promise<boolean>;
  /** Adds one to a count and resolves to it. A new count is forgotten after `ttlMs`. */
  increment(key: string, ttlMs: number): Promise<number>;
  keys(prefix: string): Promise<string[]>;
  close(): Promise<void>;
}

/** Opens the store in place of the host's own. */
export const STORES = new Hook<() => Promise<Store>>();

/** The message never shows the URL, which may hold a password. */
export function refuseStoreUrl(fault: string): never {
  throw new CapsmithError(
    'misconfigured',
    `STORE_URL ${fault}. Write it as file:/path/to/folder or redis://user:password@host:6379/0, with rediss: for TLS, and percent-encode characters such as # and ?.`,
  );
}

export function parseStoreUrl(text: string): URL {
  if (!URL.canParse(text)) refuseStoreUrl('is not a URL');
  return /[?#]/.test(text) ? refuseStoreUrl('has a query or a fragment') : new URL(text);
}
