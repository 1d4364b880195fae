// From a document's address to a call that the API accepts, and what `doctor` says if it does not.
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { mockApi } from '../support/api.js';
import { connect } from '../support/mcp.js';
import { buildApp, CAPSMITH, read, runNode, scratchProject } from '../support/project.js';

const TOKEN = 'kiln-secret-77aa01';
const OK = { 200: { description: 'OK' } };
const reads = (...paths) =>
  Object.fromEntries(paths.map((path) => [path, { get: { responses: OK } }]));
const documentWith = (paths, more = {}) => ({
  openapi: '3.0.3',
  info: { title: 'Kilns', version: '1' },
  paths,
  ...more,
});
const schemes = (securitySchemes) => ({ components: { securitySchemes } });
const keyIn = (name, more = {}) => ({ type: 'apiKey', in: 'header', name, ...more });
const run = (cwd, env, ...args) => runNode([CAPSMITH, ...args], { cwd, env });

/** Calls every tool of a served document, and gives each request's headers by its path. */
async function callAll(document) {
  const api = await mockApi(() => ({ json: {} }));
  const cwd = scratchProject({ 'openapi.json': document });
  const env = { BASE_URL: api.origin, TOKEN };
  const { tools, call, close } = await connect([CAPSMITH, 'serve', 'openapi.json'], { cwd, env });
  for (const { name } of await tools()) if (!name.startsWith('catalog_')) await call(name);
  await close();
  return Object.fromEntries(api.requests.map(({ url, headers }) => [url, headers]));
}

test.each([
  ['BearerToken', keyIn('authorization'), 'authorization', `Bearer ${TOKEN}`],
  ['key', keyIn('Authorization', { bearerFormat: 'JWT' }), 'authorization', `Bearer ${TOKEN}`],
  ['key', keyIn('Authorization'), 'authorization', TOKEN],
  ['key', keyIn('X-Auth', { description: 'X-Auth: Kiln <key>' }), 'x-auth', `Kiln ${TOKEN}`],
  ['key', keyIn('X-Key', { description: 'Bearer keys are prefixed "kl".' }), 'x-key', TOKEN],
])('the scheme %s, %j, is sent as its document means it', async (name, scheme, header, value) => {
  const sent = await callAll(documentWith(reads('/kilns'), schemes({ [name]: scheme })));
  expect(sent['/kilns'][header]).toBe(value);
});

test('an operation that names no scheme is public only where others are in the habit of naming one', async () => {
  const key = schemes({ key: { type: 'http', scheme: 'bearer' } });
  const named = { '/grants': { get: { security: [{ key: [] }], responses: OK } } };
  const others = {
    '/open': { get: { security: [], responses: OK } },
    '/closed': { get: { responses: { ...OK, 401: { description: 'No token' } } } },
  };
  const listAuthorized = async (paths) =>
    Object.entries(await callAll(documentWith({ ...named, ...others, ...paths }, key)))
      .flatMap(([path, { authorization }]) => (authorization ? path : []))
      .sort();
  expect(await listAuthorized(reads('/kilns'))).toEqual(['/closed', '/grants']);
  expect(await listAuthorized(reads('/kilns', '/sites', '/tiles'))).toEqual([
    '/closed',
    '/grants',
    '/kilns',
    '/sites',
    '/tiles',
  ]);
});

/** `documents` gives the reply for a path, and is told whether the caller is known. */
const hostDocuments = (documents) =>
  mockApi(({ url, headers }) => documents(url, headers.authorization === `Bearer ${TOKEN}`));
const readCopy = (cwd) => parse(read(cwd, 'manifests/kilns/openapi/openapi.json'));

test('a document that is empty for strangers is fetched with the credential, or refused', async () => {
  const { origin } = await hostDocuments((_, isKnown) => ({
    json: documentWith(isKnown ? reads('/kilns') : {}),
  }));
  const cwd = scratchProject();
  const init = (env) => run(cwd, env, 'init', 'kilns', '--from', `${origin}/spec`);
  expect((await init({})).stderr).toMatch(/has no operations.* Set DOCUMENT_TOKEN/);
  expect((await init({ DOCUMENT_TOKEN: 'wrong' })).stderr).toContain('even with DOCUMENT_TOKEN');
  expect((await init({ DOCUMENT_TOKEN: TOKEN })).code).toBe(0);
  expect((await run(cwd, {}, 'update', 'kilns')).stderr).toContain('Set DOCUMENT_TOKEN');
  expect(Object.keys(readCopy(cwd).paths)).toEqual(['/kilns']);
});

test("DOCUMENT_TOKEN is offered unasked only to the API's own origin", async () => {
  const { origin } = await hostDocuments((_, isKnown) => ({
    json: documentWith(isKnown ? reads('/kilns', '/sites') : reads('/kilns')),
  }));
  const countPaths = async (env) => {
    const cwd = scratchProject();
    await run(cwd, { DOCUMENT_TOKEN: TOKEN, ...env }, 'init', 'kilns', '--from', `${origin}/spec`);
    return Object.keys(readCopy(cwd).paths).length;
  };
  expect([await countPaths({}), await countPaths({ BASE_URL: origin })]).toEqual([1, 2]);
});

