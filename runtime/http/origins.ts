// Host and Origin checks, which keep a web page from reaching the server through a browser.
import type { Config } from '../core/config/config.js';
import { CapsmithError } from '../core/error.js';
import { isLoopback } from '../core/http-syntax.js';
import { webUrl } from './address.js';
import type { HttpHeaders, HttpRequest, HttpResponse } from './http.js';

const HOST_AND_PORT = /^(\[[\da-f:.]+\]|[\w.-]+)(?::\d*)?$/i;
const IP_ADDRESS = /^(?:\[.*\]|\d{1,3}(?:\.\d{1,3}){3})$/;

const parseHostname = (host: string): string => HOST_AND_PORT.exec(host)?.[1]?.toLowerCase() ?? '';
const quoted = (header: string): string => JSON.stringify(header.slice(0, 200));

function allowedHostname(entry: string): string {
  if (parseHostname(entry)) return parseHostname(entry);
  throw new CapsmithError(
    'misconfigured',
    `MCP_ALLOWED_HOSTS holds ${quoted(entry)}. List whole host names, such as tools.example.com.`,
  );
}

/** The check throws, or else gives the headers that let an allowed page read the answer. */
export function createOriginCheck(
  config: Config,
  { listensOn, publicUrl }: { listensOn?: string; publicUrl: URL | undefined },
): (request: HttpRequest) => HttpHeaders | undefined {
  const isLocal = listensOn !== undefined && isLoopback(listensOn);
  const hostnames = new Set([
    listensOn?.toLowerCase(),
    publicUrl?.hostname,
    ...config.MCP_ALLOWED_HOSTS.map(allowedHostname),
  ]);
  const listed = config.MCP_ALLOWED_ORIGINS.map((entry) =>
    webUrl('MCP_ALLOWED_ORIGINS', entry, 'https://app.example.com'),
  );
  const origins = new Set([publicUrl, ...listed].map((url) => url?.origin));

  // Rebinding needs a DNS name, so a server that listens to the network answers to any bare
  // address.
  const isOurHost = (hostname: string): boolean =>
    hostnames.has(hostname) || isLoopback(hostname) || (!isLocal && IP_ADDRESS.test(hostname));

  const isOurOrigin = (origin: string, host: string): boolean => {
    const [, site = ''] = /^https?:\/\/(.+)$/.exec(origin) ?? [];
    if (origins.has(origin) || (site === host && isOurHost(parseHostname(host)))) return true;
    return isLocal && isLoopback(parseHostname(site));
  };

  return (request) => {
    const [host = '', origin] = [request.header('host'), request.header('origin')];
    // Another program's server knows its own names. A page's POST is still stopped, by its Origin.
    if (listensOn !== undefined && !isOurHost(parseHostname(host)))
      throw new CapsmithError(
        'forbidden',
        `The Host ${quoted(host)} is not allowed. If it is this server's, add it to MCP_ALLOWED_HOSTS.`,
      );
    if (origin === undefined) return undefined;
    if (!isOurOrigin(origin, host))
      throw new CapsmithError(
        'forbidden',
        `The Origin ${quoted(origin)} is not allowed. If it is trusted, add it to MCP_ALLOWED_ORIGINS.`,
      );
    return {
      'access-control-allow-origin': origin,
      'access-control-expose-headers': 'www-authenticate, retry-after, mcp-session-id',
      vary: 'origin',
    };
  };
}

/** The answer to the question that a browser asks before it sends a token, if this is one. */
export function preflightResponse(request: HttpRequest): HttpResponse | undefined {
  const isPreflight =
    request.method === 'OPTIONS' &&
    request.header('origin') &&
    request.header('access-control-request-method');
  if (!isPreflight) return undefined;
  const allowed = request.header('access-control-request-headers') ?? 'authorization';
  return {
    status: 204,
    headers: {
      'access-control-allow-methods': 'GET, POST',
      'access-control-allow-headers': allowed,
    },
  };
}
