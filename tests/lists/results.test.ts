// What a model is shown of a reply that is long, paged or not text.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutData } from '../../runtime/mcp/cut.js';
import { presentResult } from '../../runtime/mcp/present.js';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { rig } from '../http/rig.js';
import { follow, partsOf } from './follow.js';

const ROWS = Array.from({ length: 60 }, (_, id) => ({ id, text: 'x'.repeat(90) }));
const CURSOR = { style: 'cursor', argument: 'at', items: 'rows', next: 'nextCursor' };

async function toolOf(paging, respond) {
  const { runtime } = await rig('GET /x', {
    parameters: [{ in: 'query', name: 'at', schema: { type: 'string' } }],
    capability: { paging },
    env: { MAX_RESULT_CHARACTERS: '2000' },
    respond: ({ url }) => respond(Number(url.split('=')[1] ?? 0)),
  });
  const toolset = new Toolset(runtime);
  return (given) =>
    toolset.call('shop_item_get', { arguments: given, caller: runtime.localCaller });
}

const byCursor = (at) => ({
  json: { rows: ROWS.slice(at, at + 30), nextCursor: at < 30 ? `${at + 30}` : null },
});

const offerOf = ({ data }) => data.nextCursor && { at: data.nextCursor };

test.each([CURSOR, { ...CURSOR, items: undefined }])(
  "the reply's own cursor leads to the items that were cut, under %j",
  async (paging) => {
    const { items, error } = await follow(await toolOf(paging, byCursor), { offerOf });
    expect([items, error]).toEqual([ROWS, undefined]);
  },
);

test('a rule that misses the list serves the first page whole, and then says what to mend', async () => {
  const { items, error } = await follow(await toolOf({ ...CURSOR, items: 'data' }, byCursor), {
    offerOf,
  });
  expect([items, error]).toEqual([ROWS.slice(0, 30), expect.stringContaining('paging.items')]);
});

test('a cut takes out only the fields that lead past it', async () => {
  const kept = { next_billing_date: '2027-02-01', plan: { next: 'gold', cursor: 'hand' } };
  const json = { ...kept, rows: ROWS, links: { self: '/x', next: '/x?at=2' } };
  const call = await toolOf({ style: 'page', argument: 'at', first: 1 }, () => ({ json }));
  const { rows, ...others } = partsOf(await call({})).data;
  expect(others).toEqual({ ...kept, links: { self: '/x' } });
});

test('a Link header is followed through cuts, though no paging is declared', async () => {
  const call = await toolOf(undefined, (at) => ({
    json: ROWS.slice(at, at + 30),
    headers: at ? {} : { link: '</x?at=30>; rel=next' },
  }));
  expect((await follow(call, { itemsOf: (data) => data })).items).toEqual(ROWS);
});

test('the rest of a page that has changed is refused, and so is a miscopied bookmark', async () => {
  let shift = 0;
  const call = await toolOf(CURSOR, () => byCursor(shift++));
  const { at } = partsOf(await call({})).nextPage.arguments;
  await expect(call({ at })).rejects.toMatchObject({ code: 'conflict' });
  await expect(call({ at: at.slice(0, -9) })).rejects.toMatchObject({ code: 'invalid_arguments' });
});

test('a huge page is counted, and goes on by its offset', async () => {
  const rows = Array.from({ length: 30_000 }, (_, id) => ({ id, text: '],"'.repeat(20) }));
  const paging = { style: 'offset', argument: 'at', items: 'rows' };
  const call = await toolOf(paging, () => ({ json: { rows, total: 50_000 } }));
  const { truncated, data, nextPage } = partsOf(await call({}));
  expect(truncated.leftOut).toEqual([
    { path: 'rows', unit: 'items', kept: data.rows.length, total: 30_000 },
  ]);
  expect([data.total, Number(nextPage.arguments.at)]).toEqual([50_000, data.rows.length]);
});

function isPartOf(part, whole) {
  if (typeof whole === 'string') return whole.startsWith(part);
  if (typeof whole !== 'object' || whole === null) return part === whole;
  return Object.keys(part).every(
    (key) => Object.hasOwn(whole, key) && isPartOf(part[key], whole[key]),
  );
}

test('a cut is JSON, fits, is a part of the whole, and says when it is not all', async () => {
  const values = fc.array(fc.jsonValue({ stringUnit: 'binary' }), { maxLength: 30, size: 'max' });
  const check = fc.asyncProperty(values, fc.integer({ min: 50, max: 2000 }), async (list, room) => {
    const text = JSON.stringify({ list, note: JSON.stringify(list) }, null, room % 2);
    const cut = cutData(JSON.parse(text), room);
    const [part, whole] = [cut.data, JSON.parse(text)];
    expect([JSON.stringify(part).length <= room, isPartOf(part, whole)]).toEqual([true, true]);
    expect(cut.omissions.length > 0).toBe(!isPartOf(whole, part));
  });
  await fc.assert(check, { seed: 12, numRuns: 200 });
});

test.each([
  ['image/png', 700_000, 'image'],
  ['image/png', 800_000, 'text'],
  ['image/tiff', 100, 'resource'],
  ['image/bmp', 100_000, 'text'],
])('%s of %i bytes is a block of type %s', async (contentType, size, type) => {
  const result = { kind: 'bytes', bytes: new Uint8Array(size), contentType };
  const { content } = await presentResult(result, { mutates: false }, 40_000);
  expect(content.map((block) => block.type)).toEqual([type]);
});
