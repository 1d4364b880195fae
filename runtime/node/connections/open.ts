// Chooses Node's connections. undici needs half the CPU of node:http for a request, but it takes
// longer to load, and compiling its parser holds up a process's exit. So a server uses undici, and
// a command uses node:http unless there is a proxy.

import type { SecureContext } from 'node:tls';
import type { Config } from '../../core/config/config.js';
import type { Connections } from '../../core/connections.js';
import { CapsmithError } from '../../core/error.js';
import { builtInConnections } from './built-in-connections.js';
import { decompressing } from './decompress.js';

export interface Limits {
  /** To one origin. */
  connections: number;
  maxHeaderSize: number;
  /** Holds the client certificate. */
  secureContext?: SecureContext | undefined;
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

async function socketsFor(
  config: Config,
  serving: boolean,
  secureContext?: SecureContext,
): Promise<Connections> {
  const limits = {
    connections: config.MAX_API_CONNECTIONS,
    maxHeaderSize: MAX_HEADER_BYTES,
    secureContext,
  };
  const httpProxy = proxyFrom(config, 'HTTP_PROXY');
  const httpsProxy = proxyFrom(config, 'HTTPS_PROXY');
  if (!serving && !httpProxy && !httpsProxy) return builtInConnections(limits);
  const { pooledConnections, proxiedConnections } = await import('./pooled-connections.js');
  if (!httpProxy && !httpsProxy) return pooledConnections(limits);
  return proxiedConnections(limits, { httpProxy, httpsProxy, noProxy: config.NO_PROXY ?? '' });
}

export async function openConnections(config: Config, serving: boolean): Promise<Connections> {
  const shared = await socketsFor(config, serving);
  /** By origin, those that show a client certificate. */
  const certified = new Map<string, Connections>();
  const variables = new Map<string, string>();
  return {
    ...decompressing({
      dispatch: (request, handler) =>
        (certified.get(request.origin) ?? shared).dispatch(request, handler),
      destroy: () => Promise.all([shared, ...certified.values()].map((each) => each.destroy())),
    }),
    async useCertificate(origin, given) {
      const { name } = given.certificate;
      const taken = variables.get(origin) ?? name;
      if (taken !== name)
        throw new CapsmithError(
          'misconfigured',
          `Nothing was sent: ${origin} is shown the certificate in ${taken}, and cannot also be shown that in ${name}.`,
        );
      variables.set(origin, name);
      const { secureContextOf } = await import('./certificate.js');
      const sockets = await socketsFor(config, serving, secureContextOf(given));
      if (!certified.has(origin)) certified.set(origin, sockets);
    },
  };
}
