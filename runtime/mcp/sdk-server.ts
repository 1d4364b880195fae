// The SDK's Server over the app. It does the handshakes, checks messages and speaks each revision.

import {
  type AuthInfo,
  type ClientCapabilities,
  type ListToolsResult,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { AuthenticatedCaller, Caller } from '../core/call.js';
import { RESOURCES } from './hooks.js';
import { INVALID_PARAMS, JsonRpcError } from './json-rpc.js';
import type { McpApp } from './mcp-app.js';
import { CAPABILITIES_KEY, progressReporter, type ToolRequest } from './tool-request.js';

/** Each caller sees its own list, which changes only when the server is replaced. */
const LIST_CACHE = { ttlMs: 60_000, cacheScope: 'private' } as const;

/** Carries a web caller through the SDK, to the handler of its request. */
export function authInfoOf({ caller, token }: AuthenticatedCaller): AuthInfo {
  return { token, clientId: caller.name, scopes: [], extra: { caller } };
}

/**
 * How to ask the older client that `server` is connected to. It declared its means at the start.
 */
export function olderClientOf(
  server: Server,
): Pick<ToolRequest, 'elicit' | 'clientCapabilities' | 'revision'> {
  return {
    clientCapabilities: server.getClientCapabilities(),
    revision: server.getNegotiatedProtocolVersion(),
    elicit: (params, options) => server.request({ method: 'elicitation/create', params }, options),
  };
}

export function createSdkServer(app: McpApp): Server {
  const [readResource] = app.context.provided(RESOURCES);
  const server = new Server(app.identity, {
    capabilities: { tools: {}, ...(readResource && { resources: {} }) },
    instructions: app.toolset.instructions,
    cacheHints: { 'tools/list': LIST_CACHE },
  });
  const senderOf = ({ http }: ServerContext): AuthenticatedCaller =>
    http?.authInfo
      ? { caller: http.authInfo.extra?.caller as Caller, token: http.authInfo.token }
      : app.localSender;

  server.setRequestHandler('tools/list', async ({ params }, context) => {
    if (params?.cursor)
      throw new JsonRpcError(INVALID_PARAMS, 'The tool list has one page, so no cursor is valid.');
    const release = app.context.hold();
    const tools = await app.toolset.list(senderOf(context).caller).finally(release);
    return { tools } as ListToolsResult;
  });

  server.setRequestHandler('tools/call', ({ params }, context) => {
    const { envelope, signal, inputResponses, _meta, notify, requestState } = context.mcpReq;
    const declared = (envelope as Record<string, ClientCapabilities> | undefined)?.[
      CAPABILITIES_KEY
    ];
    return app.callTool({
      ...senderOf(context),
      ...(declared ? { clientCapabilities: declared } : olderClientOf(server)),
      name: params.name,
      input: params.arguments ?? {},
      signal,
      inputResponses,
      requestState: requestState<string>(),
      onProgress: progressReporter(_meta?.progressToken, (sent) => notify(sent).catch(() => {})),
    });
  });
  if (!readResource) return server;

  // A saved download is named only by the link in its result.
  server.setRequestHandler('resources/list', () => ({ resources: [] }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/read', async ({ params }, context) => {
    const release = app.context.hold();
    try {
      return { contents: [await readResource(params.uri, senderOf(context).caller)] };
    } catch (error) {
      const reason = app.context.secrets.mask((error as Error).message);
      throw new JsonRpcError(INVALID_PARAMS, `The resource cannot be read: ${reason}.`);
    } finally {
      release();
    }
  });
  return server;
}
