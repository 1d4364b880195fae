import { expect, test } from 'vitest';
import { PAGE as PAGE_KEY } from '../../plugins/paging/index.js';
import { readPages } from '../../runtime/core/lists.js';
import { mockApi } from '../support/api.js';
import { inTurn, keyIn, rig } from './rig.js';

const ITEMS = [1, 2, 3, 4, 5];
const two = (from) => ITEMS.slice(from, from + 2);

async function walk(
  paging,
  respond,
  { input = {}, type = 'integer', route = 'GET /x', ...options } = {},
) {
  const parameters = [{ in: 'query', name: 'at', schema: { type } }];
  const at = ({ url }) => Number(new URL(url, 'http://127.0.0.1').searchParams.get('at'));
  const { runtime, callOf, requests } = await rig(route, {
    parameters,
    capability: { paging },
    respond: (request) => respond(at(request)),
    ...options,
  });
  const items = [];
  let error = '';
  try {
    for await (const page of readPages(runtime, callOf(input))) items.push(...page);
  } catch ({ message }) {
    error = message;
  }
  return { items, error, urls: requests.map(({ url }) => url) };
}

const byHeader = (at) => ({
  json: two(at),
  headers: at < 4 ? { link: `</x?at=${at + 2}>; rel="next"` } : {},
});
const byCursor = (at) => ({ json: { data: two(at), next: at < 4 ? at + 2 : '' } });
const CURSOR = { style: 'cursor', argument: 'at', items: 'data', next: 'next' };

test.each([
  [{ style: 'link' }, byHeader, 3],
  [undefined, byHeader, 3],
  [
    { style: 'link', items: 'data', next: 'next' },
    (at) => ({ json: { data: two(at), next: at < 4 ? `?at=${at + 2}` : null } }),
    3,
  ],
  [CURSOR, byCursor, 3],
  [
    { ...CURSOR, next: 'data[-1]', more: 'more' },
    (at) => ({ json: { data: two(at), more: at < 4 } }),
    3,
  ],
  [{ style: 'offset', argument: 'at' }, (at) => ({ json: two(at) }), 4],
  [
    { style: 'page', argument: 'at', first: 0, items: 'data' },
    (at) => ({ json: at < 3 ? { data: two(at * 2) } : {} }),
    4,
  ],
  [
    { style: 'page', argument: 'at' },
    (at) => (at > 3 ? { status: 404 } : { json: two(Math.max(at - 1, 0) * 2) }),
    5,
  ],
])('%j', async (paging, respond, count) => {
  for (const type of ['integer', 'string']) {
    const { items, error, urls } = await walk(paging, respond, { type });
    expect([items, error, urls.length]).toEqual([ITEMS, '', count]);
  }
});

test('starts where the caller says', async () => {
  expect(
    (
      await walk({ style: 'offset', argument: 'at' }, (at) => ({ json: two(at) }), {
        input: { at: 3 },
      })
    ).items,
  ).toEqual([4, 5]);
});

test('an empty page with a cursor is not the end, and a big cursor keeps its digits', async () => {
  const { items, urls } = await walk(
    CURSOR,
    inTurn({ body: '{"data":[],"next":9007199254740993}' }, { json: { data: [1] } }),
  );
  expect([items, urls[1]]).toEqual([[1], '/x?at=9007199254740993']);
});

const PAGE = { style: 'page', argument: 'at' };
const pages =
  (...lists) =>
  (at) => ({ json: lists[Math.max(at, 1) - 1] ?? [] });

