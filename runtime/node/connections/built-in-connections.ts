// Connections through node:http, which is ready at once.
import type { Agent, ClientRequest, IncomingMessage } from 'node:http';
import {
  type Connections,
  isStreamed,
  type WireHandler,
  type WireRequest,
} from '../../core/connections.js';
import type { Limits } from './open.js';

/** Under the five seconds after which many servers close an idle connection. */
const IDLE_MS = 4000;

// An `import` of node:http would load Node's WebSocket too.
const clientFor = (secure: boolean) =>
  process.getBuiltinModule(secure ? 'node:https' : 'node:http') as typeof import('node:http');

function send(outgoing: ClientRequest, { headers, body }: WireRequest, handler: WireHandler): void {
  const fail = (error: Error): void => handler.onResponseError(undefined, error);
  let incoming: IncomingMessage | undefined;
  const start = (): void => {
    // A reason would be thrown from a socket that has gone back to the pool, where nothing listens.
    handler.onRequestStart({
      abort: () => outgoing.destroy(),
      pause: () => incoming?.pause(),
      resume: () => incoming?.resume(),
    });
    if (outgoing.destroyed) return;
    if (isStreamed(body)) {
      const { pipeline } = process.getBuiltinModule('node:stream');
      pipeline(
        () => body.open(),
        outgoing,
        (error) => error && fail(error),
      );
      return;
    }
    // With a string for a body, Node would write the headers in its encoding.
    outgoing.end(typeof body === 'string' ? Buffer.from(body) : body);
  };
  outgoing.on('error', fail);
  outgoing.on('socket', (socket) =>
    socket.connecting
      ? socket.once('encrypted' in socket ? 'secureConnect' : 'connect', start)
      : start(),
  );
  outgoing.on('response', (reply) => {
    incoming = reply;
    handler.onResponseStart(undefined, reply.statusCode ?? 0, reply.headers, reply.statusMessage);
    reply.on('data', (chunk) => handler.onResponseData(undefined, chunk));
    reply.on('end', () => handler.onResponseEnd()).on('error', fail);
  });
  for (let index = 0; index < headers.length; index += 2)
    outgoing.setHeader(headers[index] ?? '', headers[index + 1] ?? '');
  // Node gives no length by itself to the body of a GET or DELETE.
  if (body === undefined) return;
  const length = isStreamed(body) ? body.length : Buffer.byteLength(body);
  if (length === undefined) outgoing.setHeader('Transfer-Encoding', 'chunked');
  else outgoing.setHeader('Content-Length', length);
}

export function builtInConnections({
  connections,
  maxHeaderSize,
  secureContext,
}: Limits): Connections {
  const agents = new Map<boolean, Agent>();
  const options = { keepAlive: true, maxSockets: connections, timeout: IDLE_MS, secureContext };
  return {
    dispatch(request, handler) {
      const secure = request.origin.startsWith('https:');
      const client = clientFor(secure);
      const agent = agents.get(secure) ?? new client.Agent(options);
      agents.set(secure, agent);
      send(
        client.request(request.origin, {
          agent,
          maxHeaderSize,
          method: request.method,
          path: request.path,
        }),
        request,
        handler,
      );
    },
    async destroy() {
      for (const agent of agents.values()) agent.destroy();
    },
  };
}
