// The CLI's own commands, its short forms and its summaries.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { renderTable } from '../../plugins/tables/node/table.js';
import { Decimal } from '../../runtime/core/numbers.js';
import { startApi } from '../support/api.js';
import { buildApp, ROOT, runNode, scratchProject, writeFiles } from '../support/project.js';

const TOKEN = 'desk-secret-5c1e88d2';
const FILES = {
  'manifests/desk/app.yaml': `
name: desk
version: 1.0.0
description: "A help desk: <b>tickets</b>"
api:
  auth:
    token: { type: bearer, variable: TOKEN }
`,
  'manifests/desk/ticket.yaml': `
domain: ticket
capabilities:
  ticket.ticket.list: { description: List the tickets., endpoint: GET /tickets, input: { state: string } }
  ticket.ticket.delete:
    description: Remove a ticket.
    endpoint: DELETE /tickets/{id}
    mutates: true
    approved: Spam is removed.
    input: { id: { type: string, required: true } }
  ticket.ticket.count: { description: Count tickets., endpoint: GET /export }
  ticket.count.get: { description: Show the last count., endpoint: GET /exports/last }
  ticket.agent.get: { description: Show who is signed in., endpoint: GET /me }
`,
  'manifests/desk/search.yaml': `
domain: search
capabilities:
  search.article.list: { description: Search the articles., endpoint: GET /articles }
`,
  'manifests/desk/script.yaml': `
domain: script
capabilities:
  script.macro.list: { description: List the macros., endpoint: GET /macros }
`,
  'job.js': `const [{ id }] = await api.ticket.ticket.list();
    await api.ticket.ticket.delete({ id });
    return id;`,
};

let project: string;
let entry: string;
beforeAll(async () => {
  project = scratchProject(FILES);
  entry = await buildApp(project, 'desk');
});

const guarded = ({ headers }) =>
  headers.authorization === `Bearer ${TOKEN}`
    ? { json: [{ id: 't1' }] }
    : { status: 401, json: {} };

async function run(words, { env = {}, respond = guarded, file = entry } = {}) {
  const api = await startApi(respond);
  const result = await runNode([file, ...words.split(' ')], {
    cwd: project,
    env: { BASE_URL: api.origin, TOKEN, ...env },
  });
  api.close();
  return { ...result, sent: api.requests.map(({ method, url }) => `${method} ${url}`) };
}

describe.concurrent('words', () => {
  test.for([
    ['ticket list --state open', 0, ['GET /tickets?state=open']],
    ['--yes ticket -o json delete list', 0, ['DELETE /tickets/list']],
    ['ticket delete 7', 2, []],
    // A resource of that name wins over the short form.
    ['ticket count', 2, []],
    ['search article list', 0, ['GET /articles']],
    ['script macro list', 0, ['GET /macros']],
    ['script job.js --dry-run', 0, ['GET /tickets']],
    ['script job.js --yes', 0, ['GET /tickets', 'DELETE /tickets/t1']],
  ])('%s', async ([words, code, sent]) => {
    expect(await run(words)).toMatchObject({ code, sent });
  });

  test('search gives commands, and a reader no writes', async () => {
    const found = JSON.parse((await run('search remove a spam ticket')).stdout);
    expect(found[0]).toMatchObject({ usage: 'ticket ticket delete <id>', mutates: true });
    const { stdout } = await run('search remove a ticket', { env: { MCP_ACCESS: 'read' } });
    expect(stdout).toContain('ticket ticket list');
    expect(stdout).not.toContain('delete');
  });

  test('the skill has valid front matter, the commands and no secret', async () => {
    const { stdout } = await run('skill');
    expect(parseYaml(stdout.split('---\n')[1])).toEqual({
      name: 'desk',
      description: expect.stringMatching(/^A help desk: [^<>]*ticket\.$/),
    });
    expect(stdout).toContain('- `ticket ticket delete <id>`: Remove a ticket (destructive)');
    expect(stdout).toContain(`${entry} script FILE`);
    expect(stdout).not.toContain(TOKEN);
  });
});