test.each([
  ['an ignored offset', { style: 'offset', argument: 'at' }, () => ({ json: [1] }), [1]],
  ['the last page for any later one', PAGE, (at) => ({ json: [Math.min(at, 2)] }), [0, 1, 2]],
  ['the last page for its own cursor', CURSOR, (at) => ({ json: { data: [at], next: 7 } }), [0, 7]],
  [
    'a cursor of 0 at the end',
    CURSOR,
    (at) => ({ json: { data: two(at), next: at < 4 ? at + 2 : 0 } }),
    ITEMS,
  ],
  [
    'an address in place of the cursor',
    CURSOR,
    (at) => ({ json: { data: two(at), next: at < 4 ? `https://a.test/x?at=${at + 2}` : null } }),
    ITEMS,
  ],
  [
    'a link among those of the body',
    { style: 'link' },
    (at) => ({
      json: { rows: two(at), links: [{ rel: at < 4 ? 'next' : 'prev', href: `?at=${at + 2}` }] },
    }),
    ITEMS,
  ],
  [
    'a last page that leaves its list out',
    CURSOR,
    (at) => ({ json: { kind: 'list', code: 0, ...(!at && { data: [1], next: 1 }) } }),
    [1],
  ],
  ['two equal pages', PAGE, pages([1], [1], [2]), [1, 1, 2]],
  ['everything, then a part of it', PAGE, pages([1, 2, 3], [3]), [1, 2, 3]],
  [
    'pages that count from 0',
    { ...PAGE, items: 'data' },
    (at) => ({ json: { page: at, data: two(at * 2) } }),
    ITEMS,
  ],
  [
    'a total that is only the length of the page',
    PAGE,
    (at) => ({ ...pages([1, 2], [3, 4])(at), headers: { 'x-total-count': 2 } }),
    [1, 2, 3, 4],
  ],
  [
    'a total that is ignored',
    { ...CURSOR, total: false },
    () => ({ json: { data: [1], total: 9 } }),
    [1],
  ],
])('%s gives the whole list', async (_, paging, respond, items) => {
  expect(await walk(paging, respond)).toMatchObject({ items, error: '' });
});

test.each([
  [
    'an error of any shape in place of a page',
    CURSOR,
    inTurn({ json: { data: [1], next: 1 } }, { json: { title: 'Upstream unavailable' } }),
    1,
  ],
  [
    'an empty list under another status code',
    CURSOR,
    inTurn({ json: { code: 0, data: [1], next: 1 } }, { json: { code: 50001, data: [] } }),
    1,
  ],
  ['an ignored cursor', CURSOR, () => ({ json: { data: [1], next: 7 } }), 1],
  ['cursors in a ring', CURSOR, (at) => ({ json: { data: [at], next: (at % 2) + 1 } }), 3],
  ['a link to itself', { style: 'link' }, () => byHeader(0), 2],
  ['a page of records that comes twice', PAGE, pages([{ id: 1 }], [{ id: 1 }], [{ id: 3 }]), 1],
  [
    'a total in a named header',
    { style: 'link', totalHeader: 'Rows' },
    () => ({ json: [1], headers: { rows: 2 } }),
    1,
  ],
])('%s is an error that says how far it got', async (_, paging, respond, count) => {
  const { items, error } = await walk(paging, respond);
  expect([items.length, error]).toEqual([count, expect.stringContaining(`after ${count} item`)]);
});

const ROWS = [1, 2, 3, 4, 5, 6, 7].map((id) => ({ id }));
const three = (from, rows = ROWS) => rows.slice(from, from + 3);
const OFFSET = { style: 'offset', argument: 'at' };
const fromOne = (at) => three(Math.max(at - 1, 0));

test.each([
  ['offsets from 1, by the rule', { ...OFFSET, first: 1 }, (at) => fromOne(at), ['', 4, 7, 8]],
  [
    'offsets from 1, by the reply',
    OFFSET,
    (at) => ({ startIndex: at || 1, Resources: fromOne(at) }),
    ['', 4, 7, 8],
  ],
  ['offsets from 1 that nothing tells of', OFFSET, (at) => fromOne(at), ['', 3, 6, 8]],
  ['pages from 0 that nothing tells of', PAGE, (at) => three(at * 3), ['', 1, 2, 3]],
  [
    'pages from 1 that say so',
    PAGE,
    (at) => ({ pagina: at || 1, itens: three(((at || 1) - 1) * 3) }),
    ['', 2, 3, 4],
  ],
  [
    'a cursor that includes its own item',
    { ...CURSOR, next: 'data[-1].id' },
    (at) => ({ data: fromOne(at) }),
    ['', 3, 5, 7],
  ],
])('%s give each item once', async (_, paging, respond, places) => {
  const { items, error, urls } = await walk(paging, (at) => ({ json: respond(at) }));
  expect([items, error]).toEqual([ROWS, '']);
  expect(urls).toEqual(places.map((place) => (place ? `/x?at=${place}` : '/x')));
});

