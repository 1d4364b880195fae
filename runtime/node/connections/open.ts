// Node's connections, through node:http.
import type { Agent, IncomingMessage } from 'node:http';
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

// An `import` of node:http would load Node's WebSocket too.
const loadClient = (origin: string): typeof import('node:http') =>
  process.getBuiltinModule(
    origin.startsWith('https:') ? 'node:https' : 'node:http',
  ) as typeof import('node:http');

/** What arrived before a lost connection is still given. */
async function* readChunks(incoming: IncomingMessage): AsyncGenerator<Uint8Array> {
  try {
    yield* incoming;
  } catch (error) {
    if (incoming.readableLength > 0) yield incoming.read();
    throw error;
  }
}

function send(
  { method, origin, target: path, headers, body }: WireRequest,
  options: { agent: Agent },
): PendingRequest {
  const outgoing = loadClient(origin).request(origin, {
    ...options,
    method,
    path,
    maxHeaderSize: MAX_HEADER_BYTES,
  });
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
  const abort = () => reply?.readableEnded || outgoing.destroy();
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
  return {
    send(request) {
      const { origin } = request;
      const secureContext = secureContexts.get(origin);
      const proxy = findProxy?.(origin);
      // A connection that was opened before the certificate was given must not be used after it.
      const key = `${Boolean(proxy)} ${secureContext ? origin : origin.split(':', 1)}`;
      const agent =
        agents.get(key) ?? proxy?.createAgent() ?? new (loadClient(origin).Agent)(limits);
      agents.set(key, agent);
      return send(request, { agent, ...proxy?.tls, ...(secureContext && { secureContext }) });
    },
    useCertificate: (origin, secureContext) => secureContexts.set(origin, secureContext),
    close() {
      for (const agent of agents.values()) agent.destroy();
    },
  };
}
