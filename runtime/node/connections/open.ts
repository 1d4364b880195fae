// Node's connections, through node:http.

import type { Agent, IncomingMessage, RequestOptions } from 'node:http';
import { Cache } from '../../core/cache.js';
import type { Config } from '../../core/config/config.js';
import {
  type Connections,
  isStreamed,
  type PendingRequest,
  type WireRequest,
  type WireResponse,
} from '../../core/connections.js';
import { decompress } from './decompress.js';

/** Cookies and security policies can pass Node's own 16 KiB. */
const MAX_HEADER_BYTES = 128 * 1024;
/** Under the five seconds after which many servers close an idle connection. */
const IDLE_MS = 4000;
/** Redirects can name any number of them. */
const MAX_ORIGINS = 100;

/** How an origin is reached. */
interface Route {
  client: typeof import('node:http');
  options: RequestOptions;
}

/** What arrived before a lost connection is still given, which the stream's own iterator drops. */
async function* readChunks(incoming: IncomingMessage): AsyncGenerator<Uint8Array> {
  let wake: (() => void) | undefined;
  for (;;) {
    const chunk: Buffer | null = incoming.read();
    if (chunk) yield chunk;
    else if (incoming.complete) return;
    else if (incoming.destroyed) throw incoming.errored ?? new Error('aborted');
    else {
      if (!wake) for (const event of ['readable', 'close']) incoming.on(event, () => wake?.());
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  }
}

function send({ method, target: path, headers, body }: WireRequest, route: Route): PendingRequest {
  const outgoing = route.client.request({ method, path, ...route.options });
  for (const [name, value] of headers.values()) outgoing.setHeader(name, value);
  // With a string for a body, Node would write the headers in its encoding.
  const data = typeof body === 'string' ? Buffer.from(body) : body;
  // Node gives no length by itself to the body of a GET or DELETE.
  if (data) outgoing.setHeader('Content-Length', data.length);

  let isSent = false;
  let reply: IncomingMessage | undefined;
  const response = new Promise<WireResponse>((resolve, reject) => {
    const start = (): void => {
      if (outgoing.destroyed) return;
      isSent = true;
      if (!isStreamed(data)) return void outgoing.end(data);
      const { pipeline } = process.getBuiltinModule('node:stream');
      pipeline(
        () => data.open(),
        outgoing,
        (error) => error && reject(error),
      );
    };
    outgoing
      .on('error', reject)
      .on('socket', (socket) =>
        socket.connecting
          ? socket.once('encrypted' in socket ? 'secureConnect' : 'connect', start)
          : start(),
      );
    outgoing.on('response', (incoming) => {
      reply = incoming;
      const { statusCode: status = 0, statusMessage: statusText = '', headers } = incoming;
      const chunks = decompress(readChunks(incoming), headers['content-encoding']);
      resolve({ status, statusText, headers, chunks });
    });
  });
  // A server may answer before it has read all of the body, which must still reach it.
  const abort = () => (reply?.complete && reply.readableLength === 0) || outgoing.destroy();
  return { response, isSent: () => isSent, abort };
}

export async function openConnections(config: Config): Promise<Connections> {
  const limits = { keepAlive: true, maxSockets: config.MAX_API_CONNECTIONS, timeout: IDLE_MS };
  const hasProxy = config.HTTP_PROXY || config.HTTPS_PROXY;
  const findProxy = hasProxy
    ? (await import('./proxies.js')).openProxies(config, limits)
    : undefined;
  const secureContexts = new Map<string, object>();
  const agents = new Map<string, Agent>();
  const routes = new Cache<Route>(MAX_ORIGINS);
  function findRoute(origin: string): Route {
    const { protocol, hostname, port } = process
      .getBuiltinModule('node:url')
      .urlToHttpOptions(new URL(origin));
    // An `import` of node:http would load Node's WebSocket too.
    const client = process.getBuiltinModule(
      protocol === 'https:' ? 'node:https' : 'node:http',
    ) as Route['client'];
    const secureContext = secureContexts.get(origin);
    const proxy = findProxy?.(origin);
    // A connection that was opened before the certificate was given must not be used after it.
    const key = `${Boolean(proxy)} ${secureContext ? origin : protocol}`;
    const agent = agents.get(key) ?? proxy?.createAgent() ?? new client.Agent(limits);
    agents.set(key, agent);
    const options = { protocol, hostname, port, agent, maxHeaderSize: MAX_HEADER_BYTES };
    return {
      client,
      options: { ...options, ...proxy?.tls, ...(secureContext && { secureContext }) },
    };
  }
  return {
    send: (request) =>
      send(
        request,
        routes.get(request.origin) ?? routes.set(request.origin, findRoute(request.origin)),
      ),
    useCertificate(origin, secureContext) {
      secureContexts.set(origin, secureContext);
      routes.delete(origin);
    },
    close() {
      for (const agent of agents.values()) agent.destroy();
    },
  };
}