test('an index of documents is read as one, by init, update and serve', async () => {
  const groups = ['apis/kilns', 'apis/sites'];
  const { origin } = await hostDocuments((path, isKnown) => {
    if (!isKnown) return { status: 403 };
    const name = path.split('/').at(-1);
    if (name !== 'v3')
      return { json: documentWith(reads(`/${name}`), { components: { schemas: { [name]: {} } } }) };
    const items = groups.map((group) => [group, { serverRelativeURL: `/openapi/v3/${group}?h=1` }]);
    return { json: { paths: Object.fromEntries(items) } };
  });
  const [cwd, env, index] = [scratchProject(), { BASE_URL: origin, TOKEN }, `${origin}/openapi/v3`];
  expect((await run(cwd, env, 'init', 'kilns', '--from', index)).stderr).toBe('');
  expect(Object.keys(readCopy(cwd).components.schemas)).toEqual(['kilns', 'sites']);
  groups.push('apis/tiles');
  expect((await run(cwd, env, 'update', 'kilns')).code).toBe(0);
  expect(Object.keys(readCopy(cwd).paths)).toEqual(['/kilns', '/sites', '/tiles']);
  const { tools } = await connect([CAPSMITH, 'serve', index], { env });
  expect((await tools()).filter(({ name }) => /kiln|site|tile/.test(name))).toHaveLength(3);
});

test('doctor fails where no call could work, and tries no costly read', async () => {
  const seconds = [{ name: 'seconds', in: 'query', schema: { type: 'integer' } }];
  const events = { 200: { description: 'OK', content: { 'text/event-stream': {} } } };
  const paths = {
    ...reads('/pprof/profile', '/watch/kilns', '/v1/sites/kilns'),
    '/samples': { get: { parameters: seconds, responses: OK } },
    '/feed': { get: { responses: events } },
    '/v1/sites/notices': { get: { security: [], responses: OK } },
  };
  const cwd = scratchProject({ 'openapi.json': documentWith(paths) });
  await run(cwd, {}, 'init', 'kilns', '--from', 'openapi.json');
  const entry = await buildApp(cwd, 'kilns');
  const doctor = async (respond, env = { TOKEN }) => {
    const api = await mockApi(respond);
    const { code, stdout } = await runNode([entry, 'doctor'], {
      env: { BASE_URL: api.origin, ...env },
    });
    expect(api.requests.filter(({ url }) => !/^\/(?:$|v1)/.test(url))).toEqual([]);
    const failed = JSON.parse(stdout).find(({ status }) => status === 'failed');
    expect(code).toBe(failed ? 1 : 0);
    return failed?.detail;
  };
  const guard = (status) => (request) =>
    request.headers.authorization || request.url.endsWith('notices') ? { json: {} } : { status };

  expect(await doctor(guard(403))).toBeUndefined();
  const page = { headers: { 'content-type': 'text/html' }, body: '<html><input type="password">' };
  expect(await doctor(() => page)).toContain('404 or a web page');
  expect(await doctor(() => ({ status: 403 }))).toContain('just as it refuses a call with none');
  expect(
    await doctor(({ headers }) => (headers.authorization ? { json: {} } : { status: 401 })),
  ).toContain('none is declared for this operation');
  const unfilled = ['$', '{TOKEN:-}'].join('');
  expect(await doctor(guard(401), { TOKEN: unfilled })).toContain('placeholder');
  const ENV_FILE = `${scratchProject({ '.env': `TOKEN=${unfilled}\n` })}/.env`;
  expect(await doctor(guard(401), { ENV_FILE })).toContain('placeholder');
  expect(await doctor(guard(401), { ENV_FILE, TOKEN })).toBeUndefined();
});

test.each([
  ['the server', TOKEN, { 'www-authenticate': 'X-Kiln-Key realm="Kilns"' }],
  ['the user', `X-Kiln-Key: ${TOKEN}`, {}],
])('a key goes in the header that %s names, and to no other origin', async (_, value, headers) => {
  const other = await mockApi(() => ({ json: documentWith(reads('/kilns')) }));
  const { origin } = await mockApi((request) =>
    request.headers['x-kiln-key'] === TOKEN
      ? { status: 302, headers: { location: other.origin } }
      : { status: 401, headers },
  );
  const cwd = scratchProject();
  await run(cwd, { DOCUMENT_TOKEN: value }, 'init', 'kilns', '--from', origin);
  expect(parse(read(cwd, 'manifests/kilns/app.yaml')).api.auth).toEqual({
    bearer: { type: 'key', in: 'header', name: 'X-Kiln-Key' },
  });
  expect(JSON.stringify(other.requests)).not.toContain(TOKEN);
});
