// Bounded connections to the APIs. undici needs half the CPU of node:http for a request, but it takes longer to load, and
// compiling its parser holds up a process's exit. So a server uses undici, and a command uses node:http unless there is a proxy.
import type { Dispatcher } from 'undici';
import type { Config } from '../../core/config/config.js';
import { CapsmithError } from '../../core/error.js';
import { builtInConnections } from '../../node/connections/built-in-connections.js';

export interface WireRequest {
  origin: string;
  method: string;
  path: string;
  /** Names and values in turn. */
  headers: string[];
  body: string | Uint8Array | undefined;
}

/** The part of undici's handler that both kinds of connection call. */
export interface WireHandler {
  onRequestStart(controller: Pick<Dispatcher.DispatchController, 'abort'>): void;
  onResponseStart(
    controller: unknown,
    status: number,
    headers: Record<string, string | string[] | undefined>,
    statusText?: string,
  ): void;
  onResponseData(controller: unknown, chunk: Buffer): void;
  onResponseEnd(): void;
  onResponseError(controller: unknown, error: Error): void;
}

export interface Limits {
  /** To one origin. */
  connections: number;
  maxHeaderSize: number;
}

export interface Connections {
  dispatch(request: WireRequest, handler: WireHandler): unknown;
  destroy(): Promise<unknown>;
}

/** Cookies and security policies can pass Node's own 16 KiB. */
const MAX_HEADER_BYTES = 128 * 1024;

function proxyFrom(config: Config, name: 'HTTP_PROXY' | 'HTTPS_PROXY'): string {
  const text = config[name] ?? '';
  const url = !text || text.includes('://') ? text : `http://${text}`;
  if (!url || (/^(?:https?|socks5?):/i.test(url) && URL.canParse(url))) return url;
  throw new CapsmithError(
    'misconfigured',
    `${name} is not a proxy's address. Write it like http://proxy.example.com:3128.`,
  );
}

export async function openConnections(config: Config, serving: boolean): Promise<Connections> {
  const limits = {
    connections: config.MAX_API_CONNECTIONS,
    maxHeaderSize: MAX_HEADER_BYTES,
  };
  const [httpProxy, httpsProxy] = [
    proxyFrom(config, 'HTTP_PROXY'),
    proxyFrom(config, 'HTTPS_PROXY'),
  ];
  if (!serving && !httpProxy && !httpsProxy) return builtInConnections(limits);
  const { pooledConnections, proxiedConnections } = await import(
    '../../node/connections/pooled-connections.js'
  );
  if (!httpProxy && !httpsProxy) return pooledConnections(limits);
  return proxiedConnections(limits, {
    httpProxy,
    httpsProxy,
    noProxy: config.NO_PROXY ?? '',
  });
}
