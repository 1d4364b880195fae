import { describe, expect, test } from 'vitest';
import { compareApps } from '../../generator/diff/apps.js';
import { renderDocsPage } from '../../generator/emit/docs-page.js';
import { emitMatrix } from '../../generator/emit/matrix.js';
import { loadApp } from '../../generator/load/load.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp as appOf } from '../support/app.js';
import { filesOf, readPage } from '../support/manual.js';
import { declareApp } from '../support/plugins.js';
import { byEndpoint, importOf, json, load, object, projectOf, query, reply } from './documents.js';

const fields = (names) => object(Object.fromEntries(names.split(' ').map((name) => [name, {}])));
const takes = (names, summary?) => ({ summary, requestBody: json(fields(names)) });
const says = (summary, description?) => ({ summary, description });

function verdictOf({ mutates, destructive, risk, grounds }) {
  if (destructive) return 'hidden';
  if (risk === 'high') return grounds.findLast(({ kind }) => kind).kind;
  return mutates ? 'write' : 'read';
}

test.each([
  ['POST /repos/{id}/transfer', {}, 'irreversible'],
  ['POST /backups/{id}/restore', {}, 'irreversible'],
  ['POST /users/{id}/ban', {}, 'irreversible'],
  ['PUT /ledgers/{id}/close', says('Close a ledger', 'This cannot be undone.'), 'irreversible'],
  ['POST /refunds', {}, 'money'],
  ['PATCH /refunds/{id}', says('Update a refund note'), 'money'],
  ['PATCH /payments/{id}', says('Update a payment'), 'write'],
  ['POST /wires2', takes('amount destination', 'Create an outgoing item'), 'money'],
  ['POST /orders', takes('symbol side'), 'money'],
  ['POST /orders', takes('customer lines'), 'write'],
  ['POST /Messages.json', {}, 'message'],
  ['POST /invoices', says('Create and send an invoice'), 'message'],
  ['POST /messages/{id}/reaction', says('Send reaction'), 'write'],
  ['PUT /teams/{id}/members/{user}', {}, 'access'],
  ['PATCH /users/{id}', takes('name is_admin'), 'access'],
  ['PATCH /devices/{id}', takes('name role'), 'write'],
  ['POST /integrations', reply(fields('id api_key')), 'access'],
  ['POST /zones/{id}/signingkeys', {}, 'access'],
  ['POST /hotkeys', {}, 'write'],
  ['POST /workflows/{id}/dispatches', {}, 'code'],
  ['POST /widgets', takes('name script'), 'code'],
  ['POST /timers/{id}/start', {}, 'write'],
  ['POST /projects/{id}/merge_requests', says('Create a merge request'), 'write'],
  ['POST /batch', {}, 'batch'],
  [
    'POST /a/b',
    { requestBody: json(object({ requests: { items: fields('method url') } })) },
    'batch',
  ],
  ['POST /webhooks', takes('method url'), 'write'],
  ['POST /users', takes('name'), 'access'],
  ['PATCH /users/{id}', takes('name enabled'), 'access'],
  ['PATCH /users/{id}', takes('name timezone'), 'write'],
  ['PATCH /teams/{id}', takes('name permission'), 'access'],
  ['POST /clusters/{id}/leave', {}, 'unrecognised'],
  ['POST /rooms/{id}/leave', {}, 'write'],
  ['POST /addresses/{id}/actions', says('Initiate an action'), 'unrecognised'],
  ['POST /subscriptions', takes('customer default_payment_method'), 'money'],
  ['POST /customers', takes('name payment_method'), 'write'],
  ['PUT /users/{id}/block', {}, 'access'],
  ['POST /issues/{id}/blocks', says('Block the issue given in the body'), 'write'],
  ['POST /cards/{id}/block', {}, 'access'],
  ['POST /repos/{id}/diffpatch', says('Apply a patch'), 'irreversible'],
  [
    'PUT /notes/{id}/watchers/{user}',
    { ...says('Subscribe user'), operationId: 'addWatcher' },
    'write',
  ],
  ['PUT /users/{id}/unblock', {}, 'access'],
  ['POST /users/{id}/logout', {}, 'access'],
  ['POST /logout', {}, 'write'],
  ['PUT /issues/{id}/subscriptions/{user}', says('Subscribe user to issue'), 'write'],
  ['POST /access_control_lists/{id}/addresses', {}, 'access'],
  ['PUT /policies/{id}', takes('policy', 'Update an existing policy'), 'access'],
  ['PUT /policies/{id}', says('Update a retention policy'), 'write'],
  ['PATCH /site', takes('title allowed_ips'), 'access'],

  ['PATCH /api_keys/{id}', takes('name expires', 'Update a key'), 'access'],
  ['PUT /users/{id}/roles', takes('name', 'Set roles'), 'access'],
  ['PUT /secrets/{id}', takes('comment', 'Update a secret'), 'access'],
  ['POST /subscriptions/{id}/resume', takes('billing_cycle'), 'money'],
  ['POST /playlists/{id}/resume', {}, 'write'],
  ['POST /ach_returns', {}, 'money'],
  ['POST /payment_terms', {}, 'write'],
  ['POST /invoices', takes('customer payment_method'), 'write'],
  ['POST /buckets', takes('region size'), 'money'],
  ['POST /volumes/{id}/detach', {}, 'outage'],
  ['PUT /clusters/{id}/pools/{pool}', takes('name node_count'), 'outage'],
  ['PUT /shelves/{id}', takes('name count'), 'write'],
  [
    'POST /widgets',
    { requestBody: json(object({ a: {}, b: {}, spec: fields('command') })) },
    'code',
  ],
  ['PUT /sites/{id}', says('Update a site', 'Saves it and revokes all sessions.'), 'irreversible'],
  ['PUT /sites/{id}', says('Update a site', 'The site will be redeployed.'), 'code'],
  ['POST /templates', says('Create a template', 'Templates let you send emails.'), 'write'],
  ['POST /widgets/{id}/frobnicate', {}, 'unrecognised'],
  ['POST /widgets/{id}/actions', {}, 'unrecognised'],

  ['GET /queues/{name}/pop', says('Get the next message'), 'write'],
  ['GET /jobs/claim', says('Get a job to work on'), 'write'],
  ['GET /claim', says('Get the claim status'), 'read'],
  ['GET /inbox/receive', {}, 'write'],
  ['GET /orgs/{id}/switch', {}, 'write'],
  ['GET /switches/{id}', says('Switch details'), 'read'],
  ['GET /cron/daily', {}, 'code'],
  ['GET /admin/cron', says('List cron tasks'), 'read'],
  ['GET /alerts', says('List alerts', 'Lists new alerts and marks them as read.'), 'write'],
  ['GET /senders/verify/{token}', {}, 'write'],
  ['GET /verify/{code}', says('Get a verification'), 'read'],
  ['POST /stores/{id}/listKeys', reply(fields('primaryKey')), 'secret'],
  ['POST /stores/{id}/listKeys', reply(fields('keyId')), 'read'],
  ['POST /apps/{id}/credentials/list', reply(fields('name properties')), 'secret'],
  ['GET /secrets/{name}', reply(fields('name value')), 'secret'],
  ['GET /export/{name}', says('Export an encryption or signing key'), 'secret'],
  ['GET /export/{type}/{name}', { operationId: 'exportKeyVersion' }, 'secret'],
  ['POST /mfa/method/duo', says('Create the method'), 'access'],
  ['GET /secrets', reply(fields('name updated_at')), 'read'],
  ['GET /sys/raw/{path}', reply(fields('value')), 'secret'],
  ['GET /admin/storage/snapshot', {}, 'secret'],
  ['GET /admin/backup', reply(fields('schedule enabled')), 'read'],
  ['GET /repos/{id}/raw/{file}', {}, 'read'],
  ['GET /vaults/{id}/items/{item}', {}, 'secret'],

  ['POST /flows/filter', says('Read Flows', 'Query for flows.'), 'read'],
  ['POST /flows/paginate', says('Paginate Flows'), 'read'],
  ['POST /flow_runs/count', says('Count Flow Runs'), 'read'],
  [
    'POST /flow_runs/history',
    { ...takes('start end', 'Flow Run History'), description: 'Query for history.' },
    'read',
  ],
  ['POST /databases/{id}/query', takes('filter sorts', 'Query a database'), 'read'],
  ['POST /refunds/preview', {}, 'read'],
  ['POST /search', { ...takes('guid title'), ...reply(fields('guid title')) }, 'write'],
  ['POST /search', { ...takes('title'), ...reply({ items: fields('title') }) }, 'read'],
  ['POST /search', { ...takes('title'), ...reply(fields('title total')) }, 'read'],
  ['POST /query', takes('q'), 'write'],
  ['POST /query', takes('query limit', 'Query with SQL'), 'code'],
  ['POST /filter', says('Create a filter'), 'write'],
  ['POST /files/search', says('Search and replace'), 'write'],
  ['POST /rows/find', takes('where update', 'Find rows'), 'write'],
  ['POST /channels/query', says('Get or create a channel'), 'write'],
  ['POST /search', says('Search', 'Searches, and saves the search to your history.'), 'write'],
  ['POST /index/delete_by_query', {}, 'hidden'],
  ['POST /portal-access', says('Get portal access'), 'access'],
  ['POST /sites/{id}/preview', says('Create a deploy preview'), 'write'],
  ['POST /campaigns/{id}/preview', takes('recipients', 'Preview a campaign'), 'write'],

  ['POST /images/prune/preview', {}, 'hidden'],
  ['GET /images/prune-preview', { operationId: 'prunePreview' }, 'read'],
  ['POST /purge/stop', says('Stop a purge'), 'hidden'],
  ['POST /jobs/{id}/kill', says('Stop a job'), 'outage'],
  ['POST /commands', takes('trigger url', 'Create a command'), 'code'],
  ['POST /devices/{id}/commands', takes('description', 'Create a command'), 'code'],
])('%s %j is %s', async (key, operation, verdict) => {
  const { capabilities, problems } = await importOf({ [key]: operation }, { suggest: true });
  expect([verdictOf(capabilities[0]), ...problems]).toEqual([verdict]);
});

