// A loopback API that records each request.
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/**
 * `respond(request, response)` returns `{status, headers, json | body}`, or nothing once it has
 * taken over `response`.
 */
export async function startApi(respond: (request, response) => unknown = () => ({})) {
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const chunks = [];
    incoming.on('data', (chunk) => chunks.push(chunk));
    await new Promise((resolve) => incoming.on('end', resolve));
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: Buffer.concat(chunks),
    };
    requests.push(request);
    const answer = await respond(request, outgoing);
    if (!answer) return;
    const { status = 200, headers, json = { ok: true }, body = JSON.stringify(json) } = answer;
    outgoing.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** The same, closed when the current test ends. */
export async function mockApi(respond = undefined) {
  const api = await startApi(respond);
  onTestFinished(api.close);
  return api;
}
