// A built app, with both official clients, a browser's stand-in and a terminal.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openBrowser } from '../shared-sign-in/stand-ins.js';
import { BEARER, CONNECTIONS, connect, startServer, textOf } from '../support/mcp.js';
import { buildApp, cleanEnv, runNode, scratchProject } from '../support/project.js';
import { until } from '../support/waiting.js';
import { CLOSE_ALL, startTracker, trackerProject } from './tracker.js';

const entry = await buildApp(trackerProject('ask: [issue.issue.create]'), 'tracker');
const JOB = ['catalog_script_execute', { code: CLOSE_ALL }] as const;

test.each(CONNECTIONS)(
  'the $client client over $transport is asked once for a job',
  async (connection) => {
    const { env, writes } = await startTracker();
    const questions = [];
    const onQuestion = ({ message }) =>
      questions.push(message) && { action: 'accept', content: { confirm: true } };
    const app = await connect(entry, { ...connection, env, onQuestion });
    expect([(await app.call(...JOB)).content[0].text, questions.length, writes().length]).toEqual([
      '[101,102,103]',
      1,
      6,
    ]);
    await app.close();
  },
);

test.each(CONNECTIONS.filter(({ transport }) => transport !== 'stdio'))(
  'the $client client over $transport, which cannot ask, is given a link',
  async (connection) => {
    const { env, writes } = await startTracker();
    const app = await connect(entry, { ...connection, env });
    const [url] = /http:\S+/.exec(textOf(await app.call(...JOB)));
    const browser = openBrowser(undefined);
    await browser.submit(await browser.submit(await browser.open(url), { token: BEARER }), {
      decision: 'approve',
    });
    expect([(await app.call(...JOB)).content[0].text, writes().length]).toEqual([
      '[101,102,103]',
      6,
    ]);
    await app.close();
  },
);

test.each([
  ['gemini-cli-mcp-client', {}],
  ['another', undefined],
])('a list comes to the client %s with the structuredContent %j', async (name, wanted) => {
  const server = await startServer(entry, (await startTracker()).env);
  const params = {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name, version: '1' },
  };
  const hello = await server.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'initialize', params });
  const session = {
    'mcp-session-id': hello.headers.get('mcp-session-id'),
    accept: 'application/json',
  };
  const call = {
    jsonrpc: '2.0',
    id: 2,
    method: 'tools/call',
    params: { name: 'issue_issue_list' },
  };
  const { result } = await (await server.post('/mcp', call, session)).json();
  expect([result.content[0].text[0], result.structuredContent]).toEqual(['[', wanted]);
  await server.stop();
});

test('a script whose server was killed halfway is not run again', async () => {
  const { env, writes } = await startTracker();
  const onQuestion = () => ({ action: 'accept', content: { confirm: true } });
  const start = () => connect(entry, { transport: 'streamable-http', env, onQuestion });
  const code =
    'for (const number of [1, 2]) { await api.issue.comment.create({ number }); await sleep(60_000); }';
  const first = await start();
  const cut = first.call('catalog_script_execute', { code }).catch(() => {});
  await until(() => expect(writes()).toHaveLength(1));
  first.server.child.kill('SIGKILL');
  await Promise.all([first.server.exited, first.close(), cut]);
  const second = await start();
  const result = await second.call('catalog_script_execute', { code });
  expect([textOf(result), writes().length]).toEqual([expect.stringContaining('was cut off'), 1]);
  await second.close();
});

