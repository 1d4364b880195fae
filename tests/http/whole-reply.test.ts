// A reply's status, headers, follow-up and streamed items, on every surface of one built app.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startApi } from '../support/api.js';
import { connect } from '../support/mcp.js';
import { buildApp, cleanEnv, runNode, scratchProject } from '../support/project.js';
import { until } from '../support/waiting.js';

const TOKEN = 'kiln-token-5f81c2d9';
const text = { type: 'string' };
const id = [{ name: 'id', in: 'path', required: true, schema: { type: 'integer' } }];
const replying = (status, more) => ({ responses: { [status]: { description: 'Reply', ...more } } });
const reading = { type: 'object', properties: { heat: { type: 'integer' }, cost: text } };
const paths = {
  '/kilns': { post: replying(204, { headers: { 'X-Kiln-Key': { schema: text } } }) },
  '/kilns/{id}': { get: { parameters: id, ...replying(200) } },
  '/reports': { post: replying(202) },
  '/jobs/{id}': {
    get: { parameters: [...id, { name: 'wait', in: 'query', schema: text }], ...replying(200) },
  },
  '/readings': { get: replying(200, { content: { 'application/x-ndjson': { schema: reading } } }) },
  '/alerts': { get: replying(200, { content: { 'text/event-stream': { schema: text } } }) },
  '/invoices': { get: replying(200, { content: { 'text/csv': { schema: text } } }) },
};
const ids = {
  'POST /kilns': { id: 'works.kiln.create' },
  'GET /kilns/{id}': { id: 'works.kiln.get' },
  'POST /reports': { id: 'works.report.create' },
  'GET /jobs/{id}': { id: 'works.job.get' },
  'GET /readings': { id: 'works.reading.list', withhold: ['cost'] },
  'GET /alerts': { id: 'works.alert.list', timeoutSeconds: 1.5 },
  'GET /invoices': { id: 'works.invoice.list', reply: { format: 'csv', headers: ['X-Period'] } },
};

/** The readings that are open. Each has had its first line. */
const open = [];
function respond({ url }, response) {
  const stream = (type, first) => response.writeHead(200, { 'content-type': type }).write(first);
  if (url === '/v1/kilns')
    return {
      status: 204,
      body: '',
      headers: { 'x-kiln-key': 'k-7', location: 'kilns/7', 'x-other': 'no', 'set-cookie': 'a=b' },
    };
  if (url === '/v1/kilns/7')
    return { json: { heat: 900 }, headers: { etag: 'W/"4"', 'x-total-count': '1' } };
  if (url === '/v1/reports')
    return {
      status: 202,
      body: '',
      headers: { location: `${api.origin}/v1/jobs/12?wait=5`, 'retry-after': '2' },
    };
  if (url === '/v1/invoices')
    return { body: 'no;sum\n007;1,5\n', headers: { 'content-type': 'text/csv', 'x-period': 'Q1' } };
  if (url === '/v1/alerts')
    stream('text/event-stream', 'event: hot\ndata: {"kiln":7}\n\ndata: half');
  else {
    stream('application/x-ndjson', `{"heat":1,"cost":"secret sum","by":"${TOKEN}"}\n`);
    open.push(response);
  }
  return undefined;
}
async function nextReading() {
  await until(() => expect(open).toHaveLength(1));
  return open.pop();
}

let api: Awaited<ReturnType<typeof startApi>>;
let mcp: Awaited<ReturnType<typeof connect>>;
let entry: string;
let env: Record<string, string>;
let service: Record<string, never>;
const project = scratchProject({
  'manifests/works/openapi.json': {
    openapi: '3.1.0',
    info: { title: 'Works', version: '1' },
    paths,
  },
  'manifests/works/app.yaml': {
    name: 'works',
    version: '1.0.0',
    api: { openapi: 'openapi.json', auth: { token: { type: 'bearer' } }, operations: ids },
  },
});
beforeAll(async () => {
  api = await startApi(respond);
  env = { BASE_URL: `${api.origin}/v1`, TOKEN, MCP_ACCESS: 'high' };
  entry = await buildApp(project, 'works');
  mcp = await connect(entry, { transport: 'streamable-http', env });
  const { createService } = await import(pathToFileURL(join(dirname(entry), 'service.mjs')).href);
  service = createService({ env });
});
afterAll(async () => {
  await service.close();
  api.close();
});

const blocksOf = ({ content }) => content.map((block) => JSON.parse(block.text));
const act = async (action, input = {}) =>
  (await mcp.server.post('/api', { action, ...input })).json();
