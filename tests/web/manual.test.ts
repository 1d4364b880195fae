import { parse } from 'dotenv';
import { expect, test } from 'vitest';
import { auditOf, bearer, SAMPLE } from '../mcp/sample.js';
import { blocksOf, filesOf, readPage } from '../support/manual.js';
import { BEARER, connectTo, startServer } from '../support/mcp.js';
import { capsmith, scratchProject } from '../support/project.js';
import { until } from '../support/waiting.js';

const page = readPage('docs/team.md');
const example = parse(blocksOf(page, 'dotenv')[0]);
const settings = [
  example,
  {
    MCP_OAUTH_ISSUER: 'https://login.example.com/realms/staff',
    MCP_PUBLIC_URL: example.MCP_PUBLIC_URL,
  },
  { MCP_ALLOWED_HOSTS: 'tools.internal', MCP_ALLOWED_ORIGINS: 'https://app.example.com' },
];

test.each(settings)('a server serves with the settings %j', async (env) => {
  const server = await startServer(SAMPLE, env);
  const [token] = (env.MCP_BEARER_TOKEN ?? BEARER).split(' ');
  expect(await (await connectTo(server.url, { token })).tools()).not.toEqual([]);
});

test('the example audit line is what the example token leaves', async () => {
  const server = await startServer(SAMPLE, example);
  await server.post('/api', { action: 'desk.note.create' }, bearer('replace-me-2'));
  const line = {
    ...JSON.parse(blocksOf(page, 'json')[0]),
    time: expect.any(String),
    durationMs: expect.any(Number),
  };
  await until(() => expect(auditOf(server.stderr())).toEqual([line]));
});

test('the example policy is valid for an app with payouts', async () => {
  const cwd = scratchProject({
    ...Object.fromEntries(filesOf(page).filter(([path]) => path.includes('/shop/'))),
    'manifests/shop/app.yaml': 'name: shop\nversion: 1.0.0\n',
    'manifests/shop/payment.yaml':
      'domain: payment\ncapabilities:\n  payment.payout.create: { description: Pays., endpoint: POST /payouts }',
  });
  expect(await capsmith(cwd, 'generate')).toMatchObject({ code: 0 });
});
