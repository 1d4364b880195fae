// Each feature through each surface. No peer has most of these, so they are plain times.
import { writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  capabilityIdToCliCommand,
  capabilityIdToMcpTool,
  capabilityIdToServiceMethod,
} from '../../runtime/core/names.js';
import { overStdio } from '../clients.js';
import { type Context, measureCalls, serveOverHttp, USER, using } from '../context.js';
import { expectIn, interleave, runScript, timed } from '../measure.js';
import { LARGE_REPLY_ITEMS, LONG_STREAM_ITEMS } from '../mock.js';
import { printHead, printRow, withUnit } from '../report.js';
import { buildManifests, freshFolder } from '../workspace.js';

const UPLOAD_BYTES = 50_000_000;
const QUERIES = [
  'create an issue',
  'list open pull requests',
  'add a label to the newest issue in my repository and assign it to Mona',
  'rerun the failed workflow',
  'who starred my repo?',
];

const REPLY_MANIFESTS = {
  'manifests/api/app.yaml':
    '{name: api, version: 1.0.0, description: Replies., api: {auth: {token: {type: bearer}}}}',
  'manifests/api/reply.yaml': `{domain: reply, capabilities: {
    reply.short_stream.list: {description: Streams., endpoint: GET /short.jsonl},
    reply.long_stream.list: {description: Streams., endpoint: GET /long.jsonl},
    reply.user.get: {description: Gets one., endpoint: GET /users/mona, withhold: [login]},
    reply.issue.list: {description: Lists them., endpoint: GET /issues, withhold: [login]}}}`,
};

interface Case {
  name: string;
  entry: string;
  env: Record<string, string>;
  id: string;
  input: Record<string, unknown>;
  /** What follows the command's path. */
  words: string[];
  wanted: string;
  /** What the MCP answer holds instead, if it is cut. */
  wantedOverMcp?: string;
}

interface AgentTool {
  name: string;
  execute(input: object): Promise<{ content: { text: string }[] }>;
}

async function throughSurfaces({
  name,
  entry,
  env,
  id,
  input,
  words,
  wanted,
  wantedOverMcp = wanted,
}: Case): Promise<void> {
  const app = await import(pathToFileURL(join(dirname(entry), 'service.mjs')).href);
  const service = app.createService({ env });
  const handler = app.createHandler({
    // A server's audit log would otherwise be printed among the tables.
    env: { ...env, AUDIT_LOG: join(freshFolder('audit'), 'audit.log') },
    authenticate: () => ({ name: 'bench', access: 'write' }),
  });
  const tools: AgentTool[] = await app.createTools({ env: { ...env, MCP_TOOLS: 'all' } });
  const tool = tools.find((each) => each.name === capabilityIdToMcpTool(id)) as AgentTool;
  const action = (): string => JSON.stringify({ action: id, ...input });
  const throughHandler = async (): Promise<string> => {
    const init = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: action(),
    };
    return (await handler.fetch(new Request('http://localhost/api', init))).text();
  };
  const checked = (call: () => Promise<string>, text: string) => () =>
    timed(async () => expectIn(await call(), text));
  const times = await using(overStdio([entry, 'mcp'], env), (mcp) =>
    using(serveOverHttp(entry, env), (web) =>
      interleave({
        mcp: checked(() => mcp.call(capabilityIdToMcpTool(id), input), wantedOverMcp),
        http: checked(() => web.post('/api', action()), wanted),
        handler: checked(throughHandler, wanted),
        tools: checked(
          async () => (await tool.execute(input)).content[0]?.text ?? '',
          wantedOverMcp,
        ),
        service: checked(
          async () => JSON.stringify(await service[capabilityIdToServiceMethod(id)](input)),
          wanted,
        ),
        cli: checked(
          async () =>
            (
              await runScript([entry, ...capabilityIdToCliCommand(id).split(' '), ...words], {
                env,
              })
            ).stdout.replace(/": /g, '":'),
          wanted,
        ),
      }),
    ),
  );
  await Promise.all([service.close(), handler.close()]);
  printRow(name, ...Object.values(times).map((time) => withUnit(time)));
}

/** SQLite is compiled for the Node that installed it, so another Node leaves these out. */
async function prepareSynapse(): Promise<Case[]> {
  if (process.env.BENCH_RELAUNCHED) return [];
  const synapse = {
    entry: resolve('build/synapse/main.mjs'),
    env: { SYNAPSE_DATA_DIR: freshFolder('synapse') },
  };
  const fill =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000) INSERT INTO tasks (title) SELECT 'task ' || i FROM n";
  await runScript(
    [
      synapse.entry,
      'database',
      'table',
      'create',
      'tasks',
      '--columns',
      '[{"name":"title","type":"text"}]',
    ],
    synapse,
  );
  await runScript([synapse.entry, 'database', 'sql', 'execute', '--sql', fill, '--yes'], synapse);
  return [
    {
      name: 'Synapse: create a row',
      ...synapse,
      id: 'database.row.create',
      input: { tableName: 'tasks', data: { title: 'Ship' } },
      words: ['tasks', '--data', '{"title":"Ship"}'],
      wanted: '"affected":1',
    },
    {
      name: 'Synapse: 100 of a million rows',
      ...synapse,
      id: 'database.row.list',
      input: { tableName: 'tasks', limit: 100 },
      words: ['tasks', '--limit', '100'],
      wanted: '"task 100"',
    },
  ];
}

