import fc from 'fast-check';
import { expect, test } from 'vitest';
import { declareTool } from '../../generator/declare/tool.js';
import {
  capabilityIdToServiceMethod,
  isCanonicalCapabilityId,
  RESERVED_DOMAINS,
} from '../../runtime/core/names.js';
import { byEndpoint, importOf } from './documents.js';

const idsOf = async (operations) =>
  Object.fromEntries(
    Object.entries(byEndpoint((await importOf(operations)).capabilities)).map(([key, { id }]) => [
      key,
      id,
    ]),
  );

const ONE_OBJECT = {
  200: { content: { 'application/json': { schema: { properties: { id: { type: 'string' } } } } } },
};

const notify = (name, summary) => ({
  tags: ['notifications'],
  operationId: `notify${name}`,
  summary,
});

/** Each row is an endpoint, its id, and what else the document says of it. */
const STYLES = {
  'a summary that orders and counts the nouns': [
    [
      'GET /sites/{id}/policies/backup',
      'site.backup_policy.get',
      { summary: 'Get the backup policy' },
    ],
    ['DELETE /sites/{id}/mirrors', 'site.mirror.remove', { summary: 'Remove a site mirror' }],
    ['PUT /user/starred/{site}', 'user.starred_site.star', { summary: 'Star the given site' }],
  ],
  'bare REST': [
    ['GET /v1/orders', 'order.order.list'],
    ['POST /v1/orders', 'order.order.create', { summary: 'Issue an order' }],
    ['DELETE /v1/orders', 'order.all_orders.delete'],
    ['GET /v1/orders/{id}', 'order.order.get'],
    ['PUT /v1/orders/{id}', 'order.order.replace'],
    ['PATCH /v1/orders/{id}', 'order.order.update'],
    ['POST /v1/orders/{id}/cancel', 'order.order.cancel'],
    ['GET /v1/orders/search', 'order.order.search'],
    ['GET /v1/orders/latest', 'order.latest_order.get'],
    ['POST /v1/orders/{id}/line-items/{item}', 'order.line_item.update'],
    ['GET /v1/order_batches', 'order.batch.list'],
    ['GET /v1/addresses', 'address.address.list'],
    ['POST /v1/jobs/{id}:pause', 'job.job.pause'],
  ],
  'paths with words that name nothing': [
    ['POST /hosts/{id}/actions/boot', 'host.host.boot'],
    ['GET /apis/storage.acme.io/v1/drivers', 'storage.driver.list'],
    ['GET /providers/Acme.Compute/disks', 'disk.disk.list'],
    ['GET /cookies', 'cookie.cookie.list', { tags: ['Api20200101Cookie'] }],
    ['POST /#Action=CancelTask', 'task.task.cancel', { operationId: 'POST_CancelTask' }],
  ],
  'collections in the singular': [
    ['GET /ticket', 'ticket.ticket.list', { summary: 'Get all tickets' }],
    ['GET /ticket/{id}', 'ticket.ticket.get'],
    ['GET /home/discover', 'home.discover.list'],
    ['PUT /home/discover', 'home.multiple_discover.update'],
    ['PUT /home/discover/{id}', 'home.discover.update'],
  ],
  'dotted calls': [
    ['POST /notes.delete', 'note.note.delete', { tags: ['notes'], operationId: 'notes_delete' }],
    ['POST /notes.setColour', 'note.colour.set', { tags: ['notes'] }],
    ['GET /staff.desks.list', 'staff.desk.list', { tags: ['staff.desks'] }],
    [
      'GET /staff.desks.reserved.list',
      'staff.reserved_desk.list',
      { tags: ['staff.desks.reserved'] },
    ],
  ],
  'verbs that only the operationId knows': [
    ['PUT /Bills', 'bill.bill.create', { operationId: 'createBills' }],
    ['POST /Bills', 'bill.bill.upsert', { operationId: 'updateOrCreateBills' }],
    ['POST /Bills/{BillID}', 'bill.bill.delete', { operationId: 'deleteBill' }],
    ['GET /Bills/{BillID}/Files/{FileID}', 'bill.file.get', { operationId: 'getBillFileById' }],
    [
      'GET /Bills/{BillID}/Files/{FileName}',
      'bill.file_by_name.get',
      { operationId: 'getBillFileByName' },
    ],
  ],
  'operationIds from frameworks': [
    [
      'GET /api/items/{item_id}',
      'item.item.get',
      { operationId: 'read_item_api_items__item_id__get' },
    ],
    ['POST /api/items/{id}', 'item.item.update', { operationId: 'PostItemsId' }],
    [
      'PUT /api/pets/{id}/owner',
      'pet.owner.assign',
      { tags: ['pet-controller'], operationId: 'assignOwnerUsingPUT_1' },
    ],
    [
      'DELETE /api/cats/{id}',
      'cat.cat.remove',
      { tags: ['CatService'], operationId: 'CatsController_removeCat' },
    ],
  ],
  'one resource in several scopes': [
    ['GET /teams/{team}/builds/secrets', 'build.team_secret.list', { tags: ['builds'] }],
    [
      'DELETE /teams/{team}/builds/secrets/{name}',
      'build.team_secret.delete',
      { tags: ['builds'] },
    ],
    ['GET /sites/{site}/builds/secrets', 'build.site_secret.list', { tags: ['builds'] }],
  ],
  'rivals on one path': [
    ['GET /v1/tags', 'tag.tag.list'],
    ['GET /v2/tags', 'tag.tag_v2.list'],
    ['PUT /files/{id}', 'file.file.update'],
    ['PUT /files/{id}#owner', 'file.file_owner.update'],
    ['GET /logs/search', 'log.log.search'],
    ['POST /logs/search', 'log.log_via_post.search'],
  ],
  'a verb that opens every operationId of a tag': [
    ['GET /notifications', 'notification.notification.list', notify('GetList', 'List threads')],
    [
      'PUT /notifications',
      'notification.notification.mark_read',
      notify('ReadList', 'Mark as read'),
    ],
    [
      'GET /notifications/new',
      'notification.notification.check',
      notify('NewAvailable', 'Check if unread notifications exist'),
    ],
    ['GET /notifications/all', 'notification.all_notification.delete', notify('Delete', 'Get rid')],
  ],
  'a second way to one resource': [
    ['POST /user/repos', 'repository.repository.create', { tags: ['repository'] }],
    ['GET /repos/{owner}/{repo}', 'repository.repository.get', { tags: ['repository'] }],
    ['DELETE /repos/{owner}/{repo}', 'repository.repository.delete', { tags: ['repository'] }],
    [
      'GET /repositories/{id}',
      'repository.repository_by_id.get',
      { tags: ['repository'], operationId: 'repoGetByID' },
    ],
  ],
  'tags that name no subject': [
    ['GET /private/trials/{id}', 'trial.trial.get', { tags: ['private'] }],
    ['GET /records/{id}', 'record.record.get', { tags: ['API calls'] }],
    ['POST /boxes/{id}/pause', 'box.box.pause', { tags: ['Single boxes'] }],

    [
      'GET /payment_methods/{id}',
      'payment_method.payment_method.get',
      { tags: ['Payment Methods'] },
    ],
  ],
  'POSTs that create nothing': [
    ['POST /funds/risk', 'fund.risk.compute', { description: 'Compute the risk of a fund.' }],
    ['POST /names/origin', 'name.origin.deduce', { summary: 'Deduce the origin' }],
    ['POST /forms/{id}/verify', 'form.form.verify', { operationId: 'updateForm' }],
    ['POST /drafts/{id}/compare_versions', 'draft.version.compare'],
    [
      'POST /rooms/{id}/key',
      'room.key.create',
      { summary: 'Key', description: 'Returns a new key.' },
    ],
  ],
  'paths that read like sentences': [
    ['GET /GamesByDate/{date}', 'game.game_by_date.get', { summary: 'Get games by date' }],

    ['GET /trains/byCRS/{code}', 'train.train_by_crs.get'],
    ['GET /tracks', 'track.track.list', { summary: 'Performs a track search' }],
  ],
  'words that are run together': [
    ['PUT /agents/{id}/set/cleansession/{on}', 'agent.clean_session.set', { summary: 'Set it' }],
    ['POST /agents/{id}/cleancache', 'agent.cache.clean'],
    ['GET /shops/{id}/mapping', 'shop.mapping.get'],
    ['GET /settings/getdictionary', 'settings.dictionary.get'],
    ['GET /teams/{id}/teammembers', 'team.member.list'],
    ['GET /shops/{id}/pricerules', 'shop.price_rule.list'],
    ['GET /shops/{id}/frobwidgets', 'shop.frob_widget.list', { operationId: 'listFrobWidgets' }],
    ['POST /shops/{id}/closeall', 'shop.all_shop.close', { summary: 'Close all branches' }],
    ['GET /shops/{id}/webhooks', 'shop.webhook.list', { operationId: 'listWebHooks' }],
    ['GET /shops/{id}/overview', 'shop.overview.get', { summary: 'View sales over time' }],
  ],
  'compounds stay whole': [
    ['GET /piggy-banks/{id}', 'piggy_bank.piggy_bank.get'],
    ['GET /piggy-banks/{id}/events', 'piggy_bank.event.list'],
    ['GET /repos/{id}/branches', 'repository.branch.list', { tags: ['repository'] }],
  ],
  'words that are no things': [
    ['PUT /applications/my', 'application.my_application.update'],
    ['GET /carts/mine/items', 'cart.my_item.list'],
    ['GET /meals/today', 'today.meal.list', { tags: ['today'], summary: 'List meals' }],
    ['GET /templates/email', 'template.email.list', { summary: 'List email templates' }],
    ['GET /fossils/all', 'fossil.fossil.list', { summary: 'List fossils' }],
    ['POST /login', 'login.session.login'],
  ],
  'lists and verbs': [
    ['GET /users/{id}/followers', 'user.follower.list', { responses: ONE_OBJECT }],
    ['GET /users/{id}/limits', 'user.limits.get', { responses: ONE_OBJECT }],
    ['GET /users/{id}', 'user.user.get', { operationId: 'listUser', responses: ONE_OBJECT }],
    ['POST /flows/filter', 'flow.flow.list', { operationId: 'read_flows_flows_filter_post' }],
    ['POST /flows/paginate', 'flow.flow.paginate', { summary: 'Paginate Flows' }],
    [
      'POST /hosts/{id}/refresh',
      'host.host.refresh',
      { operationId: 'createRefresh', summary: 'Refresh it' },
    ],
    ['POST /calls/{id}/unhold', 'call.call.unhold'],
    ['DELETE /shoppers/{id}', 'shopper.shopper.delete', { summary: 'Request the deletion of it' }],
    ['PUT /notes/{id}/read', 'note.note.mark_read', { operationId: 'markNoteRead' }],
  ],
  'a whole collection beside one item': [
    ['DELETE /tags/{id}', 'tag.tag.delete'],
    ['DELETE /tags', 'tag.all_tags.delete', { summary: 'Delete all tags' }],
    ['PATCH /tags/{id}', 'tag.tag.update'],
    ['PATCH /tags', 'tag.multiple_tags.update', { summary: 'Update a list of tags' }],
    ['GET /tags/{id}', 'tag.tag.get'],
    ['GET /tags/{owner}/{name}', 'tag.tag_by_name.get'],
  ],
  'other scripts and reserved words': [
    ['GET /invoices', 'invoice.invoice.list', { tags: ['請求書'], summary: '請求書の一覧' }],
    ['GET /заказы/{id}', 'zakazy.zakazy.get'],
    ['GET /help/topics', 'help_api.topic.list'],
    ['GET /2fa/codes', 'two_fa.code.list'],
    ['POST /keys/{id}/2fa', 'key.key.two_fa', { summary: '2fa a key' }],
    ['GET /', 'api.api.get'],
  ],
};

