// The HTTP+SSE transport of 2024-11-05: a stream from GET /sse, and requests to POST /messages.
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import type { Transport } from '@modelcontextprotocol/server';
import { CapsmithError } from '../core/error.js';
import type { Runtime } from '../runtime.js';
import { authInfoOf, type ToolServers } from '../server/mcp/servers.js';
import type { Exchange, McpRoutes } from '../server/reply.js';

/** Balancers close a stream that stays silent for a minute. */
const HEARTBEAT_MS = 15_000;
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;

interface Session {
  owner: string;
  stream: Exchange['response'];
  transport: SSEServerTransport;
}

export function sseRoutes(
  runtime: Runtime,
  servers: ToolServers,
  publicUrl: URL | undefined,
): McpRoutes {
  const most = runtime.config.MAX_SSE_SESSIONS;
  const messagesPath = publicUrl ? new URL('messages', publicUrl).pathname : '/messages';
  const sessions = new Map<string, Session>();
  let closed = false;

  const open = async ({ response: stream, authenticated }: Exchange): Promise<void> => {
    if (stream.destroyed) return;
    if (closed) throw new CapsmithError('overloaded', 'The server is stopping. Connect again.');
    if (sessions.size >= most)
      throw new CapsmithError(
        'overloaded',
        `${most} SSE sessions are already open. Close one, or have the operator raise MAX_SSE_SESSIONS.`,
      );
    const transport = new SSEServerTransport(messagesPath, stream);
    sessions.set(transport.sessionId, { owner: authenticated.caller.name, stream, transport });
    const heartbeat = setInterval(
      () => stream.writableEnded || stream.write(':\n\n'),
      HEARTBEAT_MS,
    );
    // Otherwise nginx holds events back until its buffer is full.
    stream.setHeader('x-accel-buffering', 'no').on('close', () => {
      clearInterval(heartbeat);
      sessions.delete(transport.sessionId);
    });
    await servers.create().connect(transport as Transport);
  };

  const receive = async ({ request, response, authenticated, body }: Exchange): Promise<void> => {
    const session = sessions.get(
      new URLSearchParams(request.url?.split('?')[1]).get('sessionId') ?? '',
    );
    if (session?.owner !== authenticated.caller.name) {
      // Another caller's session looks like none at all, but the attempt is worth a line.
      if (session)
        runtime.router.refuse(
          { caller: authenticated.caller, surface: 'mcp' },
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
    await session.transport
      .handleMessage(body, { authInfo: authInfoOf(authenticated) })
      .catch(() => {
        throw new CapsmithError(
          'invalid_arguments',
          'The body is not a JSON-RPC 2.0 message. Send one in each request.',
        );
      });
    response.writeHead(202).end();
  };

  return {
    routes: { '/sse': { GET: open }, '/messages': { POST: receive } },
    async close() {
      await servers.idle();
      closed = true;
      for (const { transport } of sessions.values()) await transport.close();
    },
  };
}
