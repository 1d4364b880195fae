// Connections through undici. Its pool is imported singly, since its index would also load fetch, WebSocket and caches.
import type { EnvHttpProxyAgent, Pool as PoolClass } from 'undici';
// @ts-expect-error The file has no types of its own.
import UntypedPool from 'undici/lib/dispatcher/pool.js';
import type { Connections, Limits } from '../../client/transport/connections.js';

const Pool: typeof PoolClass = UntypedPool;
/** Redirects can name any number of origins. */
const MAX_POOLS = 64;

/** The call's deadline is the only limit on a reply, so the library's own two are off. */
const poolFor = (origin: string | URL, limits: Limits, options?: object): PoolClass =>
  new Pool(origin, { ...options, ...limits, headersTimeout: 0, bodyTimeout: 0 });

/** undici's own Agent starts a second pool when the first has lost its connections but not its queue, which breaks the bound. */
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
      (pools.get(request.origin) ?? open(request.origin)).dispatch(request, handler),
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
  return new undici.EnvHttpProxyAgent({ ...proxies, factory, proxyTunnel: false });
}
