// Connections through undici. Its index also loads fetch, WebSocket and caches, which takes three
// times as long as its pool alone. The pool's path is not public, so package.json pins the version.
import type { Dispatcher, EnvHttpProxyAgent, Pool as PoolClass } from 'undici';
// @ts-expect-error The file has no types of its own.
import UntypedPool from 'undici/lib/dispatcher/pool.js';
import { type Connections, isStreamed, type WireRequest } from '../../core/connections.js';
import type { Limits } from './open.js';

const Pool: typeof PoolClass = UntypedPool;
/** Redirects can name any number of origins. */
const MAX_POOLS = 64;

/** The call's deadline is the only limit on a reply, so the library's own two are off. */
const poolFor = (
  origin: string | URL,
  { secureContext, ...limits }: Limits,
  options?: object,
): PoolClass =>
  new Pool(origin, {
    connect: { secureContext },
    ...options,
    ...limits,
    headersTimeout: 0,
    bodyTimeout: 0,
  });

function optionsOf(request: WireRequest): Dispatcher.DispatchOptions {
  const { body, headers } = request;
  if (!isStreamed(body)) return request as Dispatcher.DispatchOptions;
  const length = body.length === undefined ? [] : ['Content-Length', `${body.length}`];
  // undici takes any async iterable, though its types name only streams.
  return { ...request, headers: [...headers, ...length], body: body.open() as never };
}

/**
 * undici's own Agent starts a second pool when the first has lost its connections but not its
 * queue, which breaks the bound.
 */
export function pooledConnections(limits: Limits): Connections {
  const pools = new Map<string, PoolClass>();
  const open = (origin: string): PoolClass => {
    const [oldest = ''] = pools.keys();
    if (pools.size >= MAX_POOLS) {
      pools.get(oldest)?.close(() => {});
      pools.delete(oldest);
    }
    const pool = poolFor(origin, limits);
    pools.set(origin, pool);
    return pool;
  };
  return {
    dispatch: (request, handler) =>
      (pools.get(request.origin) ?? open(request.origin)).dispatch(optionsOf(request), handler),
    destroy: () => Promise.all([...pools.values()].map((pool) => pool.destroy())),
  };
}

export async function proxiedConnections(
  limits: Limits,
  proxies: EnvHttpProxyAgent.Options,
): Promise<Connections> {
  // Tunnels need methods that only the index adds.
  const { default: undici } = await import('undici');
  const factory = (origin: string | URL, options: object): PoolClass =>
    poolFor(origin, limits, options);
  // Proxies commonly refuse to tunnel to port 80, so plain HTTP is forwarded.
  const agent = new undici.EnvHttpProxyAgent({
    ...proxies,
    requestTls: { secureContext: limits.secureContext },
    factory,
    proxyTunnel: false,
  });
  return {
    dispatch: (request, handler) => agent.dispatch(optionsOf(request), handler),
    destroy: () => agent.destroy(),
  };
}
