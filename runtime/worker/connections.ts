// Connections through `fetch`, for a host that has no sockets, such as a Cloudflare Worker.
import {
  type Connections,
  isStreamed,
  type StreamedBody,
  type WireRequest,
  type WireResponse,
} from '../core/connections.js';

function openStream(body: StreamedBody): ReadableStream<Uint8Array> {
  const chunks = body.open()[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: async () => void (await chunks.return?.()),
  });
}

function createRequest({ origin, target, method, headers: given, body }: WireRequest): Request {
  const headers = new Headers([...given.values()]);
  // Left alone, `fetch` asks for the codings that it can undo.
  headers.delete('accept-encoding');
  if (isStreamed(body)) headers.set('content-length', `${body.length}`);
  return new Request(origin + target, {
    method,
    headers,
    body: isStreamed(body) ? openStream(body) : body,
    // The transport decides which redirects are followed, and what they may carry.
    redirect: 'manual',
    duplex: 'half',
  } as RequestInit);
}

async function* readChunks(body: Response['body']): AsyncGenerator<Uint8Array> {
  if (body) yield* body;
}

function readResponse({ status, statusText, headers, body }: Response): WireResponse {
  const cookies = headers.getSetCookie();
  const named = { ...Object.fromEntries(headers), ...(cookies[0] && { 'set-cookie': cookies }) };
  return { status, statusText, headers: named, chunks: readChunks(body) };
}

export const fetchConnections: Connections = {
  send(request) {
    const aborter = new AbortController();
    const response = fetch(createRequest(request), { signal: aborter.signal }).then(readResponse);
    return { response, isSent: () => true, abort: () => aborter.abort() };
  },
};