test.each(Object.entries(STYLES))('%s', async (_, rows) => {
  const ids = await idsOf(
    Object.fromEntries(rows.map(([key, , operation = {}]) => [key, operation])),
  );
  expect(ids).toEqual(Object.fromEntries(rows.map(([key, id]) => [key, id])));
});

test('a word that only looks like a verb raises no flag, and a real one still does', async () => {
  const { capabilities } = await importOf({
    'GET /notifications': notify('GetList', 'List threads'),
    'GET /notifications/new': notify('NewAvailable', 'Check if unread notifications exist'),
    'GET /notifications/team': notify('Team', 'Notify the team'),
    'GET /notifications/old': notify('DeleteOld', 'Get rid of old ones'),
    'PUT /agents/{id}/set/cleansession/{on}': { summary: 'Set the session' },
    'POST /agents/{id}/cleancache': {},
  });
  const pathsWith = (flag) =>
    capabilities
      .filter((capability) => capability[flag])
      .map(({ http }) => http.path)
      .sort();
  expect(pathsWith('destructive')).toEqual(['/agents/{id}/cleancache', '/notifications/old']);
  expect(pathsWith('mutates')).toContain('/notifications/team');
  expect(pathsWith('mutates')).not.toContain('/notifications/new');
});

test("a new tool's name fits the clients' limits together with the app's", async () => {
  const operations = {
    'GET /subscription-schedules/{id}/promotional-campaign-adjustments': {},
    'GET /subscription-schedules/{id}/promotional-coupon-adjustments': {},
  };
  for (const app of ['shop', 'accounts-receivable-eu']) {
    const ids = (await importOf(operations, { app })).capabilities.map(({ id }) => id);
    expect(new Set(ids).size).toBe(2);
    for (const id of ids) {
      expect(`mcp__${app}__${id}`.length).toBeLessThanOrEqual(64);
      expect(id).toMatch(/^(?:subscription_)?schedule\.\w*adjustment\w*\.list$/);
    }
  }
});