describe.skipIf(process.platform === 'win32')('a stdio server whose client cannot ask', () => {
  async function start(client, seconds) {
    const tracker = await startTracker();
    const BROWSER = join(
      scratchProject({ browser: '#!/bin/sh\necho "$1" >> "$0.tabs"\n' }),
      'browser',
    );
    chmodSync(BROWSER, 0o755);
    const env = { ...tracker.env, BROWSER, MCP_APPROVAL_WAIT_SECONDS: seconds };
    const tabs = () =>
      existsSync(`${BROWSER}.tabs`)
        ? readFileSync(`${BROWSER}.tabs`, 'utf8').trim().split('\n')
        : [];
    return { ...tracker, tabs, app: await connect(entry, { client, env }) };
  }
  const press = (url, decision) =>
    fetch(url, { method: 'POST', body: new URLSearchParams({ decision }) });

  test.each(['v1', 'v2'])(
    'opens a page for the %s client, and goes on when it is approved',
    async (client) => {
      const { app, tabs, writes } = await start(client, '40');
      const result = app.call(...JOB);
      await until(() => expect(tabs()[0]).toMatch(/^http:\/\/127\.0\.0\.1:/));
      expect([await (await fetch(tabs()[0])).text(), writes()]).toEqual([
        expect.stringContaining('Flaky test 3'),
        [],
      ]);
      await press(tabs()[0], 'approve');
      expect((await result).content[0].text).toBe('[101,102,103]');
      await app.close();
    },
  );

  test('opens one tab for many calls, and keeps its address from the model', async () => {
    const { app, tabs, writes } = await start('v2', '0');
    const remove = (number) => app.call('issue_issue_delete', { number });
    const said = JSON.stringify(await Promise.all([1, 2, 3, 1].map(remove)));
    await until(() => expect(tabs()).toHaveLength(1));
    const { origin, pathname } = new URL(tabs()[0]);
    const [, secret, , id] = pathname.split('/');
    expect(said + app.stderr()).not.toContain(secret);
    expect((await press(`${origin}/approvals/${id}`, 'approve')).status).toBe(404);
    expect(
      (await (await fetch(`${origin}/${secret}/approvals`)).text()).match(/<li>/g),
    ).toHaveLength(3);
    expect([tabs().length, writes()]).toEqual([1, []]);
    await app.close();
  });
});

describe.skipIf(!existsSync('/usr/bin/script') || process.platform !== 'linux')(
  'a terminal',
  () => {
    /** Runs the CLI on a pseudo-terminal, and types one answer at each prompt. */
    async function type(words, env, answers) {
      const child = spawn('/usr/bin/script', ['-qec', `"$NODE" "$ENTRY" ${words}`, '/dev/null'], {
        env: cleanEnv({ ...env, NODE: process.execPath, ENTRY: entry }),
      });
      let screen = '';
      child.stdout.on('data', (chunk) => {
        screen += chunk;
        if (/\[y\/.*\] $/.test(screen)) child.stdin.write(`${answers.shift()}\n`);
      });
      const [code] = await once(child, 'close');
      return { code, screen };
    }

    test('goes through the pending approvals, which a pipe can only list', async () => {
      const { env, writes } = await startTracker();
      const app = await connect(entry, { env });
      const comment = (number) => app.call('issue_comment_create', { number, body: 'a' });
      const remove = (number) => app.call('issue_issue_delete', { number });
      expect(textOf(await comment(1))).toContain('tracker mcp approvals');
      await remove(2);
      await remove(3);
      const { STORE_URL } = env;
      const listed = await runNode([entry, 'mcp', 'approvals', '--yes'], {
        env: { STORE_URL },
        input: 'y\ny\ny\n',
      });
      expect([listed.stdout.match(/is about to run/g).length, (await comment(1)).isError]).toEqual([
        3,
        true,
      ]);

      await type('mcp approvals', { STORE_URL }, ['h', 'n', '']);
      expect([(await comment(1)).isError, (await comment(2)).isError]).toEqual([
        undefined,
        undefined,
      ]);
      expect([textOf(await remove(2)), textOf(await remove(3))]).toEqual([
        expect.stringContaining('declined'),
        expect.stringContaining('waits for a person'),
      ]);
      expect(writes()).toHaveLength(2);
      await app.close();
    });

    test("answers the policy's question, which --yes does not", async () => {
      const { env, writes } = await startTracker();
      const words = 'issue issue create --title a --yes';
      const piped = await runNode([entry, ...words.split(' ')], { env });
      expect([piped.code, piped.stderr]).toEqual([
        2,
        expect.stringContaining('tracker mcp approvals'),
      ]);
      expect([(await type(words, env, ['n'])).screen, writes()]).toEqual([
        expect.stringContaining('title: "a"'),
        [],
      ]);
      expect([(await type(words, env, ['y'])).code, writes().length]).toEqual([0, 1]);
    });

    test('asks once for a script, which elsewhere needs --yes', async () => {
      const { env, writes } = await startTracker();
      const code =
        'await api.issue.comment.create({ number: 1 }); for (const number of [1, 2]) await api.issue.issue.delete({ number });';
      const file = join(scratchProject({ 'job.js': code }), 'job.js');
      expect((await runNode([entry, 'script', file], { env })).stderr).toContain('add --yes');
      expect((await runNode([entry, 'script', file, '--yes'], { env })).code).toBe(0);
      expect(writes()).toHaveLength(3);
      const { screen } = await type('script "$JOB"', { ...env, JOB: file }, ['y']);
      expect([screen.match(/Run it\?/g).length, writes().length]).toEqual([1, 6]);
    });
  },
);
