// A GET of an address that a stranger chose. The socket connects to the very addresses that were
// checked, so a name cannot change in between, and a redirect is never followed.
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { loadPublicAddress } from '../../pages/index.js';

export type PublicFetch = (
  url: URL,
  limits: { maxBytes: number; timeoutMs: number },
) => Promise<{ status: number; text: string; cacheControl?: string }>;

interface Network {
  resolve(hostname: string): Promise<LookupAddress[]>;
  isPublic(address: string): boolean;
}

/** One message for both, so that a stranger does not learn which names exist in our network. */
const NOT_PUBLIC = 'its host has no public address';

export function createPublicFetch({
  resolve = (hostname) => lookup(hostname, { all: true }),
  isPublic,
}: Partial<Network> = {}): PublicFetch {
  return async (url, { maxBytes, timeoutMs }) => {
    const signal = AbortSignal.timeout(timeoutMs);
    const name = url.hostname.replace(/^\[|\]$/g, '');
    const addresses = isIP(name)
      ? [{ address: name, family: isIP(name) }]
      : await Promise.race([resolve(name), once(signal, 'abort').then(() => [])]).catch(() => []);
    const isAllowed = isPublic ?? (await loadPublicAddress()).isPublicAddress;
    const [first] = addresses;
    if (!first || !addresses.every(({ address }) => isAllowed(address)))
      throw new Error(NOT_PUBLIC);

    const request = (url.protocol === 'https:' ? https : http).get(url, {
      agent: false,
      signal,
      headers: { accept: 'application/json', 'user-agent': 'capsmith' },
      lookup: (_name, { all }, done) =>
        all ? done(null, addresses) : done(null, first.address, first.family),
    });
    try {
      // A later error also ends the reading of the response, and is reported there.
      request.on('error', () => {});
      const [response] = (await once(request, 'response')) as [IncomingMessage];
      const chunks: Buffer[] = [];
      let length = 0;
      for await (const chunk of response) {
        length += chunk.length;
        if (length > maxBytes) throw new Error(`it is larger than ${maxBytes} bytes`);
        chunks.push(chunk);
      }
      return {
        status: response.statusCode ?? 0,
        cacheControl: response.headers['cache-control'],
        text: new TextDecoder().decode(Buffer.concat(chunks)),
      };
    } catch (error) {
      throw signal.aborted ? new Error(`it took longer than ${timeoutMs / 1000} s`) : error;
    } finally {
      request.destroy();
    }
  };
}