export async function surfaces({ github, env }: Context): Promise<void> {
  const { entry, at, folder } = await github();
  const bytes = Buffer.alloc(UPLOAD_BYTES, 'capsmith');
  writeFileSync(join(folder, 'upload.bin'), bytes);
  const gated = {
    entry: resolve('build/noterp/main.mjs'),
    env: { ...env, SUBSCRIPTION_TOKEN: 'bench-subscription-token' },
  };
  const replies = {
    entry: await buildManifests('replies', REPLY_MANIFESTS),
    env,
    input: {},
    words: [],
  };
  const repository = { owner: 'octo', repo: 'hello' };
  const cases: Case[] = [
    {
      name: 'A small GET',
      entry,
      env,
      id: at(USER).id,
      input: { username: 'mona' },
      words: ['mona'],
      wanted: '"mona"',
    },
    {
      name: 'The same with the gate on (NotERP)',
      ...gated,
      id: 'noterp.user.list',
      input: {},
      words: [],
      wanted: '"usuarios"',
    },
    {
      name: 'A 5 MB reply',
      entry,
      env,
      id: at('GET /repos/{owner}/{repo}/issues').id,
      input: repository,
      words: ['octo', 'hello'],
      wanted: `Issue ${LARGE_REPLY_ITEMS - 1}`,
      wantedOverMcp: `"total":${LARGE_REPLY_ITEMS}`,
    },
    {
      name: 'A small GET with a field withheld',
      ...replies,
      id: 'reply.user.get',
      wanted: '"login":"[withheld]"',
    },
    {
      name: 'A 5 MB reply with a field of each item withheld',
      ...replies,
      id: 'reply.issue.list',
      wanted: '"login":"[withheld]"',
    },
    { name: 'A stream of 10 lines', ...replies, id: 'reply.short_stream.list', wanted: '"Line 9"' },
    {
      name: 'A stream of 100,000 lines',
      ...replies,
      id: 'reply.long_stream.list',
      wanted: `"Line ${LONG_STREAM_ITEMS - 1}"`,
      wantedOverMcp: `"total":${LONG_STREAM_ITEMS}`,
    },
    {
      name: 'A 50 MB upload',
      entry,
      env,
      id: at('POST /repos/{owner}/{repo}/releases/{release_id}/assets').id,
      input: {
        ...repository,
        releaseId: 1,
        name: 'a.bin',
        body: { base64: bytes.toString('base64') },
      },
      words: ['octo', 'hello', '1', '--name', 'a.bin', '--body', `@${join(folder, 'upload.bin')}`],
      wanted: `"received":${UPLOAD_BYTES}`,
    },
    ...(await prepareSynapse()),
  ];
  printHead(
    'One call through each surface',
    'Call',
    'MCP (stdio)',
    'Action API',
    '`createHandler`',
    '`createTools`',
    'Service method',
    'CLI (whole process)',
  );
  for (const each of cases) await throughSurfaces(each);
}

export async function features({ github, env }: Context): Promise<void> {
  const { entry, at } = await github();
  printHead('Search, filters and the gate', 'Job', 'Time');
  await using(overStdio([entry, 'mcp'], env), async (session) => {
    const time = (tool: string, input: object, wanted: string) => () =>
      timed(async () => expectIn(await session.call(`catalog_capability_${tool}`, input), wanted));
    printRow(
      "First search on GitHub's API",
      withUnit(await time('search', { query: 'list teams' }, '"id"')()),
    );
    const warm = await interleave(
      Object.fromEntries(QUERIES.map((query) => [query, time('search', { query }, '"id"')])),
      21,
    );
    printRow(
      'Warm search, the slowest of five queries',
      withUnit({ value: Math.max(...Object.values(warm).map(({ value }) => value)) }),
    );
    const { id } = at('GET /repos/{owner}/{repo}/issues');
    const { describe, filter } = await interleave({
      describe: time('describe', { id }, '"returns"'),
      filter: time(
        'read',
        { id, arguments: { owner: 'octo', repo: 'hello' }, jmespath: 'length([?state==`"open"`])' },
        `${LARGE_REPLY_ITEMS}`,
      ),
    });
    printRow('Describe', withUnit(describe));
    printRow('A 5 MB reply through `jmespath`', withUnit(filter));
  });
  const gated = overStdio([resolve('build/noterp/main.mjs'), 'mcp'], {
    ...env,
    SUBSCRIPTION_TOKEN: 'bench-subscription-token',
  });
  printRow(
    'Calls over stdio with the gate on',
    withUnit(
      await using(gated, (session) =>
        measureCalls(session, () => session.call('noterp_user_list', {}), '"usuarios"'),
      ),
      'calls/s',
    ),
  );
}
