// Masking never damages data unnoticed.
import { expect, test } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { getData } from '../../runtime/core/result.js';
import { listSecretVariables } from '../../runtime/core/secrets/variables.js';
import { rig } from '../http/rig.js';
import { projectOf, query } from '../import/documents.js';
import { declareApp } from '../support/plugins.js';

const env = { TOKEN: 'horse-battery' };
const writable = {
  env,
  parameters: [{ in: 'body', name: '' }],
  body: { contentType: 'application/json', encoding: 'json' },
};

test('a password that is an ordinary word leaves data alone', async () => {
  const json = { path: '/opt/airflow/dags', owner: 'airflow' };
  const { call } = await rig('GET /dags', {
    env: { TOKEN: 'airflow:airflow' },
    respond: () => ({ json }),
  });
  const result = await call();
  expect([getData(result), result.meta]).toEqual([json, undefined]);
});

test('a masked result says so, and cannot be written back', async () => {
  const respond = () => ({ json: { hooks: [{ url: `/in?k=${env.TOKEN}` }] } });
  const { call, failure, requests } = await rig('PUT /settings', { ...writable, respond });
  const result = await call({ body: {} });
  expect(result.meta.notes).toEqual([expect.stringContaining('[masked]')]);
  const { code, message } = await failure({ body: getData(result) });
  expect([code, requests.length]).toEqual(['invalid_arguments', 1]);
  expect(message).toContain('body.hooks.0.url holds [masked]');
});

test.each(['[masked]', 'a[masked]', 'k=[masked]\n', 'pay: [withheld]'])(
  'an agent cannot write %j back in base64',
  async (text) => {
    const { failure, requests } = await rig('PUT /file', writable);
    const { message } = await failure({ body: { content: btoa(text) } }, { surface: 'mcp' });
    expect([message, requests]).toEqual([expect.stringContaining('body.content is base64'), []]);
  },
);

test('a secret is found in a UTF-16 file, whole and piece by piece', async () => {
  const body = Buffer.from(`\ufeffTOKEN=${env.TOKEN}`, 'utf16le');
  const respond = () => ({ headers: { 'content-type': 'application/octet-stream' }, body });
  const { runtime, failure } = await rig('GET /export', { env, respond });
  expect((await failure()).message).toContain('not delivered');
  const holdsSecret = runtime.secrets.of(runtime.localCaller).scanner();
  expect([body.subarray(0, 21), body.subarray(21)].map(holdsSecret)).toEqual([false, true]);
});

test('a file is delivered whole or refused', async () => {
  let body = Buffer.from('PK\x03\x04\0 horse \xff', 'latin1');
  const respond = () => ({ headers: { 'content-type': 'application/zip' }, body });
  const { call, failure } = await rig('POST /exports', { env, respond });
  expect(Buffer.from((await call()).bytes)).toEqual(body);
  body = Buffer.from(`PK\x03\x04\0${env.TOKEN}\xff`, 'latin1');
  expect((await failure()).message).toMatch(/not delivered.*The write was done/s);
});

test('a fixed variable is a secret only if a name or the manifest says so', async () => {
  const api = `  headers:
    X-Tenant-Id: { variable: TENANT_ID }
    X-RapidAPI-Key: { variable: RAPID }
    X-Client: { variable: CLIENT_PASS }
    X-Site: { variable: SITE, secret: true }
  fixed:
    project_key: { variable: PROJECT }
    sig: { variable: SIGNED }
`;
  const operations = { 'GET /items': { parameters: [query('project_key'), query('sig')] } };
  const secrets = listSecretVariables(
    declareApp(await loadApp(projectOf(operations, api), 'shop')),
  );
  expect(secrets.filter((name) => !name.endsWith('TOKEN')).sort()).toEqual([
    'CLIENT_PASS',
    'RAPID',
    'SIGNED',
    'SITE',
  ]);
});