test('without a rule nothing is laxer, and the suggested rules give what serve does', async () => {
  const operations = {
    'POST /flows/filter': {},
    'POST /a/*/search': {},
    'POST /a/b/search': says('Create a search'),
    'POST /images/prune/preview': {},
    'POST /commands': takes('trigger url', 'Create a command'),
  };
  const verdicts = async (options) =>
    (await importOf(operations, options)).capabilities.map(verdictOf);
  expect(await verdicts({})).toEqual(['write', 'write', 'write', 'hidden', 'code']);
  const rules = (await importOf(operations)).suggestedRules();
  expect(await verdicts({ manifest: { rules } })).toEqual([
    'read',
    'read',
    'write',
    'hidden',
    'code',
  ]);
});

test('a POST that a manifest already called a read stays one', async () => {
  const operations = { 'POST /payments/lookalike': { mutates: false, reason: 'It only looks.' } };
  const imported = await importOf({ 'POST /payments/lookalike': {} }, { manifest: { operations } });
  expect([verdictOf(imported.capabilities[0]), ...imported.problems]).toEqual(['read']);
});

test('a hand-written GET with an added action writes, unless the action is known to read', async () => {
  const root = projectOf({}, 'actions: [cancel, download]\n', {
    'manifests/shop/sales.yaml': `domain: sales
capabilities:
  sales.invoice.cancel: { description: Cancel., endpoint: GET /cancel }
  sales.invoice.download: { description: Download., endpoint: GET /pdf }`,
  });
  expect(await load(root)).toMatchObject([
    { mutates: true, idempotent: false },
    { mutates: false },
  ]);
});

