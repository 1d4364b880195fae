import { expect, test } from 'vitest';
import { importOf, object, query, reply } from './documents.js';

const text = { type: 'string' };
const list = { type: 'array', items: object({ id: text }) };
const more = { type: 'boolean' };
const page = query('page', 'integer');

const CASES = [
  [[page], reply(list, { headers: { Link: { schema: text } } }), { style: 'link' }],
  [
    [page],
    reply(object({ next: { ...text, format: 'uri' }, results: list })),
    { style: 'link', next: 'next', items: 'results' },
  ],
  [
    [],
    reply(object({ '@odata.nextLink': text, value: list })),
    { style: 'link', next: '"@odata.nextLink"', items: 'value' },
  ],
  [
    [query('page_token')],
    reply(object({ nextPageToken: text, orders: list, warnings: list })),
    { style: 'cursor', argument: 'pageToken', next: 'nextPageToken', items: 'orders' },
  ],
  [
    [query('cursor')],
    reply(object({ meta: object({ next_cursor: text }), rows: list })),
    { style: 'cursor', argument: 'cursor', next: 'meta.next_cursor', items: 'rows' },
  ],
  [
    [query('after')],
    reply(object({ has_more: more, data: list })),
    { style: 'cursor', argument: 'after', next: 'data[-1].id', more: 'has_more', items: 'data' },
  ],
  [
    [query('after')],
    reply(object({ has_more: more, next: text, data: list })),
    { style: 'cursor', argument: 'after', next: 'next', more: 'has_more', items: 'data' },
  ],
  [
    [query('starting_after')],
    reply(list),
    { style: 'cursor', argument: 'startingAfter', next: '[-1].id' },
  ],
  [
    [query('offset', 'integer')],
    reply(object({ data: object({ hits: list }) })),
    { style: 'offset', argument: 'offset', items: 'data.hits' },
  ],
  [[page], reply(list), { style: 'page', argument: 'page' }],
  [
    [query('page', 'integer', { default: 0 })],
    reply(list),
    { style: 'page', argument: 'page', first: 0 },
  ],
  [
    [query('continuationToken')],
    reply(list, { headers: { 'X-MS-ContinuationToken': { schema: text } } }),
    { style: 'cursor', argument: 'continuationToken', nextHeader: 'x-ms-continuationtoken' },
  ],
  [
    [query('skip', 'integer')],
    reply(list, { headers: { 'X-Total-Count': { schema: text } } }),
    { style: 'offset', argument: 'skip', totalHeader: 'x-total-count' },
  ],
  [
    [query('offset', 'integer')],
    reply(object({ points: list, next_page_offset: { type: 'integer' } })),
    { style: 'cursor', argument: 'offset', next: 'next_page_offset', items: 'points' },
  ],
  [
    [query('continue'), query('limit', 'integer')],
    reply(
      object({
        apiVersion: text,
        kind: text,
        items: list,
        metadata: object({ continue: text, selfLink: text }),
      }),
    ),
    { style: 'cursor', argument: 'continue', next: 'metadata.continue', items: 'items' },
  ],
  [
    [query('página', 'integer')],
    reply(object({ itens: list })),
    { style: 'page', argument: 'pagina', items: 'itens' },
  ],
  [
    [query('seite', 'integer', { minimum: 1 })],
    { responses: { 200: { description: 'OK' } } },
    { style: 'page', argument: 'seite', first: 1 },
  ],
  [
    [query('startIndex', 'integer', { default: 1 })],
    reply(object({ schemas: { type: 'array', items: text }, Resources: list })),
    { style: 'offset', argument: 'startIndex', items: 'Resources', first: 1 },
  ],
  [
    [query('offset', 'integer', { description: 'The page of records to return' })],
    reply(list),
    { style: 'page', argument: 'offset' },
  ],
  [
    [],
    reply(object({ d: object({ results: list, __next: text }) })),
    { style: 'link', next: 'd.__next', items: 'd.results' },
  ],
  [
    [query('page_info', 'string', { description: "It can't be used with any other parameter." })],
    reply(object({ payload: object({ orders: list, NextToken: text }) })),
    {
      style: 'cursor',
      argument: 'pageInfo',
      next: 'payload.NextToken',
      alone: true,
      items: 'payload.orders',
    },
  ],
  [
    [],
    reply(object({ data: list, pages: object({ next: { ...text, format: 'uri' } }) })),
    { style: 'link', next: 'pages.next', items: 'data' },
  ],
  [
    [query('pagination', 'object', object({ starting_after: text }))],
    reply(
      object({ data: list, pages: object({ next: object({ page: text, starting_after: text }) }) }),
    ),
    {
      style: 'cursor',
      argument: 'pagination.starting_after',
      next: 'pages.next.starting_after',
      items: 'data',
    },
  ],
  [
    [query('ExclusiveStartKey', 'object')],
    reply(object({ Items: list, LastEvaluatedKey: { type: 'object' } })),
    { style: 'cursor', argument: 'exclusiveStartKey', next: 'LastEvaluatedKey', items: 'Items' },
  ],
  [
    [],
    {
      ...reply(object({ a: list, b: list, 'on.ward': text })),
      'x-ms-pageable': { nextLinkName: 'on.ward', itemName: 'b' },
    },
    { style: 'link', next: '"on.ward"', items: 'b' },
  ],
  [
    [query('sheet_no', 'integer')],
    {
      ...reply(object({ rows: list, on: more })),
      'x-fern-pagination': {
        offset: '$request.sheet_no',
        results: '$response.rows',
        'has-next-page': '$response.on',
      },
    },
    { style: 'page', argument: 'sheetNo', more: 'on', items: 'rows' },
  ],
  [
    [query('since')],
    {
      ...reply(object({ rows: list })),
      'x-speakeasy-pagination': {
        type: 'cursor',
        inputs: [{ name: 'since', in: 'parameters', type: 'cursor' }],
        outputs: { nextCursor: '$.rows[-1].created_at' },
      },
    },
    { style: 'cursor', argument: 'since', next: 'rows[-1].created_at', items: 'rows' },
  ],
  [
    [query('find', 'object', object({ cursorPaging: object({ cursor: text }) }))],
    reply(object({ calls: list, records: object({ cursor: text, totalRecords: text }) })),
    {
      style: 'cursor',
      argument: 'find.cursorPaging.cursor',
      next: 'records.cursor',
      items: 'calls',
    },
  ],
  [
    [query('page', 'object', object({ number: { type: 'integer' } }))],
    reply(list),
    { style: 'page', argument: 'page.number' },
  ],
  [
    [query('from', 'integer'), query('size', 'integer')],
    reply(list),
    { style: 'offset', argument: 'from' },
  ],
  [
    [query('from', 'integer'), query('limit', 'integer')],
    reply(object({ results: list, next: { type: 'integer' } })),
    { style: 'cursor', argument: 'from', next: 'next', items: 'results' },
  ],
  [[query('continuationToken')], reply(list), undefined],
  [[page], reply(object({ id: text, tags: list })), undefined],
  [[page], reply(object({ data: object({ id: text, tags: list }) })), undefined],
  [[query('after')], reply(list), undefined],
  [[page], reply(object({ text })), undefined],
  [[page], reply(object({ cats: list, dogs: list })), undefined],
];
const operations = Object.fromEntries(
  CASES.map(([parameters, responses], index) => [
    `GET /things${index}`,
    { parameters, ...responses },
  ]),
);
const pagingOf = ({ capabilities }) => capabilities.map(({ signature }) => signature.paging);

