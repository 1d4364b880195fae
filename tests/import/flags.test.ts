import { expect, test } from 'vitest';
import { importOf } from './documents.js';

const kindOf = ({ mutates, destructive, risk }) =>
  [
    destructive ? 'destructive' : mutates ? 'write' : 'read',
    ...(risk === 'high' ? ['high'] : []),
  ].join(' ');

test.each([
  ['GET /session.revoke', {}, 'write high'],
  ['GET /sliders/reset', { operationId: 'getSlidersReset' }, 'write high'],
  ['GET /log-out', {}, 'write'],
  ['GET /logout', { operationId: 'getLogout', summary: 'Get Logout' }, 'write'],
  ['GET /keys/{id}/fresh', { summary: 'Rotates the key' }, 'write high'],
  ['GET /panels.open', { summary: 'Open a panel' }, 'write'],
  ['GET /jobs/{id}/run', {}, 'write high'],
  ['GET /lamp', { operationId: 'setBrightness' }, 'write'],
  ['GET /users/delete/{id}', {}, 'destructive'],
  ['GET /delete/user/{id}', {}, 'destructive'],
  ['GET /deleteuser.php', {}, 'destructive'],
  ['GET /?Action=DeleteQueue', {}, 'destructive'],
  ['GET /clearLog', {}, 'destructive'],
  ['GET /orders/{id}/set-status', {}, 'write'],
  ['POST /accounts/bulk', { summary: 'Account bulk delete' }, 'destructive'],
  [
    'PATCH /pools',
    { summary: 'Bulk pools', description: 'Bulk create, update, and delete pools.' },
    'destructive',
  ],
  ['POST /keys/{id}', { description: '<p>Destroys a key.</p>' }, 'destructive'],
  ['GET /system/reboot', {}, 'write high'],
  [
    'GET /loaddata',
    { summary: 'Load data', description: 'Restores users from a file.' },
    'write high',
  ],
  ['GET /points', { summary: 'Points', description: 'Restore points of a disk.' }, 'read'],
  ['GET /chart', { summary: 'Chart', description: 'Generates a chart.' }, 'read'],
  ['GET /sql', {}, 'write high'],
  ['POST /scripts/{id}/run', {}, 'write high'],
  ['POST /about/factoryreset', { operationId: 'FactoryReset' }, 'destructive'],
  ['PATCH /zones/{id}', { summary: 'Creates/modifies/deletes records' }, 'destructive'],
  ['GET /hooks/{id}/activate', { operationId: 'get_mail_hook_activate' }, 'write'],
  ['GET /apps/{id}/de-authenticate', {}, 'write'],
  ['GET /profile', { summary: 'Handle GET request to run a test' }, 'write high'],
  ['GET /copySheet', { operationId: 'copySheetUsingGET' }, 'write'],
  ['GET /mails/{id}/link-check', { operationId: 'LinkCheck', summary: 'Link check' }, 'read'],
  ['GET /mails/{id}/run-check', { operationId: 'RunCheck', summary: 'Run check' }, 'write high'],
  ['GET /scan-report', { operationId: 'scanReport' }, 'read'],
  ['GET /alerts', { operationId: 'notifyGetList', summary: 'List alerts' }, 'read'],
  ['GET /watch/rulesets', { operationId: 'watchRuleSet', summary: 'Watch rule sets' }, 'read'],
  [
    'GET /boxes/{id}/exec',
    { operationId: 'connectGetBoxExec', summary: 'Connect to a box' },
    'write high',
  ],
  ['GET /containers/{id}/attach/ws', {}, 'write high'],
  ['POST /services/{id}/proxy/{path}', { summary: 'Connect to a service' }, 'write high'],
  ['POST /volumes/{id}/attach', {}, 'write'],
  ['POST /hosts/{id}/reimageall', {}, 'destructive'],
  [
    'POST /hosts/{id}/rebuild',
    { description: 'Starts afresh, thereby destroying all data.' },
    'destructive',
  ],
  ['POST /tickets/import', { description: 'Existing tickets will be deleted.' }, 'destructive'],
  ['PUT /hosts/{id}/rules', { description: 'An empty list removes all rules.' }, 'write'],
  [
    'POST /rows/write',
    { description: '<p>The <code>WriteRows</code> operation puts or deletes rows.</p>' },
    'destructive',
  ],
  ['POST /notes.delete', {}, 'destructive'],
  ['POST /volumes/prune', {}, 'destructive'],
  ['POST /users/bulk-delete', {}, 'destructive'],
  ['POST /users/bulkdelete', {}, 'destructive'],
  ['POST /rows:batchDelete', {}, 'destructive'],
  ['POST /devices/{id}/wipe', {}, 'destructive'],
  ['POST /accounts/{id}/deletion', {}, 'destructive'],
  ['POST /cache', { operationId: 'purgeEverything' }, 'destructive'],
  ['POST /bills/{id}', { summary: 'Permanently removes a bill' }, 'destructive'],
  [
    'POST /bills/{id}',
    { description: 'This endpoint allows you to destroy a bill.' },
    'destructive',
  ],
  ['PUT /members', { summary: 'Add, update or remove members' }, 'destructive'],
  ['POST /clientes/{id}/eliminar', {}, 'destructive'],
  ['POST /bills/{id}', { summary: '請求書の削除' }, 'destructive'],
  ['DELETE /bills/{id}', { operationId: 'getBill' }, 'destructive'],
  ['POST /boxes/{id}/exec', {}, 'write high'],
  ['POST /exec/{id}/start', {}, 'write high'],
  ['POST /power', { summary: 'Shuts down the server' }, 'write high'],
  ['POST /databases/{id}/query', { summary: 'Run a SQL statement' }, 'write high'],
  ['POST /hosts/{id}/commands', {}, 'write high'],
  ['POST /orders/search', {}, 'write'],
  ['POST /orders/{id}/cancel', {}, 'write'],
  ['POST /trash/{id}/restore', {}, 'write'],
  ['POST /evals', {}, 'write'],
  ['PUT /databases/{id}/sql_mode', {}, 'write'],
  ['GET /exec/{id}/json', { tags: ['Exec'], operationId: 'ExecInspect' }, 'read'],
  ['GET /exec/{id}', { summary: 'Get exec instance info' }, 'read'],
  ['GET /password/reset-status', {}, 'read'],
  ['GET /password/reset', { summary: 'Get the reset status' }, 'read'],
  ['GET /reset/status', {}, 'read'],
  ['GET /users/deleted', {}, 'read'],
  ['GET /trash', {}, 'read'],
  ['GET /scripts', {}, 'read'],
  ['GET /post/{id}', {}, 'read'],
  ['GET /importErrors', { operationId: 'import_errors', summary: 'Import Errors' }, 'read'],
  ['GET /build', { summary: 'Build information' }, 'read'],
  [
    'GET /songs/{id}/mix',
    { operationId: 'getInstantMix', summary: 'Creates a playlist from a song' },
    'read',
  ],
])('%s %j is %s', async (key, operation, kind) => {
  const [capability] = (await importOf({ [key]: operation })).capabilities;
  expect(kindOf(capability)).toBe(kind);
  expect(capability.exposed).toBe(!kind.startsWith('destructive'));
});