describe('a call that asks for deletion', () => {
  const body = object({ status: { enum: ['DRAFT', 'DELETED'] }, more: {} });
  const OPERATIONS = { 'PATCH /bills': { requestBody: json(body) }, 'POST /refunds': {} };
  const TRUSTED = '  operations:\n    PATCH /bills: { risk: normal, reason: Drafts only. }\n';
  const modelOf = (api?) =>
    loadApp(
      projectOf(OPERATIONS, api, { 'manifests/shop/app.policy.yaml': 'allow: ["*"]' }),
      'shop',
    );

  async function send(values, manifest?) {
    const [api, model] = [await mockApi(() => ({ json: {} })), await modelOf(manifest)];
    const runtime = new Runtime(declareApp(model), { BASE_URL: api.origin });
    const { id } = model.domains[0].capabilities[0];
    const call = { id, arguments: values, caller: runtime.localCaller, surface: 'mcp' };
    const error = await runtime.call(call).then(
      () => undefined,
      ({ code }) => code,
    );
    return [error, api.requests.length];
  }

  test.each([
    { status: 'DELETED' },
    { more: [{ Lines: [{ Status: 'Voided' }] }] },
    { more: { _destroy: '1' } },
    { more: { delete: { points: [1] } } },
    { more: [{ op: 'replace', path: '/status', value: 'deleted' }] },
  ])('%j waits for a person', async (values) => {
    expect(await send(values)).toEqual(['confirmation_required', 0]);
  });

  test.each([
    { status: 'DRAFT' },
    { more: { title: 'Deleted', deleted: false, deleteIds: [] } },
    { more: { permissions: { delete: true } } },
  ])('%j is sent', async (values) => {
    expect(await send(values)).toEqual([undefined, 1]);
  });

  test('has a twin: a read whose switch asks for secrets', async () => {
    const root = projectOf({
      'GET /blocks': { parameters: [query('include_secrets', 'boolean')] },
    });
    const api = await mockApi(() => ({ json: [] }));
    const runtime = new Runtime(declareApp(await loadApp(root, 'shop')), { BASE_URL: api.origin });
    const call = (includeSecrets) =>
      runtime.call({
        id: 'block.block.list',
        arguments: { includeSecrets },
        caller: runtime.localCaller,
        surface: 'mcp',
      });
    await call(false);
    await expect(call(true)).rejects.toMatchObject({ code: 'confirmation_required' });
    expect(api.requests).toHaveLength(1);
  });

  test('is sent once the manifest vouches for it, which diff calls wider', async () => {
    expect(await send({ status: 'DELETED' }, TRUSTED)).toEqual([undefined, 1]);
    expect(compareApps('shop', await modelOf(), await modelOf(TRUSTED))).toMatchObject([
      { kind: 'wider' },
    ]);
  });

  test('is explained in the matrix and on the docs page, as each flag is', async () => {
    const model = await modelOf();
    for (const text of [emitMatrix(model)[0].text, await renderDocsPage(model)]) {
      expect(text).toMatch(/status: DELETED\S* asks for deletion/);
      expect(text).toMatch(/It may move or spend money: its path says \S+refund/);
    }
  });
});