const FIRST = { heat: 1, cost: '[withheld]', by: '[masked]' };

test('a creation gives its status, the headers that matter and its follow-up, beside the data', async () => {
  const meta = {
    status: 204,
    headers: { 'x-kiln-key': 'k-7', location: 'kilns/7' },
    followUp: { id: 'works.kiln.get', arguments: { id: 7 } },
  };
  expect(blocksOf(await mcp.call('works_kiln_create'))).toEqual([null, meta]);
  expect(await act('works.kiln.create')).toEqual({ ok: true, data: null, meta });
  const seen = [];
  expect([await service.worksKilnCreate({}, { onMeta: (each) => seen.push(each) }), seen]).toEqual([
    null,
    [meta],
  ]);
  const { stdout, stderr } = await runNode([entry, 'works', 'kiln', 'create'], { env });
  expect([stdout, stderr]).toEqual([
    'null\n',
    expect.stringMatching(/204.*k-7.*works\.kiln\.get/s),
  ]);
});

test('a read gives its ETag, and a 202 names the call that polls it', async () => {
  expect((await act('works.kiln.get', { id: 7 })).meta).toEqual({
    status: 200,
    headers: { etag: 'W/"4"', 'x-total-count': '1' },
  });
  expect((await act('works.report.create')).meta).toMatchObject({
    status: 202,
    headers: { 'retry-after': '2' },
    followUp: { id: 'works.job.get', arguments: { id: 12, wait: '5' } },
  });
});

test('CSV is data when the manifest asks', async () => {
  expect(await act('works.invoice.list')).toMatchObject({
    data: [{ no: '007', sum: '1,5' }],
    meta: { headers: { 'x-period': 'Q1' } },
  });
});

test('JSON Lines can be filtered', async () => {
  const called = mcp.call('works_reading_list', { jmespath: '[].heat' });
  (await nextReading()).end('{"heat":2}\n');
  expect(blocksOf(await called)[0]).toEqual([1, 2]);
});

test('over MCP a live stream reports progress, and ends at the deadline with what has come', async () => {
  const reports = [];
  const [result, action] = await Promise.all([
    mcp.call('works_alert_list', {}, { onprogress: (report) => reports.push(report) }),
    act('works.alert.list'),
    // Code that takes only the data must not get a part of it.
    expect(service.worksAlertList()).rejects.toThrow(/timed out.*not whole: it ends after 1 item/s),
  ]);
  const data = [{ event: 'hot', data: { kiln: 7 } }];
  const meta = { incomplete: true, notes: [expect.stringContaining('still open')] };
  expect([blocksOf(result), action]).toEqual([[data, meta], { ok: true, data, meta }]);
  expect(reports).toMatchObject([{ progress: 1 }]);
});

test.each([
  ['ends', (response) => response.end('{"heat":2}'), 0, `,{"heat":2}\n]\n`],
  ['is cut', (response) => response.destroy(), 1, ''],
])('the CLI prints each item as it arrives, of a stream that %s', async (_, finish, code, rest) => {
  const child = spawn(process.execPath, [entry, 'works', 'reading', 'list'], {
    env: cleanEnv(env),
  });
  const exited = new Promise((resolve) => child.on('close', resolve));
  let stdout = '';
  child.stdout.on('data', (chunk) => {
    stdout += chunk;
  });
  const first = `[${JSON.stringify(FIRST)}\n`;
  await until(() => expect(stdout).toBe(first));
  finish(await nextReading());
  expect([await exited, stdout]).toEqual([code, first + rest]);
});

test('the service iterates a stream, and throws where it goes wrong', async () => {
  const items = service.iterate.worksReadingList();
  expect((await items.next()).value).toEqual(FIRST);
  (await nextReading()).end('oops\n');
  await expect(items.next()).rejects.toThrow(/Item 2.*after 1 item/s);
});

test('the generated types say what each format gives', () => {
  const types = readFileSync(join(project, 'generated/works/types.ts'), 'utf8').replace(
    /\s+/g,
    ' ',
  );
  expect(types).toMatch(/WorksReadingListItem = \{ heat\?: number; cost\?: /);
  expect(types).toMatch(
    /WorksAlertListOutput = \{ event\?: string; id\?: string; data: unknown; \}\[\]/,
  );
  expect(types).toMatch(/WorksInvoiceListOutput = \{ \[key: string\]: string; \}\[\]/);
});
