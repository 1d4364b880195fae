// An app for the tests of scripts, and the API behind it.
import { onTestFinished } from 'vitest';
import { FILE_SCHEMA } from '../../runtime/core/schema/walk.js';
import { McpApp } from '../../runtime/mcp/mcp-app.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/app.js';
import { scratchProject } from '../support/project.js';

export const TOKEN = 'horse-battery-9';
export const PDF = Buffer.from([0x25, 0x50, 0, 0xff, 0xfe, 1, 2]);
export const REPORT = Buffer.from('año,1\r\nmes,2\r\n', 'latin1');
const EXACT = '{"id":9007199254740993,"rate":1.000000000000000001,"price":19.9}';

function entry(id, route, properties = {}, more = {}) {
  const [method, path] = route.split(' ');
  const parameters = Object.keys(properties).map((name) => ({
    in: path.includes(`{${name}}`) ? 'path' : method === 'GET' ? 'query' : 'body',
    name: name === 'file' ? '' : name,
    argument: name,
  }));
  const body = properties.file && { contentType: '*/*', encoding: 'bytes' };
  const accept = path === '/export' ? 'application/octet-stream' : undefined;
  const endpoint = { api: 'main', method, path, parameters, body, accept };
  return {
    id,
    mutates: method !== 'GET',
    input: { type: 'object', properties },
    endpoint,
    ...more,
  };
}

const id = { type: 'integer' };
const CAPABILITIES = [
  entry(
    'order.order.list',
    'GET /orders',
    { page: id },
    { paging: { style: 'page', argument: 'page' } },
  ),
  entry('order.order.get', 'GET /orders/{id}', { id }, { withhold: ['margin'] }),
  entry('order.order.create', 'POST /orders', { data: {} }),
  entry('order.order.update', 'PATCH /orders/{id}', { id, state: { type: 'string' } }),
  entry('order.refund.create', 'POST /refunds/{id}', { id, amount: id }, { risk: 'high' }),
  entry('order.note.list', 'GET /notes'),
  entry('order.note.create', 'POST /notes/{id}', { id }, { failure: { when: 'id' } }),
  entry('order.ledger.get', 'GET /ledger', {}, { surfaces: ['handler'] }),
  entry(
    'order.secret.list',
    'GET /secrets',
    { page: id },
    { risk: 'high', paging: { style: 'page', argument: 'page' } },
  ),
  entry('order.report.get', 'GET /report'),
  entry('order.export.get', 'GET /export'),
  entry(
    'order.line.list',
    'GET /lines',
    { page: id },
    { paging: { style: 'page', argument: 'page' } },
  ),
  entry('order.receipt.get', 'GET /receipt'),
  entry('order.receipt.create', 'POST /receipt', { file: FILE_SCHEMA }),
];

/** Order 13 cannot be changed, order 66 fails halfway, and order 99 never answers. */
function respond({ method, url, body, headers }) {
  const { pathname, searchParams } = new URL(url, 'http://api');
  const number = Number(pathname.split('/')[2]);
  if (number === 99) return undefined;
  if (method !== 'GET') {
    const status = { 13: 409, 66: 500 }[number] ?? 200;
    return pathname === '/orders'
      ? { status: 201, headers: { location: '/orders/7' }, body }
      : { status, json: { id: number } };
  }
  if (pathname === '/receipt') return { headers: { 'content-type': 'application/pdf' }, body: PDF };
  if (pathname === '/export')
    return { headers: { 'content-type': 'text/csv; charset=iso-8859-1' }, body: REPORT };
  if (pathname === '/report') {
    const type = 'text/csv; charset=iso-8859-1';
    return { headers: { 'content-type': type, 'content-disposition': 'attachment' }, body: REPORT };
  }
  if (pathname === '/lines') return { json: [searchParams.get('page') + ' word'.repeat(400_000)] };
  if (number === 54) return { body: '[ 9007199254740993 ]' };
  if (pathname === '/notes') return { headers: { link: '</notes?page=2>; rel="next"' }, json: [1] };
  if (number === 53) return { body: EXACT };
  if (number) return { json: { id: number, margin: 40, seen: headers.authorization } };
  const page = Number(searchParams.get('page') ?? 1);
  return { json: page > 3 ? [] : [1, 2].map((each) => ({ id: (page - 1) * 2 + each })) };
}

/** `run(code)` gives `{value, meta}`, or `{error}`. `onQuestion` plays an older client's user. */
export async function openShop(env = {}, onQuestion = undefined) {
  const api = await mockApi(respond);
  const runtime = new Runtime(declareApp(CAPABILITIES), {
    BASE_URL: api.origin,
    TOKEN,
    MCP_SCRIPTS: 'on',
    STORE_URL: `file:${scratchProject()}`,
    ...env,
  });
  onTestFinished(() => runtime.close());
  const app = new McpApp(runtime);
  const client = onQuestion && {
    clientCapabilities: { elicitation: {} },
    elicit: async ({ message }) => ({
      action: 'accept',
      content: { confirm: await onQuestion(message) },
    }),
  };
  const run = async (code, { tool = 'execute', preview = undefined, ...more } = {}) => {
    const { isError, content } = await app.callTool({
      ...app.localSender,
      name: `catalog_script_${tool}`,
      input: { code, preview },
      signal: new AbortController().signal,
      ...client,
      ...more,
    });
    const [text, meta] = content.map((block) => block.text);
    return isError
      ? { error: text }
      : { text, value: JSON.parse(text), meta: meta && JSON.parse(meta) };
  };
  const writes = () => api.requests.filter(({ method }) => method !== 'GET').map(({ url }) => url);
  return { app, api, run, writes };
}