test.each([
  ['POST /notes.delete', 'destructive'],
  ['GET /session.revoke', 'write high'],
  ['POST /boxes/{id}/exec', 'write high'],
])('renaming %s keeps it %s', async (key, kind) => {
  const { capabilities } = await importOf(
    { [key]: {} },
    { manifest: { operations: { [key]: { id: 'plain.thing.get' } } } },
  );
  expect(capabilities.map(({ id }) => id)).toEqual(['plain.thing.get']);
  expect(capabilities.map(kindOf)).toEqual([kind]);
});

test('a document that stops saying "delete" lowers nothing', async () => {
  const lock = (await importOf({ 'POST /bills/{id}': { operationId: 'purgeBill' } })).lock();
  expect((await importOf({ 'POST /bills/{id}': {} }, { lock })).capabilities).toMatchObject([
    { destructive: true, exposed: false },
  ]);
});

test('a search by POST reads only once the manifest gives a reason', async () => {
  const importWith = (settings) =>
    importOf(
      { 'POST /orders/search': {} },
      { manifest: { operations: { 'order.order.search': settings } } },
    );
  expect(await importWith({ mutates: false })).toMatchObject({
    capabilities: [{ mutates: true }],
    problems: [{ message: expect.stringContaining('reason') }],
  });
  expect(await importWith({ mutates: false, reason: 'It only searches.' })).toMatchObject({
    capabilities: [{ mutates: false }],
    problems: [],
  });
});
