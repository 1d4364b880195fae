// The server as a function from a standard Request to a Response.

import { cutOff, type HttpRequest, splitTarget } from './http.js';
import type { HttpServer } from './server.js';

async function readStream(request: Request, onChunk: (chunk: Uint8Array) => void): Promise<void> {
  if (request.bodyUsed)
    throw new Error(
      'The body was read before it reached the handler. Mount it before any body parser.',
    );
  const reader = request.body?.getReader();
  const next = async (): Promise<Uint8Array | undefined> =>
    (await reader?.read().catch(() => Promise.reject(cutOff())))?.value;
  for (let chunk = await next(); chunk; chunk = await next()) onChunk(chunk);
}

export async function answerFetch(server: HttpServer, request: Request): Promise<Response> {
  const url = new URL(request.url);
  let close = (_wasDropped: boolean): void => {};
  const closed = new Promise<boolean>((resolve) => {
    close = resolve;
  });
  if (request.signal.aborted) close(true);
  request.signal.addEventListener('abort', () => close(true));
  const view: HttpRequest = {
    method: request.method,
    ...splitTarget(url.pathname + url.search),
    header: (name) => request.headers.get(name) ?? (name === 'host' ? url.host : undefined),
    readBody: (onChunk) => readStream(request, onChunk),
    onClose: (listener) => void closed.then(listener),
    toRequest: () => request,
  };

  const { status = 500, headers, body } = (await server.handle(view)) ?? {};
  if (typeof body !== 'object') {
    close(false);
    return new Response(body, { status, headers });
  }
  const { readable, writable } = new TransformStream();
  body.pipeTo(writable).then(
    () => close(false),
    () => close(true),
  );
  return new Response(readable, { status, headers });
}