test('a record that was changed and pushed onto the next page comes once', async () => {
  const grown = [{ id: 0 }, ...ROWS].map((row) => ({ ...row, done: row.id < 4 }));
  const { items } = await walk(OFFSET, (at) => ({ json: three(at, at ? grown : ROWS) }));
  expect(items.map(({ id }) => id)).toEqual([1, 2, 3, 4, 5, 6, 7]);
});

test('a 404 with no body ends a list, after a full page too', async () => {
  const respond = (at) => (at > 3 ? { status: 404, body: '' } : { json: three(at) });
  expect(await walk(OFFSET, respond)).toMatchObject({ items: ROWS.slice(0, 6), error: '' });
});

test.each([
  [{ 1: { name: 'a' }, 2: { name: 'b' } }, 'no list'],
  [{ data: { cats: ROWS, dogs: ROWS }, status: { toString: 1 } }, 'no list'],
  [{ rows: ROWS, notices: ['Hello'] }, 'another list'],
])('with no rule for the items, %j does not pass for a whole list', async (json, why) => {
  const { error } = await walk(OFFSET, (at) => ({ json: at ? { notices: ['Hello'] } : json }));
  expect(error).toContain(why);
});

test('records of different kinds may share ids', async () => {
  const rows = ['issue', 'pull'].flatMap((type) => three(0).map((row) => ({ ...row, type })));
  expect((await walk(OFFSET, (at) => ({ json: three(at, rows) }))).items).toEqual(rows);
});

test.each([
  [{ status: 404, json: { error: 'No backend' } }, 404],
  [{ status: 404, headers: { 'content-type': 'text/html' }, body: '<h1>Not Found</h1>' }, 404],
  [{ body: '' }, 'empty'],
])('%j after a full page ends the list only if the rule says so', async (reply, end) => {
  const respond = (at) => (at > 3 ? reply : { json: three(at) });
  expect((await walk(OFFSET, respond)).error).toContain('not whole: it stopped after 6 items');
  expect(await walk({ ...OFFSET, end }, respond)).toMatchObject({
    items: ROWS.slice(0, 6),
    error: '',
  });
  const afterShortPage = (at) => (at > 6 ? reply : { json: three(at) });
  expect(await walk(OFFSET, afterShortPage)).toMatchObject({ items: ROWS, error: '' });
});

test.each([
  [{ argument: 'page.after' }, { key: 1 }, { text: 'a', page: { size: 2, after: { key: 1 } } }],
  [{ argument: 'page', alone: true }, { id: 'c' }, { page: { id: 'c' } }],
])('a cursor in the body, under %j', async (rule, cursor, sent) => {
  const { runtime, callOf, requests } = await rig('POST /x', {
    parameters: ['text', 'page'].map((name) => ({ in: 'body', name })),
    body: { contentType: 'application/json', encoding: 'json' },
    capability: { paging: { style: 'cursor', next: 'd.next', ...rule }, mutates: false },
    respond: inTurn(
      { json: { d: { results: [1], next: cursor } } },
      { json: { d: { results: [2] } } },
    ),
  });
  const input = { text: 'a', ...(!rule.alone && { page: { size: 2 } }) };
  const pages = [];
  for await (const page of readPages(runtime, callOf(input))) pages.push(page);
  expect([pages, JSON.parse(requests[1].body)]).toEqual([[[1], [2]], sent]);
});

test('of a link that names the host behind a proxy, only the query is used', async () => {
  const inner = await mockApi();
  for (const address of [`${inner.origin}/x`, `${inner.origin}/v1/x/`, '/x']) {
    const respond = (at) => ({ json: { data: [at], next: at ? null : `${address}?at=2` } });
    const { items, urls } = await walk({ style: 'link', next: 'next' }, respond, {
      basePath: '/api',
    });
    expect([items, urls, inner.requests]).toEqual([[0, 2], ['/api/x', '/api/x?at=2'], []]);
  }
});