test("the search tools' names stay free", async () => {
  expect(Object.values(await idsOf({ 'GET /catalog/capabilities/search': {} }))).toEqual([
    expect.not.stringMatching(/^catalog\.capability\./),
  ]);
});

test("the API's own verbs are its added actions", async () => {
  const { actions } = await importOf({
    'POST /orders/{id}/cancel': {},
    'PUT /orders/{id}/merge': {},
    'GET /orders': {},
  });
  expect(actions).toEqual(['cancel', 'merge']);
});

test.each([
  [
    { summary: 'List orders.', description: 'Newest first.' },
    'List orders',
    'List orders.\n\nNewest first.',
  ],
  [
    { summary: 'List orders', description: 'List orders, newest first.' },
    'List orders',
    'List orders, newest first.',
  ],
  [
    { description: '<p>Lists <code>open</code> orders. Paid &amp; unpaid.</p>' },
    'Lists `open` orders',
    'Lists `open` orders. Paid & unpaid.',
  ],
  [
    { summary: 'See [orders](https://example.com/a)', deprecated: true },
    'See orders',
    'Deprecated. See [orders](https://example.com/a)',
  ],
  [{ description: '<note> <p>Slow.</p> </note>' }, 'Slow', 'Slow.'],
  [{ summary: 'Give <id> here' }, 'Give <id> here', 'Give <id> here'],
  [{}, 'List order', 'List order (GET /orders).'],
])('the texts of %j', async (operation, title, description) => {
  expect((await importOf({ 'GET /orders': operation })).capabilities).toMatchObject([
    { title, description },
  ]);
});

