// The HTTP server: its time limits, and a stop that loses no call.

import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import { type AddressInfo, Server as NetServer } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CapsmithError } from '../core/error.js';
import { ACTION_PATH } from '../http/actions.js';
import { createServer as createAppServer } from '../http/server.js';
import type { McpApp } from '../mcp/mcp-app.js';
import { NodeRequest } from './http-request.js';
import type { Listener } from './stdio.js';

// An `import` of node:http would load Node's WebSocket too.
const { createServer } = process.getBuiltinModule('node:http');

const HEADERS_MS = 10_000;
/**
 * Longer than a balancer keeps an idle connection, so that it never sends on one that we are
 * closing.
 */
const KEEP_ALIVE_MS = 620_000;
const MAX_CONNECTIONS = 10_000;
/**
 * How long an idle connection stays open after SIGTERM, in case a request is already on its way.
 */
const LINGER_MS = 1000;

function explain(error: NodeJS.ErrnoException, host: string, port: number): CapsmithError {
  const causes: Record<string, string> = {
    EADDRINUSE: `Port ${port} on ${host} is already in use. Stop the program that holds it, or set PORT to another.`,
    EACCES: `This user may not listen on port ${port}. Set PORT to one above 1023.`,
  };
  const otherwise = `The server cannot listen on ${host} (${error.code}). Set HOST to an address of this machine, or to 0.0.0.0 for all.`;
  return new CapsmithError('misconfigured', causes[error.code ?? ''] ?? otherwise);
}

/**
 * Closing the port resets connections that the system has queued for us, so those are taken first.
 */
async function acceptQueued(server: Server): Promise<void> {
  const deadline = performance.now() + LINGER_MS;
  let quietTurns = 0;
  server.on('connection', () => {
    quietTurns = 0;
  });
  while (quietTurns++ < 2 && performance.now() < deadline) await nextTurn();
}

export async function prepareWeb(app: McpApp): Promise<Listener> {
  const { context } = app;
  const { TRANSPORT, HOST: host, PORT: port } = context.config;
  const transport = TRANSPORT === 'http' ? 'streamable-http' : TRANSPORT;
  const { mcp, handle } = await createAppServer(app, { transport, basePath: '', listensOn: host });

  const requestTimeout = context.config.MAX_RECEIVE_MS;
  const headersTimeout = Math.min(HEADERS_MS, requestTimeout);

  const unanswered = new Set<ServerResponse>();
  let stopping = false;
  const closeAfter = (response: ServerResponse): unknown =>
    response.headersSent || response.setHeader('connection', 'close');
  const server = createServer(
    { requestTimeout, headersTimeout, connectionsCheckingInterval: 1000 },
    async (incoming, response) => {
      if (stopping) closeAfter(response);
      const request = new NodeRequest(incoming, response);
      unanswered.add(response);
      request.onClose(() => unanswered.delete(response));
      const answer = await handle(request);
      if (answer) await request.send(answer);
    },
  );
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  server.maxConnections = MAX_CONNECTIONS;

  return {
    async start() {
      await once(server.listen(port, host), 'listening').catch((error) => {
        throw explain(error, host, port);
      });
      server.on('error', (error) =>
        context.log(`A connection could not be accepted: ${error.message}`),
      );
      const origin = `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
      const { name, version } = context.app;
      context.log(
        `${name} ${version} serves MCP at ${origin}${mcp.path} and actions at ${ACTION_PATH}, with ${context.config.MCP_ACCESS} access.`,
      );
    },
    async stop() {
      await acceptQueued(server);
      // The HTTP server's own close() would also drop idle connections at once.
      const closed = new Promise((resolve) => NetServer.prototype.close.call(server, resolve));
      stopping = true;
      unanswered.forEach(closeAfter);
      const sweep = setInterval(() => {
        if (unanswered.size === 0) server.closeAllConnections();
      }, LINGER_MS);
      await mcp.close?.();
      await closed;
      clearInterval(sweep);
    },
  };
}
