// Stateless Streamable HTTP. A well-formed tool request goes to a long-lived Server; the SDK's own handler answers the rest.
import type { IncomingHttpHeaders } from 'node:http';
import {
  createMcpHandler,
  isJSONRPCRequest,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import { isRecord } from '../../core/json.js';
import { once } from '../../core/once.js';
import { type Exchange, type McpRoutes, onDropped, sendJson } from '../reply.js';
import { authInfoOf, type ToolServers } from './servers.js';
import { SharedTransport } from './shared-transport.js';

const MODERN_REVISION = '2026-07-28';
const CANCELLED = {
  code: -32800,
  message:
    'The call was cancelled. If it changes data, its outcome is unknown: check before repeating it.',
};

/** The era of a tool request whose headers are plainly in order. Any doubt is for the SDK's handler to judge. */
function eraOf(headers: IncomingHttpHeaders, body: unknown): 'modern' | 'legacy' | undefined {
  if (!isJSONRPCRequest(body) || (body.method !== 'tools/call' && body.method !== 'tools/list'))
    return undefined;
  const {
    'mcp-protocol-version': version,
    'mcp-method': method,
    'mcp-name': name,
    accept = '',
  } = headers as Record<string, string | undefined>;
  const claimed = body.params?._meta?.[PROTOCOL_VERSION_META_KEY];
  if (claimed === undefined) {
    const isSpoken = version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
    return isSpoken && accept.includes('application/json') && accept.includes('text/event-stream')
      ? 'legacy'
      : undefined;
  }
  const isNamed =
    body.method === 'tools/list' || (name === body.params?.name && !name?.startsWith('=?'));
  return claimed === MODERN_REVISION && version === claimed && method === body.method && isNamed
    ? 'modern'
    : undefined;
}

interface OpenCall {
  token: string;
  id: unknown;
  cancel(): void;
}

export async function streamableRoutes(servers: ToolServers): Promise<McpRoutes> {
  const transports = { legacy: new SharedTransport(), modern: new SharedTransport() };
  await servers.create().connect(transports.legacy);
  await servers.create(MODERN_REVISION).connect(transports.modern);
  const loadStandard = once(async () =>
    (await import('@modelcontextprotocol/node')).toNodeHandler(
      createMcpHandler(() => servers.create()),
    ),
  );
  const openLegacyCalls = new Set<OpenCall>();

  const answerShared = (
    era: 'modern' | 'legacy',
    { response, authenticated, body }: Exchange,
  ): void => {
    const message = body as JSONRPCRequest;
    let status = 400;
    const reply = (answer: unknown): void => {
      openLegacyCalls.delete(call);
      sendJson(response, status, JSON.stringify(answer));
    };
    const call: OpenCall = {
      token: authenticated.token,
      id: message.id,
      cancel() {
        withdraw();
        reply({ jsonrpc: '2.0', id: message.id, error: CANCELLED });
      },
    };
    if (era === 'legacy') openLegacyCalls.add(call);
    const withdraw = transports[era].request(
      message,
      { authInfo: authInfoOf(authenticated) },
      reply,
    );
    // As in the SDK's handler, only a request that is turned down on the spot, for its envelope, is an HTTP error.
    status = 200;
    onDropped(response, call.cancel);
  };

  /** An old client cancels in a request of its own. Clients that share a token may use the same id, and then nothing is cancelled. */
  const cancelLegacy = ({ authenticated, body }: Exchange): void => {
    if (!isRecord(body) || body.method !== 'notifications/cancelled' || !isRecord(body.params))
      return;
    const { requestId } = body.params;
    const [call, another] = [...openLegacyCalls].filter(
      ({ token, id }) => id === requestId && token === authenticated.token,
    );
    if (!another) call?.cancel();
  };

  const POST = async (exchange: Exchange): Promise<void> => {
    const { request, response, authenticated, body } = exchange;
    const era = eraOf(request.headers, body);
    if (era) return answerShared(era, exchange);
    cancelLegacy(exchange);
    await (await loadStandard())(
      Object.assign(request, { auth: authInfoOf(authenticated) }),
      response,
      body,
    );
  };

  return { routes: { '/mcp': { POST } } };
}
