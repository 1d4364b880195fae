// "Close the 50 flaky issues, each with a comment", on a real Gitea and from `init` with no edit,
// takes one question in each real client.
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openBrowser } from '../../shared-sign-in/stand-ins.js';
import { BEARER, startServer } from '../../support/mcp.js';
import { buildApp, capsmith, read, scratchProject } from '../../support/project.js';
import { lacksGitea, startGitea } from '../gitea.js';
import { callInClaudeCode, callInCodex, callInGemini } from './clients.js';

const CLIENTS = { 'Claude Code': callInClaudeCode, Codex: callInCodex, 'Gemini CLI': callInGemini };
const CASES = Object.keys(CLIENTS).flatMap((name) =>
  ['stdio', 'http'].map((transport) => [name, transport]),
);
const ISSUES = '/repos/{owner}/{repo}/issues';

describe.skipIf(lacksGitea)('closing 50 flaky issues', () => {
  const project = scratchProject();
  let gitea: Awaited<ReturnType<typeof startGitea>>;
  let ana: Awaited<ReturnType<typeof gitea.addUser>>;
  let entry: string;

  beforeAll(async () => {
    gitea = await startGitea();
    ana = await gitea.addUser('ana');
    expect(await capsmith(project, 'init', 'gitea', '--from', gitea.documentUrl)).toMatchObject({
      code: 0,
    });
    entry = await buildApp(project, 'gitea');
  });
  afterAll(() => gitea?.stop());

  function writeJob(repo) {
    const { capabilities } = JSON.parse(read(project, 'generated/gitea/capabilities.json'));
    const at = (method, path) =>
      `api.${capabilities.find(({ http }) => http.method === method && http.path === path).id}`;
    return `const repo = { owner: 'ana', repo: '${repo}' };
      const done = [];
      for (const { number: index, title } of await ${at('GET', ISSUES)}.all({ ...repo, state: 'open' })) {
        if (!title.includes('flaky')) continue;
        const comment = await ${at('POST', `${ISSUES}/{index}/comments`)}({ ...repo, index, body: 'Closing as flaky.' });
        const issue = await ${at('PATCH', `${ISSUES}/{index}`)}({ ...repo, index, state: 'closed' });
        if (issue.state === 'closed') done.push(comment.id);
      }
      return 'closed ' + new Set(done).size;`;
  }

  test.each(CASES)('takes one question in %s, over %s', async (name, transport) => {
    const repo = `${name}-${transport}`.replace(' ', '-');
    await ana.api('POST', '/user/repos', { name: repo });
    for (let number = 1; number <= 55; number++)
      await ana.api('POST', `/repos/ana/${repo}/issues`, {
        title: `${number % 11 ? 'flaky' : 'broken'}: test ${number}`,
      });

    const folder = scratchProject({ browser: '#!/bin/sh\necho "$1" >> "$0.tabs"\n' });
    chmodSync(join(folder, 'browser'), 0o755);
    const env = {
      BASE_URL: gitea.baseUrl,
      TOKEN: ana.token,
      STORE_URL: `file:${folder}/store`,
      BROWSER: join(folder, 'browser'),
    };
    const web = transport === 'http' && (await startServer(entry, env));
    const server = web
      ? { url: web.url, headers: { Authorization: `Bearer ${BEARER}` } }
      : { command: process.execPath, args: [entry, 'mcp'], env };

    // The person answers each tab that opens, and each link that the model hands them.
    const pages = [];
    const watch = setInterval(async () => {
      const tab =
        existsSync(join(folder, 'browser.tabs')) &&
        read(folder, 'browser.tabs').split('\n')[pages.length];
      if (!tab) return;
      const page = fetch(tab).then((response) => response.text());
      pages.push(page);
      await page;
      await fetch(tab, { method: 'POST', body: new URLSearchParams({ decision: 'approve' }) });
    }, 200);
    onTestFinished(() => clearInterval(watch));
    const tellPerson = async (said) => {
      const browser = openBrowser(undefined);
      const [link] = /http:\S+\/approvals\/\w+/.exec(said) ?? [];
      const page = link && (await browser.submit(await browser.open(link), { token: BEARER }));
      if (page && pages.push(page.text)) await browser.submit(page, { decision: 'approve' });
    };

    const input = { code: writeJob(repo) };
    const { questions, result } = await CLIENTS[name](
      server,
      'catalog_script_execute',
      input,
      tellPerson,
    );
    if (web) await web.stop();
    expect(result).toContain('closed 50');
    expect(await Promise.all([...questions, ...pages])).toEqual([
      expect.stringMatching(/100 calls.*flaky: test 54/s),
    ]);
    expect(questions).toHaveLength(name === 'Gemini CLI' ? 0 : 1);
    const closed = await ana.api('GET', `/repos/ana/${repo}/issues?state=closed&limit=50`);
    const open = await ana.api('GET', `/repos/ana/${repo}/issues?state=open`);
    expect([...closed, ...open].map(({ comments }) => comments).join('')).toBe(
      '1'.repeat(50) + '0'.repeat(5),
    );
  });
});
