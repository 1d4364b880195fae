// The SDK's own HTTP handler, which answers whatever is not a plain tool call.
import { createMcpHandler } from '@modelcontextprotocol/server';
import { abortOnDrop, type Exchange, type HttpResponse } from '../http/http.js';
import type { McpApp } from './mcp-app.js';
import { authInfoOf, createSdkServer } from './sdk-server.js';

/** The SDK writes `"id": null` where it cannot tell a request's id, which MCP does not allow. */
async function withoutNullId(response: Response): Promise<string> {
  const { id, ...rest } = (await response.json()) as { id?: unknown };
  return JSON.stringify({ ...rest, id: id ?? undefined });
}

export function createSdkHandler(app: McpApp): (exchange: Exchange) => Promise<HttpResponse> {
  const handler = createMcpHandler(() => createSdkServer(app));
  return async (exchange) => {
    const { url, headers } = exchange.request.toRequest();
    const { signal } = abortOnDrop(exchange.request);
    const response = await handler.fetch(new Request(url, { method: 'POST', headers, signal }), {
      authInfo: authInfoOf(exchange),
      parsedBody: exchange.body,
    });
    const isJsonError = !response.ok && response.headers.get('content-type')?.includes('json');
    const { 'content-length': _, ...kept } = Object.fromEntries(response.headers);
    const body = isJsonError ? await withoutNullId(response) : (response.body ?? undefined);
    return { status: response.status, headers: kept, body };
  };
}
