// Which redirects are followed, and what they may carry.

import type { WireRequest } from '../../core/connections.js';
import { httpUrl, isLoopback } from '../../core/http-syntax.js';
import { findPathFault } from '../request/target.js';
import { getAddressHeader, getUrl, type Reply } from './reply.js';

export interface RedirectRules {
  /** Whether the request may be sent a second time. */
  repeatable: boolean;
  /** Whether text holds a secret, in any spelling. */
  holdsSecret(text: string): boolean;
  /** An address that no redirect may leave. */
  within?: { origin: string; basePath: string } | undefined;
  /** Whether the call may make this request, which may be another operation. */
  mayReach?(request: WireRequest): Promise<boolean>;
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** Any other header may hold a credential or a tenant's name. */
const PUBLIC_HEADERS = new Set(['accept', 'accept-encoding', 'user-agent', 'range']);

export const isRedirect = (reply: Reply): boolean =>
  REDIRECTS.has(reply.status) && !reply.fault && reply.headers.location !== undefined;
export const isSafeMethod = (method: string): boolean => method === 'GET' || method === 'HEAD';

/** For a request whose address or body is itself a secret. */
export function keepToOrigin({ origin }: URL, repeatable: boolean): RedirectRules {
  return { repeatable, holdsSecret: () => true, within: { origin, basePath: '' } };
}

function isWithin({ origin, pathname }: URL, base: NonNullable<RedirectRules['within']>): boolean {
  return (
    origin === base.origin &&
    `${pathname}/`.startsWith(`${base.basePath}/`) &&
    !findPathFault(pathname)
  );
}

/** Services there trust whoever can reach them. A host name that resolves to one is not caught. */
function isOnThisMachine(url: URL): boolean {
  return (
    isLoopback(url.hostname) ||
    /^(?:0\.0\.0\.0$|169\.254\.\d+\.\d+$|\[(?:::|fe80:))|(?:^|\.)localhost\.?$/.test(url.hostname)
  );
}

/** The request that follows a redirect, or why there is none. */
export async function followRedirect(
  reply: Reply,
  { repeatable, holdsSecret, within, mayReach }: RedirectRules,
): Promise<WireRequest | string> {
  const { request } = reply;
  const url = httpUrl(getAddressHeader(reply, 'location') ?? '', getUrl(request));
  if (!url) return 'it is not an http or https address';
  if (within && !isWithin(url, within)) return 'it leaves the base URL';

  const headers = new Map(request.headers);
  const next = { ...request, origin: url.origin, target: url.pathname + url.search, headers };
  if (reply.status === 303 && request.method !== 'HEAD') {
    Object.assign(next, { method: 'GET', body: undefined });
    headers.delete('content-type');
  }
  const isWrite = !isSafeMethod(next.method);
  // RFC 9110, 15.4.8: these two say that the request has not been carried out.
  const isMoved = reply.status === 307 || reply.status === 308;
  const isSame = next.method === request.method && getUrl(next) === getUrl(request);
  if (!repeatable && (isSame || (isWrite && !isMoved))) return 'that could repeat a write';
  if ((await mayReach?.(next)) === false) return 'it would make the call another operation';
  if (next.origin === request.origin) return next;

  if (isWrite || next.body !== undefined)
    return 'a body or a write is never sent on to another origin';
  if (request.origin.startsWith('https:') && url.protocol === 'http:') return 'it leaves HTTPS';
  if (isOnThisMachine(url) && !isOnThisMachine(new URL(request.origin)))
    return 'it leads from another machine to a local address';
  for (const [name, [, value]] of headers)
    if (!PUBLIC_HEADERS.has(name) || holdsSecret(value)) headers.delete(name);
  // A server that moves a whole address copies our query, credential included.
  const pairs = url.search.slice(1).split('&');
  const query = pairs.filter((pair) => !holdsSecret(pair)).join('&');
  next.target = query ? `${url.pathname}?${query}` : url.pathname;
  return holdsSecret(getUrl(next)) ? 'it would carry a credential to another origin' : next;
}
