// An agent is not shown the credentials in a reply, though no document describes them.
import { expect, test } from 'vitest';
import { STAGES } from '../../runtime/core/plugin.js';
import { getData } from '../../runtime/core/result.js';
import { rig } from '../http/rig.js';
import { PLUGINS } from '../support/plugins.js';

const W = '[withheld]';
const RANDOM = 'Zq81mK0aPw7Lx3Tn9RvB2cYd';
const PEM = `-----BEGIN RSA PRIVATE KEY-----\n${RANDOM}\n-----END RSA PRIVATE KEY-----\n`;
const JWT = `eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.${RANDOM}`;
const asAgent = { surface: 'mcp' };

async function read(json, { route = 'GET /things', capability = {}, how = asAgent } = {}) {
  return (await rig(route, { capability, respond: () => ({ json }) })).call({}, how);
}

// Each `%` is a value that must be withheld, and the rest must stay.
test.each([
  ['abc', { auth: { client_token: '%', accessor_type: 'service' } }],
  ['hook-word', { manual_webhook_secret_github: '%', password_complexity: 'high' }],
  ['a=1; b=2', { cookies: '%', cookie_domain: 'shop.example' }],
  ['abc', { cookies: [{ name: 'sid', value: '%' }], jar: { cookies: { sid: '%' } } }],
  [
    'abc',
    {
      env: [
        { name: 'DB_PASSWORD', value: '%' },
        { name: 'DB_HOST', value: 'db' },
      ],
    },
  ],
  ['abc', [{ key: 'RELEASE', value: '%', is_secret: true }]],
  ['abc', { Env: ['DB_PASSWORD=%', 'DB_HOST=db'], contraseña: '%' }],
  ['abc', { url: 'postgres://ann:%@db.example:5432/main' }],
  ['abc', { applied: '{"env":[{"name":"API_KEY","value":"%"}]}' }],
  [RANDOM, { token: '%', slack_token: '%', STRIPE_KEY: '%', api_keys: [{ key: '%' }] }],
  [RANDOM, { headers: [{ name: 'Authorization', value: '%' }] }],
  [PEM, { anything: '%' }],
  [JWT, { assertion: '%' }],
  [`ghp_${RANDOM}`, ['%']],
])('%j is withheld in %j', async (value, template) => {
  const fill = (text) =>
    JSON.parse(JSON.stringify(template).replaceAll('%', JSON.stringify(text).slice(1, -1)));
  const result = await read(fill(value));
  expect([getData(result), result.meta.notes]).toEqual([
    fill(W),
    [expect.stringContaining('"reveal"')],
  ]);
});

test.each([
  { nextPageToken: RANDOM, continuation_token: RANDOM, cursor: JWT, NextToken: RANDOM },
  { items: [], token: RANDOM },
  { pagination: { token: RANDOM } },
  [{ token: 'USDC' }, { token: `0x${'a1'.repeat(20)}` }, { token: RANDOM, decimals: 6 }],
  { name: 'DB_PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } },
  { secretName: 'db-1', secret_id: RANDOM, token_type: 'Bearer', password: '', has_password: true },
  { public_key: RANDOM, idempotency_key: RANDOM, key: 'PROJ-12', sha: 'a1'.repeat(20) },
  { password: '********', api_key: null, secrets: ['db-password'], max_tokens: '4096' },
  {
    body: `Use password: abc, or ghp_${RANDOM}.`,
    content: '{"password":"abc"}',
    text: `Key:\n${PEM}`,
  },
  { url: 'https://shop.example:8443/@ann', contact: 'mailto:ann@shop.example' },
])('%j is left alone', async (json) => {
  const result = await read(json);
  expect([getData(result), result.meta]).toEqual([json, undefined]);
});

test('the address says what a bare key is', async () => {
  expect(getData(await read([{ key: RANDOM }], { route: 'GET /api-keys' }))).toEqual([{ key: W }]);
});

test('`reveal` frees a field, and a value by the name beside it', async () => {
  const json = { secret: 'a', password: 'b', env: [{ name: 'DB_PASSWORD', value: 'c' }] };
  const capability = { reveal: ['secret', 'DB_PASSWORD'] };
  expect(getData(await read(json, { capability }))).toEqual({ ...json, password: W });
});

test.each([
  [{}, { surface: 'cli' }, 'abc'],
  [{}, { surface: 'mcp', confirmed: true }, W],
  [{ risk: 'high' }, { surface: 'mcp', confirmed: true }, 'abc'],
])('a capability with %j, called as %j, shows %s', async (capability, how, password) => {
  expect(getData(await read({ password: 'abc' }, { capability, how }))).toEqual({ password });
});

test("an error's body is judged too", async () => {
  const respond = () => ({ status: 409, json: { error: 'abc123 is taken', password: 'abc123' } });
  const { message } = await (await rig('GET /things', { respond })).failure({}, asAgent);
  expect(message).toContain(`{"error":"${W} is taken","password":"${W}"}`);
});

test.each([
  ['call', 'abc'],
  ['script', W],
  ['hour', W],
])('an answer that covers a %s shows %s', async (covers, password) => {
  const approve = (next) => (call) => {
    call.record.approval = { covers, by: 'ann' };
    return next(call);
  };
  const plugins = [...PLUGINS, { setUp: (context) => context.provide(STAGES.prepare, approve) }];
  const respond = () => ({ json: { password: 'abc' } });
  const options = { capability: { risk: 'high' }, app: { plugins }, respond };
  const { call } = await rig('GET /things', options);
  expect(getData(await call({}, asAgent))).toEqual({ password });
});
