// The loopback API that every contender calls.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const issue = (id: number): object => ({
  id,
  title: `Issue ${id}`,
  state: 'open',
  user: { login: 'octocat', id: 1 },
  body: 'Steps to reproduce. '.repeat(20),
});

export const LARGE_REPLY_ITEMS = 10_500;
const LARGE_REPLY = Buffer.from(
  JSON.stringify(Array.from({ length: LARGE_REPLY_ITEMS }, (_, id) => issue(id))),
);

export const LONG_STREAM_ITEMS = 100_000;
const linesOf = (count: number): string =>
  Array.from({ length: count }, (_, id) => `{"id":${id},"message":"Line ${id}"}\n`).join('');
const STREAMS: Record<string, string> = {
  '/short.jsonl': linesOf(10),
  '/long.jsonl': linesOf(LONG_STREAM_ITEMS),
};

const records = new Map<string, string>();

/** A record has one field, so a write's body is the whole of it. */
function keepRecord(path: string, body: Buffer | undefined): string {
  if (body) records.set(path, body.toString());
  return records.get(path) ?? '{"title":"First"}';
}

function replyTo(path: string, received: number): string | Buffer {
  if (path.includes('validaTokenPoliza')) return '{"response":"OK","vigente":true}';
  if (path === '/token') return '{"access_token":"bench-own-token-0123456789","expires_in":3600}';
  if (path.endsWith('/issues')) return LARGE_REPLY;
  // The name comes back, so that an answer can be told to be the right one.
  return JSON.stringify({
    login: path.split('/').at(-1),
    id: 583231,
    type: 'User',
    site_admin: false,
    received,
  });
}

/** Gives its origin. */
export async function listen(): Promise<string> {
  const server = createServer((request, response) => {
    let received = 0;
    let last: Buffer | undefined;
    request.on('data', (chunk: Buffer) => {
      received += chunk.length;
      last = chunk;
    });
    request.on('end', () => {
      const path = request.url?.split('?')[0] ?? '';
      const body = path.startsWith('/records/')
        ? keepRecord(path, last)
        : (STREAMS[path] ?? replyTo(path, received));
      response
        .writeHead(200, {
          'content-type': path in STREAMS ? 'application/x-ndjson' : 'application/json',
          'content-length': Buffer.byteLength(body),
        })
        .end(body);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** It has a process of its own, as a real API has, so it never waits for the client's turn. */
export async function startMock(): Promise<{ origin: string; close(): void }> {
  const child = fork(new URL('mock-process.mjs', import.meta.url));
  const [origin] = await once(child, 'message');
  return { origin, close: () => child.disconnect() };
}