test.each([
  [{ rows: ROWS, total: 20 }, 'There are more pages'],
  [{ payload: { rows: ROWS, has_more: true } }, 'There are more pages'],
  [{ items: ROWS, metadata: { continue: 'c' } }, 'There may be more'],
  [{ rows: ROWS, total: 7 }, undefined],
  [{ rows: ROWS, next_cursor: null }, undefined],
  [{ id: 1, lines: ROWS, total: 99, next_billing_date: '2027-01-01' }, undefined],
  [ROWS, undefined],
])('with no rule, the note on %j is: %s', async (json, note) => {
  const { call } = await rig('GET /x', { respond: () => ({ json }) });
  expect((await call()).meta?.notes).toEqual(note && [expect.stringContaining(note)]);
});

test('a single record is not an empty list', async () => {
  expect((await walk(CURSOR, () => ({ json: { id: 1 } }))).error).toContain('no list');
});

test('a search by POST follows a link to another path with a GET', async () => {
  const paging = { style: 'link', items: 'data', next: 'next' };
  const { runtime, callOf, requests } = await rig('POST /x', {
    capability: { paging, mutates: false },
    respond: inTurn({ json: { data: [1], next: '/x/next?at=1' } }, { json: { data: [2] } }),
  });
  for await (const page of readPages(runtime, callOf())) expect(page).toHaveLength(1);
  expect(requests.map(({ method }) => method)).toEqual(['POST', 'GET']);
});

test('an error under a 200 is not the end of the list', async () => {
  const { items, error } = await walk(
    CURSOR,
    inTurn(byCursor(0), { json: { ok: false, error: 'ratelimited' } }),
  );
  expect([items, error]).toEqual([[1, 2], expect.stringContaining('ratelimited')]);
});

test('a link to another origin is an error, since the list is not whole', async () => {
  const other = await mockApi();
  const { items, error } = await walk({ style: 'link' }, () => ({
    json: [1],
    headers: { link: `<${other.origin}/x>; rel=next` },
  }));
  expect([items, error.includes('not followed'), other.requests]).toEqual([[1], true, []]);
});

test.each([
  ['query', 'GET /x', '/x?key=the-real-key&at=2', '/x?at=2&key=the-real-key'],
  ['query', 'GET /x', '/x?at=2', '/x?at=2&key=the-real-key'],
  ['path', 'GET /x/{key}', '/x/the-real-key?at=2', '/x/the-real-key?at=2'],
])('a credential in the %s reaches the next page', async (location, route, next, url) => {
  const options = { route, api: keyIn(location, 'key'), env: { TOKEN: 'the-real-key' } };
  const { urls } = await walk(
    { style: 'link', items: 'data', next: 'next' },
    inTurn({ json: { data: [1], next } }, { json: {} }),
    options,
  );
  expect(urls[1]).toBe(url);
});

test.each([
  [{ ...CURSOR, items: 'rows' }, 'GET /x', 'paging.items'],
  [CURSOR, 'POST /x', 'changes data'],
  [undefined, 'GET /x', 'no paging'],
])('%j on %s is refused', async (paging, route, why) => {
  expect((await walk(paging, byCursor, { route })).error).toContain(why);
});

test.each([
  ['</p?page=1>; rel="prev" , </p?page=3>; rel="next"', '/p?page=3'],
  ['</a.css>; rel=preload; crossorigin, </p?page=2>; rel="next"', '/p?page=2'],
  ['<?page=1>; rel="prev", <?ids=1,2>; title="a, b"; rel="next last"', '/x?ids=1,2'],
  [['</a>; rel=first', '</b>; REL=NEXT'], '/b'],
  ['</a>; title="; rel=next, <b>"; rel=prev', undefined],
  ['</next>; rel="prev"', undefined],
  ['next page', undefined],
])('Link: %s', async (link, next) => {
  const { call, origin } = await rig('GET /x', { respond: () => ({ headers: { link } }) });
  expect((await PAGE_KEY.get(await call())()).link).toBe(next && origin + next);
});

test('an object in place of a next link is not followed, and is not the end', async () => {
  const { error, urls } = await walk({ style: 'link', items: 'data', next: 'next' }, () => ({
    json: { data: two(0), next: { after: 2 } },
  }));
  expect([urls, error]).toEqual([['/x'], expect.stringContaining('there are more')]);
});