describe('surfaces: [handler]', () => {
  test('is reached by a running handler, and by nothing else', async () => {
    const app = appOf([
      { id: 'a.raw.get', surfaces: ['handler'], handler: () => 7 },
      { id: 'a.safe.get' },
    ]);
    app.domains.a.handlers = async () => (domain) => ({
      handlers: {
        aRawGet: () => 7,
        aSafeGet: (_, { caller }) => domain.call('a.raw.get', {}, caller),
      },
    });
    const runtime = new Runtime(app, {});
    const call = (id, surface) =>
      runtime.call({ id, arguments: {}, caller: runtime.localCaller, surface });
    expect(await call('a.safe.get', 'mcp')).toMatchObject({ data: 7 });
    for (const surface of ['mcp', 'cli', 'http', 'service', 'domain'])
      await expect(call('a.raw.get', surface)).rejects.toMatchObject({
        code: 'unknown_capability',
      });
  });

  test('is declared, and is narrower to diff than the surfaces of an agent', async () => {
    const modelOf = (api?) => loadApp(projectOf({ 'GET /a': {} }, api), 'shop');
    const [open, kept] = [
      await modelOf(),
      await modelOf('  operations: { GET /a: { surfaces: [handler] } }\n'),
    ];
    const [domain] = Object.values(declareApp(kept).domains);
    expect([await domain.capabilities(), await domain.tools()]).toMatchObject([
      [{ surfaces: ['handler'] }],
      [],
    ]);
    const kinds = (old, now) => [...new Set(compareApps('shop', old, now).map(({ kind }) => kind))];
    expect([kinds(open, kept), kinds(kept, open)]).toEqual([['breaking'], ['wider']]);
  });
});

test("the manual's rules do what it says", async () => {
  const keys = [
    'POST /flows/filter',
    'POST /flows',
    'POST /notes',
    'GET /admin/a',
    'GET /internal/a',
    'GET /ledger/a',
  ];
  const files = Object.fromEntries(filesOf(readPage('docs/flags.md')));
  const root = projectOf(Object.fromEntries(keys.map((key) => [key, {}])), '', files);
  expect(byEndpoint(await load(root))).toMatchObject({
    'POST /flows/filter': { mutates: false, risk: 'normal' },
    'POST /flows': { risk: 'high' },
    'POST /notes': { risk: 'normal' },
    'GET /admin/a': { exposed: false },
    'GET /ledger/a': { surfaces: ['handler'] },
  });
});
