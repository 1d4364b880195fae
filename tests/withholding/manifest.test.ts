// Which fields a document and a manifest withhold, and what the matrix and the diff say of them.
import { expect, test } from 'vitest';
import { compareCapabilities } from '../../generator/diff/capabilities.js';
import { emitMatrix } from '../../generator/emit/matrix.js';
import { loadApp } from '../../generator/load/load.js';
import { credentialFieldsIn } from '../../generator/model/credential-fields.js';
import { object, projectOf, reply } from '../import/documents.js';

const text = (description = undefined) => ({ type: 'string', description });

test.each([
  ['user', { apiKey: text(), auth_token: text(), name: text() }, ['apiKey', 'auth_token']],
  ['hook', { config: object({ secret: text(), url: text() }) }, ['secret']],
  ['user', { pin: { type: 'string', format: 'password' } }, ['$.pin']],
  ['api_key', { key: text(), name: text() }, ['$.key']],
  [
    'project',
    { access_tokens: { type: 'array', items: object({ value: text() }) } },
    ['access_tokens.value'],
  ],
  ['agent', { token: text('The bearer token for the agent.') }, ['$.token']],
  ['database', { uri: text(), host: text(), password: text() }, ['$.uri', 'password']],
  ['list', { nextPageToken: text(), continuation_token: text(), syncToken: text() }, []],
  ['list', { token: text('Pass it to get the next page.') }, []],
  ['usage', { total_tokens: text(), max_tokens: { type: 'integer' } }, []],
  ['tag', { key: text(), value: text(), sort_key: text(), public_key: text() }, []],
  ['secret', { key: text(), secret_name: text(), api_key_id: text() }, ['$.key']],
  ['user', { password: { type: 'boolean' }, secret: text('The name of the secret to mount.') }, []],
])('credentials of a %s with %j', (name, properties, want) => {
  expect(credentialFieldsIn(object(properties), name, () => undefined)).toEqual(want);
});

const operations = {
  'GET /employees': reply(object({ salario: { type: 'number' }, api_key: text() })),
  'GET /sites': reply(object({ name: text() })),
};
const modelOf = (api) => loadApp(projectOf(operations, api), 'shop');
const onEmployees = (setting) => `  rules:\n    - { match: { path: /employees }, ${setting} }\n`;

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

test('a pattern is refused, since it would withhold nothing', async () => {
  await expect(modelOf('  withhold: ["*.salario"]\n')).rejects.toThrow("a field's name or a path");
});