describe.concurrent('doctor', () => {
  const findings = ({ stdout }) =>
    Object.fromEntries(JSON.parse(stdout).map(({ check, ...rest }) => [check, rest]));
  const page = () => ({ headers: { 'content-type': 'text/html' }, body: '<!DOCTYPE html><p>Hi' });

  test.for([
    ['a good one', {}, 'ok', 'ticket agent get'],
    ['a wrong one', { env: { TOKEN: 'another-secret' } }, 'failed', 'Check TOKEN'],
    ['an API that is open', { respond: () => ({ json: {} }) }, 'warning', 'without a credential'],
    ['a missing base path', { respond: () => ({ status: 404 }) }, 'failed', 'BASE_URL'],
    ['a web site', { respond: page }, /failed|warning/, /web page|HTML/],
  ])('tries the credential: %s', async ([, options, status, detail]) => {
    const result = await run('doctor', options);
    expect(findings(result).credential.status).toMatch(status);
    expect(findings(result).credential.detail).toMatch(detail);
    expect(result.sent.filter((line) => !line.startsWith('GET '))).toEqual([]);
    expect(result.stdout).not.toContain(TOKEN);
  });

  test('a bad BASE_URL is blamed on itself, also where the gate builds on it', async () => {
    const options = {
      file: join(ROOT, 'build/noterp/main.mjs'),
      env: { BASE_URL: 'erp.example', SUBSCRIPTION_TOKEN: TOKEN },
    };
    const [doctor, call] = [await run('doctor', options), await run('noterp user list', options)];
    expect(findings(doctor).BASE_URL.status).toBe('failed');
    expect(call.stderr).toContain('BASE_URL is not an http');
    expect(doctor.stdout + call.stderr).not.toContain('Set SUBSCRIPTION_URL');
  });
});

describe.concurrent('mcp config', () => {
  const remote = { MCP_PUBLIC_URL: 'https://tools.example.com', MCP_BEARER_TOKEN: 'server-token' };
  const url = 'https://tools.example.com/mcp';
  const configOf = async (client, env) =>
    JSON.parse((await run(`mcp config ${client}`, { env })).stdout);

  test.for(['claude-desktop', 'claude-code', 'cursor', 'vscode', 'opencode'])(
    '%s gets a remote entry, with no secret',
    async (client) => {
      const text = JSON.stringify(await configOf(client, remote));
      expect(text).toContain(`"${url}"`);
      expect(text).toMatch(/Bearer \W+[\w:-]*desk.mcp.token/i);
      expect(text).not.toMatch(/server-token|desk-secret|main\.mjs/);
    },
  );

  test('OAuth needs no header, and TRANSPORT=stdio asks for the local entry', async () => {
    const oauth = await configOf('claude-code', {
      ...remote,
      MCP_OAUTH_ISSUER: 'https://id.example',
    });
    expect(oauth.mcpServers.desk).toEqual({ type: 'http', url });
    const local = await configOf('claude-code', { ...remote, TRANSPORT: 'stdio' });
    expect(local.mcpServers.desk.args).toEqual([entry, 'mcp']);
  });

  test("proxies and certificates are carried over, but not a proxy's password", async () => {
    const { mcpServers } = await configOf('claude-desktop', {
      http_proxy: 'http://127.0.0.1:3128',
      HTTPS_PROXY: 'http://me:hunter2@127.0.0.1:3128',
      NO_PROXY: 'localhost',
      NODE_EXTRA_CA_CERTS: 'ca.pem',
      MAX_REPLY_BYTES: '1000',
    });
    expect(mcpServers.desk.env).toMatchObject({
      HTTP_PROXY: 'http://127.0.0.1:3128',
      HTTPS_PROXY: '<HTTPS_PROXY>',
      NO_PROXY: 'localhost',
      NODE_EXTRA_CA_CERTS: join(project, 'ca.pem'),
      MAX_REPLY_BYTES: '1000',
    });
  });

  test("a client's empty value does not hide the env file's", async () => {
    writeFiles(project, { 'desk.env': `TOKEN=${TOKEN}` });
    const { code } = await run('ticket list', { env: { TOKEN: '', ENV_FILE: 'desk.env' } });
    expect(code).toBe(0);
  });
});

describe('a summary', () => {
  const rows = [1, 2].map((number) => ({
    url: `https://example.com/tickets/${number}`,
    id: new Decimal(`${'9'.repeat(25)}${number}`),
    reporter: { id: number, displayName: `Ana ${number}`, email: 'ana@example.com' },
    locked: false,
    attributes: { title: `抹茶\u001b[2J\n${'long '.repeat(30)}${number}`, status: 'open' },
  }));

  test('keeps identifiers whole, fits the width, and says what it left out', async () => {
    const { text, omission } = await renderTable({ total: 2, rows }, 110, true);
    const [total, , head, , first] = text.split('\n');
    expect(total).toBe('total  2');
    expect(head.trim().split(/ +/)).toEqual([
      'id',
      'attributes.title',
      'attributes.status',
      'reporter',
    ]);
    expect(first).toMatch(/^ {2}9{25}1 {2}抹茶\\u001b\[2J long.*… {2}open +Ana 1$/);
    expect(first.length + 2).toBeLessThanOrEqual(110);
    expect(omission).toContain('3 of 5 fields');
  });

  test('is not made of rows that fit, or unasked', async () => {
    for (const [width, maySummarise] of [
      [900, true],
      [90, false],
    ]) {
      const { text, omission } = await renderTable(rows, width, maySummarise);
      expect([text.includes('ana@example.com'), omission]).toEqual([true, undefined]);
    }
  });
});