test('each style is found in the document, and the proposed rules give the same', async () => {
  const imported = await importOf(operations);
  const wanted = CASES.map(([, , paging]) => paging);
  expect(pagingOf(imported)).toEqual(wanted);
  expect(
    pagingOf(await importOf(operations, { manifest: { paging: imported.suggestedPaging() } })),
  ).toEqual(wanted);
});

test('an argument that is text counts pages only if something says so', async () => {
  const orders = { 'GET /orders': { parameters: [query('page')], ...reply(list) } };
  const paging = [{ style: 'page', argument: 'page' }];
  expect(pagingOf(await importOf(orders))).toEqual([undefined]);
  expect(pagingOf(await importOf(orders, { manifest: { paging } }))).toEqual(paging);
});

test.each([
  [{ style: 'link', next: 'links.next' }, 'fits no operation'],
  [{ style: 'page', argument: 'page', items: 'rows' }, 'fits no operation'],
  [{ style: 'page', argument: 'pagee' }, 'Did you mean "page"'],
])('the rule %j is an error', async (rule, message) => {
  const orders = { 'GET /orders': { parameters: [page], ...reply(list) } };
  const { problems } = await importOf(orders, { manifest: { paging: [rule] } });
  expect(problems).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test.each([
  [{ paging: [] }, undefined],
  [{ operations: { 'GET /orders': { paging: false } } }, undefined],
  [{ fixed: { page: 1 } }, undefined],
  [{ operations: { 'GET /orders': { mutates: true } } }, undefined],
  [{ operations: { 'GET /orders': { paging: { style: 'link' } } } }, { style: 'link' }],
  [
    { paging: [{ style: 'page', argument: 'page', first: 0 }] },
    { style: 'page', argument: 'page', first: 0 },
  ],
  [
    { operations: { 'GET /orders': { arguments: { page: 'sheet' } } } },
    { style: 'page', argument: 'sheet' },
  ],
])('under %j the paging is %j', async (manifest, paging) => {
  expect(
    pagingOf(
      await importOf({ 'GET /orders': { parameters: [page], ...reply(list) } }, { manifest }),
    ),
  ).toEqual([paging]);
});
