// Client ID metadata documents: a client whose id is the https address of its own metadata.
import { Cache, CapsmithError, httpUrl } from '../../../runtime/core/index.js';
import type { Accounts } from './accounts.js';
import { parseMetadata, readClient } from './clients.js';
import { type Client, OAuthFault, type Site } from './site.js';

const LIMITS = { maxBytes: 16 * 1024, timeoutMs: 5000 };
const MAX_FETCHES_AT_ONCE = 16;
const MAX_CACHED = 500;
const DEFAULT_CACHE_SECONDS = 300;
const MAX_CACHE_SECONDS = 3600;
const MAX_URL_LENGTH = 500;

function refuse(fault: string): never {
  throw new OAuthFault('invalid_client', `The client's ID document cannot be used: ${fault}.`);
}

/** Being in its normal form, the address has no dot segments and no host in disguise. */
function readDocumentUrl(id: string): URL {
  const url = id.length <= MAX_URL_LENGTH ? httpUrl(id) : undefined;
  if (url?.protocol === 'https:' && url.pathname !== '/')
    if (id === url.origin + url.pathname + url.search) return url;
  return refuse('its address must be https, with a path, and with no password or fragment');
}

function readCacheSeconds(cacheControl = ''): number {
  if (/\bno-(?:store|cache)\b/i.test(cacheControl)) return 0;
  const seconds = /\bmax-age=(\d+)/i.exec(cacheControl)?.[1] ?? DEFAULT_CACHE_SECONDS;
  return Math.min(Number(seconds), MAX_CACHE_SECONDS);
}

function readDocument(text: string, url: URL): Client {
  const metadata = parseMetadata(text);
  if (metadata.client_id !== url.href) refuse('its client_id is not its own address');
  const { token_endpoint_auth_method: method = 'none' } = metadata;
  if (![method, metadata.token_endpoint_auth_methods_supported].flat().includes('none'))
    refuse('it does not offer "none" as its token_endpoint_auth_method');
  return { ...readClient(metadata), publisher: url.host };
}

/** Gives nothing where the address that a name leads to cannot be checked, as behind a proxy. */
export async function openDocuments(accounts: Accounts): Promise<Site['findDocument']> {
  const { HTTP_PROXY, HTTPS_PROXY } = accounts.context.config;
  if (HTTP_PROXY || HTTPS_PROXY || !accounts.settings.MCP_CLIENT_DOCUMENTS) return undefined;
  // In a Worker the module throws.
  const fetchPublic = (
    await import('../node/public-fetch.js').catch(() => {})
  )?.createPublicFetch?.();
  if (!fetchPublic) return undefined;
  const cache = new Cache<Client>(MAX_CACHED);
  let fetching = 0;
  return async (id) => {
    const cached = cache.get(id);
    if (cached) return cached;
    const url = readDocumentUrl(id);
    if (fetching >= MAX_FETCHES_AT_ONCE)
      throw new CapsmithError('overloaded', 'Too many clients are being looked up. Try again.');
    fetching++;
    const { status, text, cacheControl } = await fetchPublic(url, LIMITS)
      .catch((error: Error) => refuse(error.message))
      .finally(() => fetching--);
    if (status !== 200) refuse(`its address answered with HTTP ${status}, and only 200 counts`);
    return cache.set(id, readDocument(text, url), readCacheSeconds(cacheControl) * 1000);
  };
}
