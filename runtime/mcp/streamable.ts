// Streamable HTTP, with no state between requests.
import { isRecord } from '../core/json.js';
import { once } from '../core/once.js';
import {
  abortOnDrop,
  type Exchange,
  type HttpRequest,
  type HttpResponse,
  type McpRoutes,
} from '../http/http.js';
import { respondWith } from './event-stream.js';
import type { McpApp } from './mcp-app.js';
import { OpenCalls } from './open-calls.js';
import { answerPlainCall, type PlainCall, plainCallOf } from './plain-call.js';
import { MODERN_REVISION } from './tool-request.js';

const OLDER_REVISIONS = [undefined, '2025-11-25', '2025-06-18', '2025-03-26'];

/** Whether the headers agree with the call. Any doubt is for the SDK's handler to judge. */
function hasPlainHeaders(request: HttpRequest, { era, name }: PlainCall): boolean {
  const version = request.header('mcp-protocol-version');
  if (era === 'modern')
    return (
      version === MODERN_REVISION &&
      request.header('mcp-method') === 'tools/call' &&
      request.header('mcp-name') === name &&
      !name.startsWith('=?')
    );
  const accept = request.header('accept') ?? '';
  return (
    OLDER_REVISIONS.includes(version) &&
    accept.includes('application/json') &&
    accept.includes('text/event-stream')
  );
}

export function streamableRoutes(app: McpApp): McpRoutes {
  const openCalls = new OpenCalls(app);
  const sdkHandler = once(async () => (await import('./sdk-handler.js')).createSdkHandler(app));

  const answerPlain = (exchange: Exchange, call: PlainCall): Promise<HttpResponse> => {
    const { request, caller, token } = exchange;
    const controller = abortOnDrop(request);
    if (call.era === 'legacy') openCalls.add(exchange, call, controller);
    const { signal } = controller;
    // The header came with 2025-06-18, so a client that sends none is older.
    const revision = request.header('mcp-protocol-version') ?? '2025-03-26';
    return respondWith((notify) =>
      answerPlainCall(app, call, { caller, token, signal, revision, notify }),
    );
  };

  const POST = async (exchange: Exchange): Promise<HttpResponse> => {
    const { request, body } = exchange;
    const call = plainCallOf(body);
    if (call && hasPlainHeaders(request, call)) return answerPlain(exchange, call);

    const { method, params } = isRecord(body) ? body : { method: undefined, params: undefined };
    if (method === 'notifications/cancelled' && isRecord(params))
      await openCalls.cancel(exchange, params.requestId);
    const response = await (await sdkHandler())(exchange);
    return method === 'initialize' ? OpenCalls.withSession(response) : response;
  };

  return { path: '/mcp', routes: { '/mcp': { POST } } };
}
