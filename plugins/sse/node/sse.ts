// The HTTP+SSE transport of 2024-11-05: a stream from GET /sse, and requests to POST /messages.

import type { ServerResponse } from 'node:http';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { CapsmithError } from '../../../runtime/core/index.js';
import type { Exchange, HttpResponse, McpRoutes } from '../../../runtime/http/index.js';
import { readPublicUrl } from '../../../runtime/http/index.js';
import type { McpApp } from '../../../runtime/mcp/index.js';
import { Connection, isMessage, type Message } from '../../../runtime/mcp/index.js';
import type { NodeRequest } from '../../../runtime/node/index.js';
import { SSEServerTransport } from './library.js';

/** Balancers close a stream that stays silent for a minute. */
const HEARTBEAT_MS = 15_000;
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;

interface Session {
  owner: string;
  stream: ServerResponse;
  transport: SSEServerTransport;
  connection: Connection;
}

/** The transport rejects once its client has gone, and then nobody is left to tell. */
function send(transport: SSEServerTransport, message: Message): void {
  transport.send(message as JSONRPCMessage).catch(() => {});
}

export function sseRoutes(app: McpApp, max: number): McpRoutes {
  const { context } = app;
  const publicUrl = readPublicUrl(context.config, '/sse');
  const messagesPath = publicUrl ? new URL('messages', publicUrl).pathname : '/messages';
  const sessions = new Map<string, Session>();
  let closed = false;

  const open = async ({ request, caller, sharedHeaders = {} }: Exchange): Promise<undefined> => {
    // The SDK's transport writes to Node's own response.
    const stream = (request as NodeRequest).response;
    if (stream.destroyed) return;
    if (closed) throw new CapsmithError('overloaded', 'The server is stopping. Connect again.');
    if (sessions.size >= max)
      throw new CapsmithError(
        'overloaded',
        `${max} SSE sessions are already open. Close one, or have the operator raise MAX_SSE_SESSIONS.`,
      );
    for (const [name, value] of Object.entries(sharedHeaders)) stream.setHeader(name, value);
    const transport = new SSEServerTransport(messagesPath, stream);
    const connection = new Connection(app, {
      transport: 'sse',
      send: (message) => send(transport, message),
      scope: transport.sessionId,
    });
    sessions.set(transport.sessionId, { owner: caller.name, stream, transport, connection });
    const heartbeat = setInterval(
      () => stream.writableEnded || stream.write(':\n\n'),
      HEARTBEAT_MS,
    );
    // Otherwise nginx holds events back until its buffer is full.
    stream.setHeader('x-accel-buffering', 'no').on('close', () => {
      clearInterval(heartbeat);
      connection.close();
      sessions.delete(transport.sessionId);
    });
    await transport.start();
  };

  const receive = async (exchange: Exchange): Promise<HttpResponse> => {
    const { request, caller, body } = exchange;
    const session = sessions.get(new URLSearchParams(request.query).get('sessionId') ?? '');
    if (session?.owner !== caller.name) {
      // Another caller's session looks like none at all, but the attempt is worth a line.
      if (session)
        context.refuse(
          { caller, surface: 'mcp' },
          new CapsmithError('forbidden', 'The session is not its own.'),
        );
      throw new CapsmithError(
        'not_found',
        'This caller has no such session. Open one with GET /sse.',
      );
    }
    if (session.stream.writableLength > MAX_UNREAD_BYTES)
      throw new CapsmithError(
        'overloaded',
        "This session's earlier answers are still unread. Read its stream, then try again.",
      );
    if (![body].flat().every(isMessage))
      throw new CapsmithError('invalid_arguments', 'The body is not a JSON-RPC 2.0 message.');
    // The answers to a batch go out as events of their own.
    void session.connection.receive(body, exchange).then((response = []) => {
      for (const each of [response].flat()) send(session.transport, each);
    });
    return { status: 202 };
  };

  return {
    path: '/sse',
    routes: { '/sse': { GET: open }, '/messages': { POST: receive } },
    async close() {
      await app.idle();
      closed = true;
      for (const { transport } of sessions.values()) await transport.close();
    },
  };
}