test('a tool says once that it is deprecated', async () => {
  const operation = { summary: 'List orders', deprecated: true };
  for (const settings of [{}, { description: 'List orders' }]) {
    const manifest = { operations: { 'GET /orders': settings } };
    const [capability] = (await importOf({ 'GET /orders': operation }, { manifest })).capabilities;
    const tool = declareTool({ ...capability, ...capability.signature }, () => undefined);
    expect(tool.description).toBe('Deprecated. List orders');
  }
});

test('long texts are cut at a word', async () => {
  const [{ title, description }] = (
    await importOf({ 'GET /orders': { description: 'word '.repeat(2000) } })
  ).capabilities;
  expect(title).toMatch(/^(word ){10,15}word…$/);
  expect(description).toMatch(/^(word ){350,379}word…$/);
});

test('any document gives valid ids with distinct public names, in any order', async () => {
  const known = [
    'a',
    'a_b',
    'b',
    'b1',
    'b_1',
    '1',
    '22',
    'users',
    'user',
    'mcp',
    'catalog',
    'capability',
    'delete',
    'v2',
    '名',
    '🙂',
    '{id}',
    '{a}.{b}',
  ];
  const word = fc.constantFrom(...known, 'x'.repeat(70), 'very_long_name_'.repeat(9), '#x', '?a=b');
  const key = fc
    .tuple(fc.constantFrom('GET', 'POST', 'PUT', 'DELETE'), fc.array(word, { maxLength: 4 }))
    .map(([method, words]) => `${method} /${words.join('/')}`);
  const text = fc.oneof(word, fc.string({ unit: 'grapheme' }));
  const operation = fc.record(
    { operationId: text, summary: text, tags: fc.array(text, { maxLength: 2 }) },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.asyncProperty(
      fc.dictionary(key, operation, { maxKeys: 40, size: 'max' }),
      async (operations) => {
        const { capabilities, actions } = await importOf(operations);
        expect(capabilities).toHaveLength(Object.keys(operations).length);
        for (const { id } of capabilities) {
          expect(
            isCanonicalCapabilityId(id, actions) &&
              id.length <= 50 &&
              !RESERVED_DOMAINS.includes(id.split('.')[0]),
            id,
          ).toBe(true);
        }
        expect(new Set(capabilities.map(({ id }) => capabilityIdToServiceMethod(id))).size).toBe(
          capabilities.length,
        );
        expect(await idsOf(Object.fromEntries(Object.entries(operations).toReversed()))).toEqual(
          await idsOf(operations),
        );
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});
