// A list that can also be watched, as Kubernetes describes one, in a built app.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { object, projectOf, query } from '../import/documents.js';
import { startApi } from '../support/api.js';
import { connect } from '../support/mcp.js';
import { buildApp, runNode } from '../support/project.js';

const EVENTS = ['ADDED', 'DELETED'].map((type) => ({ type, object: { name: 'web' } }));
const schema = object({
  items: { type: 'array', items: object({ name: { type: 'string' } }) },
  metadata: object({ continue: { type: 'string' } }),
});
const content = { 'application/json': { schema }, 'application/json;stream=watch': { schema } };
const parameters = [
  query('watch', 'boolean'),
  query('continue'),
  query('limit', 'integer'),
  query('count', 'integer'),
  query('timeoutSeconds', 'integer'),
];
const root = projectOf(
  { 'GET /pods': { parameters, responses: { 200: { description: 'OK', content } } } },
  `  operations:
    GET /pods:
      id: shop.pod.list
      timeoutSeconds: 2
      paging: {style: cursor, argument: continue, items: items, next: metadata.continue}
`,
);
const api = await startApi(({ url }, response) => {
  const asked = new URL(url, 'http://api').searchParams;
  if (!asked.has('watch')) return { json: { items: [{ name: 'web' }], metadata: {} } };
  response.writeHead(200, { 'content-type': 'application/json' }).flushHeaders();
  for (const event of EVENTS.slice(0, Number(asked.get('count'))))
    response.write(`${JSON.stringify(event)}\n`);
  if (asked.has('timeoutSeconds')) response.end();
  return undefined;
});
const env = { BASE_URL: api.origin };
let entry = '';
beforeAll(async () => {
  entry = await buildApp(root, 'shop');
});
afterAll(api.close);

test('an agent gets a list of events, and is told if the deadline ended it', async () => {
  const app = await connect(entry, { env });
  const read = async (values) =>
    (await app.call('shop_pod_list', values)).content.map(({ text }) => text);
  for (const count of [0, 1, 2])
    expect(await read({ watch: true, count, timeoutSeconds: 1 })).toEqual([
      JSON.stringify(EVENTS.slice(0, count)),
    ]);
  expect(await read({ watch: true, count: 1 })).toEqual([
    JSON.stringify([EVENTS[0]]),
    expect.stringMatching(/^(?!.*page).*"incomplete":true/s),
  ]);
  expect(JSON.parse((await read({}))[0]).items).toHaveLength(1);
});

test('the CLI prints the events that came before the deadline', async () => {
  const run = (...flags) =>
    runNode([entry, 'shop', 'pod', 'list', '--watch', '--count', '1', ...flags], { env });
  const [open, bounded] = await Promise.all([run(), run('--timeout-seconds', '1')]);
  expect([open.stdout, open.stderr]).toEqual([
    expect.stringContaining('ADDED'),
    expect.stringContaining('not whole'),
  ]);
  expect([JSON.parse(bounded.stdout), bounded.stderr]).toEqual([[EVENTS[0]], '']);
});
