// Streamable HTTP. Nothing is kept between requests, so any replica can answer any of them.
import { isRecord, toBase64, utf8Bytes } from '../../runtime/core/index.js';
import {
  type Exchange,
  type HttpRequest,
  type HttpResponse,
  jsonResponse,
  type McpRoutes,
  Refusal,
} from '../../runtime/http/index.js';
import type { McpApp, Relay } from '../../runtime/mcp/index.js';
import {
  type Channel,
  Connection,
  type Handshake,
  HEADER_MISMATCH,
  INVALID_REQUEST,
  isMessage,
  JsonRpcError,
  METHOD_NOT_FOUND,
  type Message,
  MODERN_REVISION,
  REVISION_KEY,
  readEnvelope,
  unsupportedRevision,
} from '../../runtime/mcp/index.js';
import { EventStream } from './event-stream.js';
import { createRelay } from './relay.js';

const SESSION_HEADER = 'mcp-session-id';
const REVISION_HEADER = 'mcp-protocol-version';
const OLDER_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];
const ACCEPTS_JSON = /application\/(?:json|\*)|\*\/\*/i;
const ACCEPTS_EVENTS = /text\/(?:event-stream|\*)|\*\/\*/i;

/**
 * A session id tells clients with one token apart. It also names the kinds of question that its
 * client can show, since no replica remembers the handshake.
 */
function makeSessionId({ capabilities: { elicitation } = {}, needsStructure }: Handshake): string {
  const id = crypto.randomUUID() + (needsStructure ? '.structure' : '');
  if (!isRecord(elicitation)) return id;
  // A client that names no mode shows forms.
  const form = elicitation.form || !elicitation.url ? '.form' : '';
  return id + form + (elicitation.url ? '.url' : '');
}

function readCapabilities(sessionId: string): Handshake['capabilities'] {
  const modes = ['form', 'url'].filter((mode) => sessionId.includes(`.${mode}`));
  if (modes.length === 0) return {};
  return { elicitation: Object.fromEntries(modes.map((mode) => [mode, {}])) };
}

/** A proxy may route a 2026 request by its headers, so they must say what its body says. */
function checkHeaders(request: HttpRequest, message: Message): void {
  const { id, method, params = {} } = message;
  const expect = (header: string, value: unknown): void => {
    const given = request.header(header.toLowerCase());
    if (typeof value !== 'string' || given === value) return;
    if (header === 'Mcp-Name' && given === `=?base64?${toBase64(utf8Bytes(value))}?=`) return;
    throw new JsonRpcError(HEADER_MISMATCH, `The ${header} header must say what the body says.`);
  };
  const claimed = params._meta?.[REVISION_KEY];
  const revision = request.header(REVISION_HEADER);
  if (id === undefined) return;
  if (claimed === undefined && revision !== MODERN_REVISION) {
    if (revision && !OLDER_REVISIONS.includes(revision) && method !== 'initialize')
      throw unsupportedRevision(revision);
    return;
  }
  expect('MCP-Protocol-Version', claimed);
  readEnvelope(message);
  expect('Mcp-Method', method);
  expect('Mcp-Name', method === 'resources/read' ? params.uri : params.name);
}

function respond(
  request: HttpRequest,
  response: Message | Message[] | undefined,
  sessionId?: string,
): HttpResponse {
  if (!response) return { status: 202 };
  const code = Array.isArray(response) ? undefined : response.error?.code;
  const isUnknown =
    code === METHOD_NOT_FOUND && request.header(REVISION_HEADER) === MODERN_REVISION;
  const status = code === INVALID_REQUEST ? 400 : isUnknown ? 404 : 200;
  const headers = sessionId && !code ? { [SESSION_HEADER]: sessionId } : undefined;
  return jsonResponse(status, JSON.stringify(response), headers);
}

function answer(
  app: McpApp,
  relay: Relay,
  exchange: Exchange,
): HttpResponse | Promise<HttpResponse> {
  const { request, body, caller } = exchange;
  const accept = request.header('accept') ?? '*/*';
  const canStream = ACCEPTS_EVENTS.test(accept);
  if (!ACCEPTS_JSON.test(accept))
    throw new Refusal('invalid_arguments', 'Accept application/json and text/event-stream.', {
      status: 406,
    });
  try {
    for (const message of [body].flat()) if (isMessage(message)) checkHeaders(request, message);
  } catch (error) {
    return jsonResponse(400, JSON.stringify(JsonRpcError.from(error).toResponse(Object(body).id)));
  }

  return new Promise((resolve) => {
    const isHandshake = isRecord(body) && body.method === 'initialize';
    const stream = canStream && !isHandshake ? new EventStream(resolve) : undefined;
    const sessionId = request.header(SESSION_HEADER) ?? '';
    const channel: Channel = {
      transport: 'streamable-http',
      send: (message: Message) => stream?.send(message),
      scope: JSON.stringify([caller.name, sessionId]),
      relay,
      isScopeShared: !sessionId,
    };
    const connection = new Connection(app, channel, {
      // The header came with 2025-06-18, so a client that sends none is older.
      revision: request.header(REVISION_HEADER) ?? '2025-03-26',
      // A question can travel only on the stream of the call that asks it.
      capabilities: stream ? readCapabilities(sessionId) : {},
      needsStructure: sessionId.includes('.structure'),
    });
    void connection.receive(body, exchange).then((response) => {
      if (stream?.isOpen) for (const each of [response ?? []].flat()) stream.send(each);
      else
        resolve(
          respond(request, response, isHandshake ? makeSessionId(connection.handshake) : undefined),
        );
      stream?.end();
    });
    request.onClose((wasDropped) => wasDropped && connection.close());
  });
}

export function streamableRoutes(app: McpApp): McpRoutes {
  const relay = createRelay(app.context);
  return { path: '/mcp', routes: { '/mcp': { POST: (exchange) => answer(app, relay, exchange) } } };
}
