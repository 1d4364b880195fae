// Node's connections, through node:http.

import type { Agent, ClientRequest, IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream';
import { urlToHttpOptions } from 'node:url';
import { Cache } from '../../core/cache.js';
import type { Config } from '../../core/config/config.js';
import type { Connections, PendingRequest, WireRequest } from '../../core/connections.js';
import { decompress } from './decompress.js';

/** Cookies and security policies can pass Node's own 16 KiB. */
const MAX_HEADER_BYTES = 128 * 1024;
/** Under the five seconds after which many servers close an idle connection. */
const IDLE_MS = 4000;
/** Redirects can name any number of them. */
const MAX_ORIGINS = 100;

/** Starts a request to one origin. */
type Route = (request: WireRequest) => ClientRequest;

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

function send(outgoing: ClientRequest, { headers, body }: WireRequest): PendingRequest {
  for (const [name, value] of headers.values()) outgoing.setHeader(name, value);
  // With a string for a body, Node would write the headers in its encoding.
  const data = typeof body === 'string' ? Buffer.from(body) : body;
  // Node gives no length by itself to the body of a GET or DELETE.
  if (data) outgoing.setHeader('Content-Length', data.length);

  let isSent = false;
  let reply: IncomingMessage | undefined;
  const response: PendingRequest['response'] = new Promise((resolve, reject) => {
    const start = (): void => {
      if (outgoing.destroyed) return;
      isSent = true;
      if (!data || data instanceof Uint8Array) outgoing.end(data);
      else pipeline(data.open(), outgoing, (error) => error && reject(error));
    };
    outgoing.on('error', reject).on('socket', (socket) => {
      if (!socket.connecting) start();
      else socket.once('encrypted' in socket ? 'secureConnect' : 'connect', start);
    });
    outgoing.on('response', (incoming) => {
      reply = incoming;
      const { statusCode: status = 0, statusMessage: statusText = '', headers } = incoming;
      const chunks = decompress(readChunks(incoming), headers['content-encoding']);
      resolve({ status, statusText, headers, chunks });
    });
  });
  // A server may answer before it has read all of the body, which must still reach it.
  const abort = () =>
    reply?.complete && !reply.readableLength ? reply.read() : outgoing.destroy();
  return { response, isSent: () => isSent, abort };
}

export async function openConnections(config: Config): Promise<Connections> {
  const limits = { keepAlive: true, maxSockets: config.MAX_API_CONNECTIONS, timeout: IDLE_MS };
  const hasProxy = config.HTTP_PROXY || config.HTTPS_PROXY;
  const proxies = hasProxy ? await import('./proxies.js') : undefined;
  const findProxy = proxies?.openProxies(config, limits);
  const secureContexts = new Map<string, object>();
  const agents = new Map<string, Agent>();
  const routes = new Cache<Route>(MAX_ORIGINS);
  function findRoute(origin: string): Route {
    const { protocol, hostname, port } = urlToHttpOptions(new URL(origin));
    // An `import` of node:http would load Node's WebSocket too.
    const name = protocol === 'https:' ? 'node:https' : 'node:http';
    const client = process.getBuiltinModule(name) as typeof import('node:http');
    const secureContext = secureContexts.get(origin);
    const proxy = findProxy?.(origin);
    // A connection that was opened before the certificate was given must not be used after it.
    const key = `${Boolean(proxy)} ${secureContext ? origin : protocol}`;
    const agent = agents.get(key) ?? proxy?.createAgent() ?? new client.Agent(limits);
    agents.set(key, agent);
    const tls = { ...proxy?.tls, ...(secureContext && { secureContext }) };
    const options = { protocol, hostname, port, agent, maxHeaderSize: MAX_HEADER_BYTES, ...tls };
    return ({ method, target: path }) => client.request({ method, path, ...options });
  }
  return {
    send(request) {
      const { origin } = request;
      return send((routes.get(origin) ?? routes.set(origin, findRoute(origin)))(request), request);
    },
    useCertificate(origin, secureContext) {
      secureContexts.set(origin, secureContext);
      routes.delete(origin);
    },
    close() {
      for (const agent of agents.values()) agent.destroy();
    },
  };
}
