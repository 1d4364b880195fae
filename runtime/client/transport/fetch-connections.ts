// Connections through `fetch`, for a host that has no sockets, such as a Cloudflare Worker.
import {
  type Connections,
  isStreamed,
  type StreamedBody,
  type WireHandler,
  type WireRequest,
} from '../../core/connections.js';

function streamOf(body: StreamedBody): ReadableStream<Uint8Array> {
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

function requestOf({ origin, path, method, headers: pairs, body }: WireRequest): Request {
  const headers = new Headers();
  for (let index = 0; index < pairs.length; index += 2)
    headers.set(pairs[index] ?? '', pairs[index + 1] ?? '');
  // Left alone, `fetch` asks for the codings that it can undo.
  headers.delete('accept-encoding');
  if (isStreamed(body) && body.length !== undefined)
    headers.set('content-length', `${body.length}`);
  return new Request(origin + path, {
    method,
    headers,
    body: isStreamed(body) ? streamOf(body) : body,
    // The transport decides which redirects are followed, and what they may carry.
    redirect: 'manual',
    duplex: 'half',
  } as RequestInit);
}

async function send(wire: WireRequest, handler: WireHandler): Promise<void> {
  const request = requestOf(wire);
  const aborter = new AbortController();
  let paused: Promise<void> | undefined;
  let wake = (): void => {};
  const resume = (): void => {
    paused = undefined;
    wake();
  };
  handler.onRequestStart({
    abort(reason) {
      aborter.abort(reason);
      resume();
    },
    pause() {
      paused ??= new Promise((resolve) => {
        wake = resolve;
      });
    },
    resume,
  });
  const { status, statusText, headers, body } = await fetch(request, { signal: aborter.signal });
  const cookies = headers.getSetCookie();
  const named = { ...Object.fromEntries(headers), ...(cookies[0] && { 'set-cookie': cookies }) };
  handler.onResponseStart(undefined, status, named, statusText);
  for await (const chunk of body ?? []) {
    handler.onResponseData(undefined, chunk);
    await paused;
  }
  handler.onResponseEnd();
}

export function fetchConnections(): Connections {
  return {
    dispatch: (request, handler) =>
      send(request, handler).catch((error: Error) =>
        // "fetch failed" says nothing, and its cause says what did.
        handler.onResponseError(undefined, error.cause instanceof Error ? error.cause : error),
      ),
    destroy: async () => {},
  };
}
