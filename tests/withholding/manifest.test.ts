// Which fields a document and a manifest withhold, and what the matrix and the diff say of them.
import { expect, onTestFinished, test } from 'vitest';
import { compareCapabilities } from '../../generator/diff/capabilities.js';
import { emitMatrix } from '../../generator/emit/matrix.js';
import { loadApp } from '../../generator/load/load.js';
import { findCredentialFields } from '../../generator/model/credential-fields.js';
import { withheldBy } from '../../generator/model/withholding.js';
import { Runtime } from '../../runtime/runtime.js';
import { object, projectOf, reply } from '../import/documents.js';
import { mockApi } from '../support/api.js';
import { filesOf, readPage } from '../support/manual.js';
import { declareApp } from '../support/plugins.js';

const text = (description = undefined) => ({ type: 'string', description });

test.each([
  ['user', { apiKey: text(), auth_token: text(), name: text() }, ['apiKey', 'auth_token']],
  ['hook', { config: object({ secret: text(), url: text() }) }, ['secret']],
  ['user', { pin: { type: 'string', format: 'password' } }, ['$.pin']],
  [
    'Webhook',
    { config: { type: 'object' }, authorization_header: text() },
    ['authorization_header'],
  ],
  ['SecretKeySelector', { key: text('The key of the secret to select from.') }, []],
  ['balance', { token: text(), amount: text() }, []],
  ['signing_key', { key: text(), fingerprint: text() }, []],
  ['api_key', { key: text(), name: text() }, ['$.key']],
  [
    'project',
    { access_tokens: { type: 'array', items: object({ value: text() }) } },
    ['access_tokens.value'],
  ],
  ['agent', { token: text('The bearer token for the agent.') }, ['$.token']],
  ['database', { uri: text(), host: text(), password: text() }, ['password']],
  ['list', { nextPageToken: text(), continuation_token: text(), syncToken: text() }, []],
  ['list', { token: text('Pass it to get the next page.') }, []],
  ['usage', { total_tokens: text(), max_tokens: { type: 'integer' } }, []],
  ['tag', { key: text(), value: text(), sort_key: text(), public_key: text() }, []],
  ['secret', { key: text(), secret_name: text(), api_key_id: text() }, ['$.key']],
  ['user', { password: { type: 'boolean' }, secret: text('The name of the secret to mount.') }, []],
])('credentials of a %s with %j', (name, properties, want) => {
  expect(findCredentialFields(object(properties), name, () => undefined)).toEqual(want);
});

const operations = {
  'GET /employees': reply(object({ salario: { type: 'number' }, api_key: text() })),
  'GET /sites': reply(object({ name: text() })),
};
const modelOf = (api) => loadApp(projectOf(operations, api), 'shop');
const onEmployees = (setting) => `  rules:\n    - { match: { path: /employees }, ${setting} }\n`;

test('a declared reply header is withheld if it is a credential', async () => {
  const headers = { 'X-Auth-Token': { schema: text() }, 'X-Next-Token': { schema: text() } };
  const model = await loadApp(projectOf({ 'GET /me': reply(object({}), { headers }) }), 'shop');
  const [capability] = model.domains[0].capabilities;
  const { origin } = await mockApi(() => ({
    headers: { 'x-auth-token': 'k-123', 'x-next-token': 'n' },
  }));
  const runtime = new Runtime(declareApp(model), { BASE_URL: origin });
  onTestFinished(() => runtime.close());
  const caller = runtime.localCaller;
  const result = await runtime.call({ id: capability.id, arguments: {}, caller, surface: 'mcp' });
  expect(withheldBy(capability, model).credentialFields).toEqual(['x-auth-token']);
  expect(JSON.stringify(result)).not.toContain('k-123');
});

test("the manual's example withholds what it says", async () => {
  const files = Object.fromEntries(filesOf(readPage('docs/withholding.md')));
  const described = { 'GET /hooks': reply(object({ routing_key: text(), secret: text() })) };
  const model = await loadApp(projectOf(described, '', files), 'staff');
  expect(withheldBy(model.domains[0].capabilities[0], model)).toEqual({
    withhold: ['bank.iban', 'salario'],
    credentialFields: ['secret'],
  });
});

test('the matrix shows what each capability withholds', async () => {
  const [page, data] = emitMatrix(await modelOf(onEmployees('withhold: [salario]')));
  expect(page.text).toContain('Withholds salario. Withholds from agents api_key.');
  const entries = JSON.parse(data.text).capabilities;
  expect(entries.map(({ withhold, credentialFields }) => [withhold, credentialFields])).toEqual([
    [['salario'], ['api_key']],
    [undefined, undefined],
  ]);
});

test.each([
  ['withhold: [salario]', 'breaking', 'wider'],
  ['reveal: [apiKey]', 'wider', 'breaking'],
])('adding %s is %s, and removing it is %s', async (setting, added, removed) => {
  const [plain, changed] = [await modelOf(''), await modelOf(onEmployees(setting))];
  const verdicts = (before, after) => compareCapabilities(before, after).map(({ kind }) => kind);
  expect([verdicts(plain, changed), verdicts(changed, plain)]).toEqual([[added], [removed]]);
});

test('revealing a field that the document does not describe is wider', async () => {
  const changed = await modelOf(onEmployees('reveal: [client_token]'));
  expect(compareCapabilities(await modelOf(''), changed).map(({ kind }) => kind)).toEqual([
    'wider',
  ]);
});

test('a pattern is refused, since it would withhold nothing', async () => {
  await expect(modelOf('  withhold: ["*.salario"]\n')).rejects.toThrow("a field's name or a path");
});
