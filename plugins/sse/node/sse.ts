// The HTTP+SSE transport of 2024-11-05: a stream from GET /sse, and requests to POST /messages.

import type { ServerResponse } from 'node:http';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import type { Transport } from '@modelcontextprotocol/server';
import { CapsmithError } from '../../../runtime/core/error.js';
import { publicUrlOf } from '../../../runtime/http/address.js';
import type { Exchange, HttpResponse, McpRoutes } from '../../../runtime/http/http.js';
import type { McpApp } from '../../../runtime/mcp/mcp-app.js';
import { authInfoOf, createSdkServer } from '../../../runtime/mcp/sdk-server.js';
import type { NodeRequest } from '../../../runtime/node/http-request.js';

/** Balancers close a stream that stays silent for a minute. */
const HEARTBEAT_MS = 15_000;
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;

interface Session {
  owner: string;
  stream: ServerResponse;
  transport: SSEServerTransport;
}

export function sseRoutes(app: McpApp): McpRoutes {
  const { context: runtime } = app;
  const publicUrl = publicUrlOf(runtime.config, '/sse');
  const max = runtime.config.MAX_SSE_SESSIONS;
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
    sessions.set(transport.sessionId, { owner: caller.name, stream, transport });
    const heartbeat = setInterval(
      () => stream.writableEnded || stream.write(':\n\n'),
      HEARTBEAT_MS,
    );
    // Otherwise nginx holds events back until its buffer is full.
    stream.setHeader('x-accel-buffering', 'no').on('close', () => {
      clearInterval(heartbeat);
      sessions.delete(transport.sessionId);
    });
    await createSdkServer(app).connect(transport as Transport);
  };

  const receive = async (exchange: Exchange): Promise<HttpResponse> => {
    const { request, caller, body } = exchange;
    const session = sessions.get(new URLSearchParams(request.query).get('sessionId') ?? '');
    if (session?.owner !== caller.name) {
      // Another caller's session looks like none at all, but the attempt is worth a line.
      if (session)
        runtime.refuse(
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
    const authInfo = authInfoOf(exchange);
    // The revision 2025-03-26 allows a batch, whose answers go out as events of their own.
    for (const message of Array.isArray(body) && body.length > 0 ? body : [body])
      await session.transport.handleMessage(message, { authInfo }).catch(() => {
        throw new CapsmithError('invalid_arguments', 'The body is not a JSON-RPC 2.0 message.');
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
