import { expect, test } from 'vitest';
import { actionRoutes } from '../../runtime/http/actions.js';
import { rig } from '../http/rig.js';
import { api, auditOf, bearer, heldRequest, SAMPLE } from '../mcp/sample.js';
import { BEARER, startServer } from '../support/mcp.js';
import { until } from '../support/waiting.js';

const server = await startServer(SAMPLE, {
  BASE_URL: api.origin,
  MCP_BEARER_TOKEN: `${BEARER},the-readers-token access=read`,
});

test.each([
  ['{"action":"desk.echo.get","text":"héllo"}', '{"text":"héllo"}'],
  ['\ufeff{\r\n  "action": "desk.echo.get"\r\n}\r\n', '{}'],
  ['{"action":"desk.echo.get","count":"9223372036854775807"}', '{"count":9223372036854775807}'],
  ['{"action":"desk.echo.get","count":9223372036854775807}', '{"count":9223372036854775807}'],
  ['{"action":"desk.picture.get"}', '{"base64":"iVBORw==","contentType":"image/png"}'],
])('%s succeeds', async (body, data) => {
  const response = await server.post('/api', body, {
    'content-type': 'application/json; charset=utf-8',
  });
  expect([response.status, await response.text()]).toEqual([200, `{"ok":true,"data":${data}}`]);
});

test.each([
  ['{"action":"desk.nothing.get"}', {}, 404, 'unknown_capability', 'no capability'],
  ['{"action":"desk.terminal.get"}', {}, 404, 'unknown_capability', 'no capability'],
  ['{"action":"desk.echo.get","txt":1}', {}, 400, 'invalid_arguments', '"txt" is not an argument'],
  [
    '{"action":"desk.echo.get","count":9223372036854776000}',
    {},
    400,
    'invalid_arguments',
    'string',
  ],
  [
    '{"action":"desk.echo.get","__proto__":{"text":"a"}}',
    {},
    400,
    'invalid_arguments',
    '"__proto__" is not an argument',
  ],
  ['{"action":"desk.note.list","text":"missing"}', {}, 404, 'api_error', 'no such note'],
  ['{"action":"desk.note.create"}', bearer('the-readers-token'), 403, 'forbidden', 'may only read'],
  ['{"action":"desk.script.execute"}', {}, 403, 'confirmation_required', 'waits for a person'],
  [
    '{"action":"desk.script.execute","confirmed":true}',
    {},
    400,
    'invalid_arguments',
    'not an argument',
  ],
  ['{"text":"a"}', {}, 400, 'invalid_arguments', '"action"'],
  ['[]', {}, 400, 'invalid_arguments', '"action"'],
  ['', {}, 400, 'invalid_arguments', 'not valid JSON'],
  [
    '{}',
    { 'content-type': 'text/plain' },
    415,
    'invalid_arguments',
    'Content-Type: application/json',
  ],
  ['{}', bearer('wrong'), 401, 'unauthenticated', 'bearer token'],
])('%s with %j fails with %i', async (body, headers, status, code, message) => {
  const response = await server.post('/api', body, headers);
  expect([response.status, await response.json()]).toEqual([
    status,
    {
      ok: false,
      error: expect.objectContaining({ code, message: expect.stringContaining(message) }),
    },
  ]);
});

test('a 50 MB file in base64 fits, and no result is cut', async () => {
  expect(
    await (
      await server.post('/api', { action: 'desk.echo.count', text: 'A'.repeat(70_000_000) })
    ).json(),
  ).toEqual({
    ok: true,
    data: 70_000_000,
  });
  const text = 'x'.repeat(200_000);
  expect(
    (await (await server.post('/api', { action: 'desk.echo.get', text })).json()).data,
  ).toEqual({ text });
});

test('a dropped request aborts its call, and the write is audited without its values', async () => {
  const controller = new AbortController();
  const call = server.post(
    '/api',
    { action: 'desk.note.create', text: 'hold this value' },
    {},
    controller.signal,
  );
  const request = await heldRequest('hold this value');
  controller.abort();
  await expect(call).rejects.toThrow();
  await until(() => expect(request.isAborted()).toBe(true));
  const entry = {
    caller: 'token-1',
    surface: 'http',
    capability: 'desk.note.create',
    outcome: 'cancelled',
  };
  await until(() =>
    expect(auditOf(server.stderr()).at(-1)).toEqual({
      time: expect.any(String),
      durationMs: expect.any(Number),
      callId: expect.any(String),
      ...entry,
    }),
  );
});

test.each([undefined, { style: 'link' }])(
  'a page that links on says so, with the rule %j',
  async (paging) => {
    const respond = () => ({ json: [1], headers: { link: '</items?page=2>; rel="next"' } });
    const { runtime } = await rig('GET /items', { capability: { paging }, respond });
    const { body } = await actionRoutes(runtime)['/api'].POST({
      request: { onClose() {} },
      caller: runtime.localCaller,
      body: { action: 'shop.item.get' },
    });
    expect(JSON.parse(body).meta.notes).toEqual([expect.stringContaining('one page')]);
  },
);
