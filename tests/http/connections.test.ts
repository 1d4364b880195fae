// Each implementation of Connections keeps the same contract.
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readConfig } from '../../runtime/core/config/config.js';
import { openConnections } from '../../runtime/node/connections/open.js';
import { nodeHost } from '../../runtime/node/host.js';
import { fetchConnections } from '../../runtime/worker/connections.js';
import { mockApi } from '../support/api.js';
import { until } from '../support/waiting.js';
import { ITEMS, inTurn, rig } from './rig.js';

describe.each([
  ['node:http', () => openConnections(readConfig({}))],
  ['fetch', async () => fetchConnections],
])('%s', (_, open) => {
  const rigOn = (route, options) => {
    const spy = vi.spyOn(nodeHost, 'openConnections').mockImplementation(open);
    onTestFinished(() => spy.mockRestore());
    return rig(route, options);
  };

  test('sends a body with its credential, and reads a compressed reply', async () => {
    const { call, requests } = await rigOn('POST /x', {
      env: { TOKEN: 'token-for-tests' },
      parameters: [{ in: 'body', name: 'a' }],
      respond: () => ({
        status: 201,
        headers: { 'content-encoding': 'gzip', etag: 'v1' },
        body: gzipSync('["é"]'),
      }),
    });
    expect(await call({ a: 'é' })).toMatchObject({
      data: ['é'],
      meta: { status: 201, headers: { etag: 'v1' } },
    });
    expect([`${requests[0].body}`, requests[0].headers.authorization]).toEqual([
      '{"a":"é"}',
      'Bearer token-for-tests',
    ]);
  });

  test('leaves redirects to the transport', async () => {
    const respond = inTurn({ status: 302, headers: { location: '/y' } }, {});
    const { failure, requests } = await rigOn('POST /x', { respond });
    expect([(await failure()).message, requests.length]).toEqual([
      expect.stringContaining('not followed'),
      1,
    ]);
  });

  test('never takes a cut reply for a whole one', async () => {
    const cut = (response) => response.writeHead(200).write('1\n', () => response.socket.end());
    const { failure } = await rigOn('POST /x', { respond: inTurn(cut) });
    expect((await failure()).code).toBe('api_unreachable');
  });

  test('sends a streamed body', async () => {
    const { origin, requests } = await mockApi();
    const connections = await open();
    onTestFinished(() => connections.close?.());
    const pieces = ['a', 'b', 'c'].map((letter) => Buffer.alloc(100_000, letter));
    const body = {
      length: 300_000,
      async *open() {
        yield* pieces;
      },
    };
    await connections.send({ origin, method: 'PUT', target: '/x', headers: new Map(), body })
      .response;
    const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');
    expect([digest(requests[0].body), requests[0].headers['content-length']]).toEqual([
      digest(Buffer.concat(pieces)),
      '300000',
    ]);
  });

  test('reads a stream no faster than its reader, and closes it when the reader leaves', async () => {
    const line = `"${'x'.repeat(100_000)}"\n`;
    let [written, isClosed] = [0, false];
    const flood = (response) => {
      response.writeHead(200, { 'content-type': 'application/jsonl' });
      const write = () => response.write(line, (error) => error || (++written < 2000 && write()));
      response.on('close', () => {
        isClosed = true;
      });
      write();
    };
    const { call } = await rigOn('GET /x', { respond: inTurn(flood) });
    const items = (await call({}, ITEMS)).items[Symbol.asyncIterator]();
    await items.next();
    let before = -1;
    await until(() => {
      const hasStalled = written === before;
      before = written;
      expect(hasStalled).toBe(true);
    });
    expect(written).toBeLessThan(1000);
    for (let count = 0; count < before + 20; count++) await items.next();
    await items.return();
    await until(() => expect(isClosed).toBe(true));
  });
});
