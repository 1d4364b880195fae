import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareFailureRules } from '../../generator/diff/failure.js';
import { suggestFailure } from '../../generator/import/failure.js';
import { printAppYaml } from '../../generator/init/app-yaml.js';
import { rig } from '../http/rig.js';
import { importOf, object, reply } from '../import/documents.js';
import { scratchProject } from '../support/project.js';

const failure = { when: "response == 'NOK'", message: 'mensaje' };
const json = { response: 'NOK', mensaje: 'Sin permiso' };
const refusing = { api: { failure }, respond: () => ({ json }) };

test('a failed write is an error, in the audit log too', async () => {
  const AUDIT_LOG = join(scratchProject(), 'audit.log');
  const made = await rig('POST /x', { ...refusing, env: { AUDIT_LOG } });
  const { code, message } = await made.failure();
  expect([code, message]).toEqual([
    'api_error',
    expect.stringMatching(/Sin permiso.*reached the API/s),
  ]);
  expect(JSON.parse(readFileSync(AUDIT_LOG, 'utf8').trim().split('\n').at(-1)).outcome).toBe(
    'api_error',
  );
  expect(await made.dryRun()).toMatchObject({ method: 'POST' });
});

test.each([
  [{ json: { response: 'OK' } }, undefined, false],
  [{ json: [json] }, undefined, false],
  [{ body: '' }, { when: '!ok' }, false],
  [{ json }, false, false],
  [{ json }, { when: 'errors' }, false],
  [{ json: { errors: [] } }, { when: 'errors' }, false],
  [{ json: { errors: ['no'] } }, { when: 'errors' }, true],
  [{ json, headers: { 'content-type': 'text/html' } }, undefined, true],
  [
    { body: 'ERROR 7', headers: { 'content-type': 'text/plain' } },
    { when: "starts_with(@, 'ERROR')" },
    true,
  ],
  [{ json: {} }, { when: 'length(errors) > `0`' }, true],
])('%j under the capability rule %j fails: %s', async (answer, own, fails) => {
  const { call } = await rig('GET /x', {
    ...refusing,
    respond: () => answer,
    capability: { failure: own },
  });
  expect(
    await call().then(
      () => false,
      () => true,
    ),
  ).toBe(fails);
});

test("a handler's request is held to the rule", async () => {
  const handler = (_, { request }) => request({ method: 'GET', path: '/x' });
  const made = await rig('GET /x', { ...refusing, capability: { endpoint: undefined, handler } });
  expect((await made.failure()).message).toContain('Sin permiso');
});

const [flag, text] = [{ type: 'boolean' }, { type: 'string' }];
const three = (properties) => [properties, properties, properties];

test.each([
  [three({ ok: flag, error: text }), { when: 'ok == `false`', message: 'error' }],
  [three({ response: { enum: ['OK', 'NOK'] }, mensaje: text }), failure],
  [three({ status: { enum: ['success', 'failed', 'running'] } }), undefined],
  [three({ id: text, success: flag }), undefined],
  [[{ success: flag }, { name: text }, { size: text }], undefined],
])('replies with %j suggest %j', async (replies, rule) => {
  const imported = await importOf(
    Object.fromEntries(replies.map((each, index) => [`GET /things${index}`, reply(object(each))])),
  );
  expect(suggestFailure(imported.document)).toEqual(rule);
  const manifest = printAppYaml({ name: 'shop', from: { openapi: 'a.json', imported } });
  expect(manifest.includes('\n  failure: ')).toBe(Boolean(rule));
});

test.each([
  [undefined, failure, ['breaking']],
  [failure, false, ['breaking']],
  [failure, { ...failure, message: 'error' }, ['harmless']],
  [failure, { ...failure }, []],
])('a change from %j to %j is %j', (old, now, kinds) => {
  expect([...compareFailureRules(old, now)].map(({ kind }) => kind)).toEqual(kinds);
});
