// Opens the store that STORE_URL names. Each kind is loaded only when it is used.
import { CapsmithError } from '../../core/error.js';
import type { Store } from '../../core/stores/store.js';
import { folderOf } from './location.js';

/** The message never shows the URL, which may hold a password. */
function refuse(fault: string): never {
  throw new CapsmithError(
    'misconfigured',
    `STORE_URL ${fault}. Write it as file:/path/to/folder or redis://user:password@host:6379/0, with rediss: for TLS, and percent-encode characters such as # and ?.`,
  );
}

/** Apps that share a folder or a server do not see each other's entries. */
export async function openStore(text: string | undefined, appName: string): Promise<Store> {
  if (text && !URL.canParse(text)) refuse('is not a URL');
  if (text && /[?#]/.test(text)) refuse('has a query or a fragment');
  const url = new URL(text || 'file:');
  if (url.protocol === 'file:') {
    const { FolderStore } = await import('./folder.js');
    return new FolderStore(folderOf(text, appName) ?? refuse('names no folder on this machine'));
  }
  if (!['redis:', 'rediss:'].includes(url.protocol)) refuse('is of an unknown kind');
  if (!url.hostname) refuse('names no host');
  if (!/^(?:\/\d*)?$/.test(url.pathname)) refuse('has a path that is not a database number');
  if (/%(?![\da-f]{2})/i.test(url.href)) refuse('has a % that is not written as %25');
  const { RedisStore } = await import('../../../plugins/redis/node/redis.js');
  return new RedisStore(url, `capsmith:${appName}:`);
}
