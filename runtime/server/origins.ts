// Host and Origin checks, which keep a web page from reaching the server through its visitor's browser.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import type { Config } from '../core/config/config.js';
import { CapsmithError } from '../core/error.js';
import { isLoopback } from '../core/http-syntax.js';
import { type Address, webUrl } from './address.js';

const HOST_AND_PORT = /^(\[[\da-f:.]+\]|[\w.-]+)(?::\d*)?$/i;

const hostnameOf = (host: string): string | undefined =>
  HOST_AND_PORT.exec(host)?.[1]?.toLowerCase();
const quoted = (header: string): string => JSON.stringify(header.slice(0, 200));

function allowedHostname(entry: string): string {
  const hostname = hostnameOf(entry);
  if (hostname) return hostname;
  throw new CapsmithError(
    'misconfigured',
    `MCP_ALLOWED_HOSTS holds ${quoted(entry)}. List whole host names, such as tools.example.com.`,
  );
}

/** The check throws, or else adds the headers that let an allowed page read the answer. */
export function createOriginCheck(
  config: Config,
  { host, publicUrl }: Address,
): (request: IncomingMessage, response: ServerResponse) => void {
  const isLocal = isLoopback(host);
  const hostnames = new Set([
    host.toLowerCase(),
    publicUrl?.hostname,
    ...config.MCP_ALLOWED_HOSTS.map(allowedHostname),
  ]);
  const listed = config.MCP_ALLOWED_ORIGINS.map((entry) =>
    webUrl('MCP_ALLOWED_ORIGINS', entry, 'https://app.example.com'),
  );
  const origins = new Set([publicUrl, ...listed].map((url) => url?.origin));

  // Rebinding needs a DNS name, so a server that listens to the network answers to any bare address.
  const isOurHost = (hostname: string): boolean =>
    hostnames.has(hostname) ||
    isLoopback(hostname) ||
    (!isLocal && isIP(hostname.replace(/^\[|\]$/g, '')) > 0);
  const isOurOrigin = (origin: string, requested: string): boolean => {
    const [, site = ''] = /^https?:\/\/(.+)$/.exec(origin) ?? [];
    return (
      origins.has(origin) || site === requested || (isLocal && isLoopback(hostnameOf(site) ?? ''))
    );
  };

  return ({ headers: { host: requested = '', origin } }, response) => {
    if (!isOurHost(hostnameOf(requested) ?? ''))
      throw new CapsmithError(
        'forbidden',
        `The Host ${quoted(requested)} is not allowed. If it is this server's, add it to MCP_ALLOWED_HOSTS.`,
      );
    if (origin === undefined) return;
    if (!isOurOrigin(origin, requested))
      throw new CapsmithError(
        'forbidden',
        `The Origin ${quoted(origin)} is not allowed. If it is trusted, add it to MCP_ALLOWED_ORIGINS.`,
      );
    response.setHeader('access-control-allow-origin', origin);
    response.setHeader('access-control-expose-headers', 'www-authenticate, retry-after');
    response.setHeader('vary', 'origin');
  };
}

/** A browser asks this before it sends a token. Gives whether the request was such a question. */
export function answerPreflight(
  { method, headers }: IncomingMessage,
  response: ServerResponse,
): boolean {
  if (method !== 'OPTIONS' || !headers.origin || !headers['access-control-request-method'])
    return false;
  const allowed = headers['access-control-request-headers'] ?? 'authorization';
  response
    .writeHead(204, {
      'access-control-allow-methods': 'GET, POST',
      'access-control-allow-headers': allowed,
    })
    .end();
  return true;
}
