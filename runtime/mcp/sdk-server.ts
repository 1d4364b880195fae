// The SDK answers every request but a tool call: the handshakes and lists of each revision.
import {
  InMemoryTransport,
  isJSONRPCRequest,
  type ListToolsResult,
  Server,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Caller } from '../core/call.js';
import { RESOURCES } from './hooks.js';
import { INVALID_PARAMS, INVALID_REQUEST, JsonRpcError, type Message } from './json-rpc.js';
import type { McpApp } from './mcp-app.js';

/** Each caller sees its own list, which changes only when the server is replaced. */
const LIST_CACHE = { ttlMs: 60_000, cacheScope: 'private' } as const;

async function createServer(
  { context, toolset, identity }: McpApp,
  caller: Caller,
): Promise<Server> {
  const [readResource] = context.provided(RESOURCES);
  const server = new Server(identity, {
    capabilities: { tools: {}, ...(readResource && { resources: {} }) },
    instructions: await toolset.writeInstructions(caller),
    cacheHints: { 'tools/list': LIST_CACHE },
  });
  server.setRequestHandler('tools/list', async ({ params }) => {
    if (params?.cursor)
      throw new JsonRpcError(INVALID_PARAMS, 'The tool list has one page, so no cursor is valid.');
    return { tools: await toolset.list(caller) } as ListToolsResult;
  });
  if (!readResource) return server;

  // A saved download is named only by the link in its result.
  server.setRequestHandler('resources/list', () => ({ resources: [] }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/read', async ({ params }) => {
    try {
      return { contents: [await readResource(params.uri, caller)] };
    } catch (error) {
      const reason = context.secrets.mask((error as Error).message);
      throw new JsonRpcError(INVALID_PARAMS, `The resource cannot be read: ${reason}.`);
    }
  });
  return server;
}

/** Gives the response. None of these requests depends on an earlier one, so each gets a server. */
export async function askSdk(app: McpApp, caller: Caller, request: Message): Promise<Message> {
  // The SDK drops a malformed request in silence, which would leave its sender waiting.
  if (!isJSONRPCRequest(request))
    throw new JsonRpcError(INVALID_REQUEST, 'The request has a member that MCP does not allow.');
  const [client, transport] = InMemoryTransport.createLinkedPair();
  // This entry finds the revision from the message, on whatever transport it is given.
  const served = serveStdio(() => createServer(app, caller), { transport });
  return new Promise<Message>((resolve) => {
    client.onmessage = resolve as (message: object) => void;
    void client.send(request);
  }).finally(() => served.close());
}
