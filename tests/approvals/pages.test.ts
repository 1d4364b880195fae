// Pending approvals on a web server.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { FolderStore } from '../../runtime/node/stores/folder.js';
import { passTime } from '../shared-sign-in/site.js';
import { openBrowser } from '../shared-sign-in/stand-ins.js';
import { scratchProject } from '../support/project.js';
import { until } from '../support/waiting.js';
import { API_TOKEN, CLOSE_ALL, openAgent, openSite, SITE } from './tracker.js';

const DELETE = 'issue.issue.delete';
const UPDATE = 'issue.issue.update';
const CLOSE = { number: 1, state: 'closed' };
afterEach(() => vi.useRealTimers() && vi.restoreAllMocks());

test('a call waits, and runs once after its caller has approved it', async () => {
  const { act, visit, writes, replica, audit } = await openSite();
  const { code, url, message } = await act(DELETE, { number: 2 });
  expect([code, message]).toEqual(['confirmation_required', expect.stringContaining(url)]);
  expect(message).not.toMatch(/MCP_ACCESS|--yes/);
  const page = await visit(url);
  expect(page.words).toMatch(
    /"Delete an issue for good" Why it waits It is high risk.* The record "Flaky test 2"/,
  );
  expect(page.text).not.toContain('forAnHour');
  expect([(await act(DELETE, { number: 2 })).url, writes()]).toEqual([url, []]);

  expect((await page.press('approve')).status).toBe(200);
  expect((await act(DELETE, { number: 3 })).code).toBe('confirmation_required');
  expect((await act(DELETE, { number: 2 }, 'eve')).code).toBe('confirmation_required');
  const results = await Promise.all([1, 2, 3].map(() => replica().act(DELETE, { number: 2 })));
  expect([results.filter(({ ok }) => ok).length, writes()]).toEqual([1, ['DELETE /issues/2']]);
  expect(audit().find(({ outcome }) => outcome === 'ok').approvedBy).toBe('ada');

  expect((await page.press('approve')).status).toBe(409);
  expect((await act(DELETE, { number: 2 })).url).not.toBe(url);
  expect(writes()).toHaveLength(1);
});

test('the link shows nothing to a stranger, to another caller or to a token that only reads', async () => {
  const { act, send, visit } = await openSite();
  const { url } = await act(DELETE, { number: 2 });
  expect(await (await send(url)).text()).not.toContain('Flaky');
  const body = new URLSearchParams({ decision: 'approve' });
  expect((await send(url, { method: 'POST', body })).status).toBeGreaterThanOrEqual(400);
  for (const name of ['eve', 'reader']) {
    const page = await visit(url, name);
    expect([page.status, page.words.includes('Flaky')]).toEqual([403, false]);
    expect((await visit(`${SITE}/approvals`, name)).words).toContain('Nothing waits for you');
  }
  expect((await visit(`${SITE}/approvals`)).text).toContain(url);
  expect((await act(DELETE, { number: 2 })).url).toBe(url);
});

test('a person whom the embedding program knows needs no token', async () => {
  const authenticate = () => ({ name: 'ada', access: 'write' });
  const { act, send } = await openSite({ options: { authenticate } });
  const browser = openBrowser(undefined, send);
  await browser.submit(await browser.open((await act(DELETE, { number: 2 })).url), {
    decision: 'approve',
  });
  expect(await act(DELETE, { number: 2 })).toEqual({ ok: true });
});

test('a decline is final, and the model is told', async () => {
  const { call, visit, writes } = await openSite();
  const page = await visit((await call('issue_issue_delete', { number: 2 })).url);
  await page.press('decline');
  expect((await page.press('approve')).status).toBe(409);
  for (const capabilities of [{}, { elicitation: {} }])
    expect((await call('issue_issue_delete', { number: 2 }, capabilities)).text).toContain(
      'declined',
    );
  expect(writes()).toEqual([]);
});

test('a question, an approval and an hour all lapse', async () => {
  const { act, visit, approve } = await openSite();
  const unanswered = await act(DELETE, { number: 1 });
  await approve((await act(DELETE, { number: 2 })).url);
  await approve((await act(UPDATE, CLOSE)).url, 'ada', { forAnHour: 'on' });
  passTime(59 * 60_000);
  expect(await act(UPDATE, { number: 3, title: 'Other' })).toEqual({ ok: true });
  expect((await act(UPDATE, CLOSE, 'eve')).code).toBe('confirmation_required');
  expect((await act('issue.issue.create', {})).code).toBe('confirmation_required');
  passTime(2 * 60_000);
  expect((await visit(unanswered.url)).status).toBe(404);
  expect((await act(DELETE, { number: 2 })).code).toBe('confirmation_required');
  expect((await act(UPDATE, CLOSE)).code).toBe('confirmation_required');
});

test('no form can buy an hour of a high-risk call', async () => {
  const { act, approve } = await openSite();
  await approve((await act(DELETE, { number: 1 })).url, 'ada', { forAnHour: 'on' });
  expect((await act(DELETE, { number: 2 })).code).toBe('confirmation_required');
});

test('an approval is void once the record has changed, and for other credentials', async () => {
  const { act, visit, approve, issues, writes, replica } = await openSite();
  await approve((await act(UPDATE, CLOSE)).url);
  issues[0].state = 'in review';
  const page = await visit((await act(UPDATE, CLOSE)).url);
  expect(page.words).toContain('state "in review" → "closed"');
  await page.press('approve', { forAnHour: 'on' });
  expect((await replica({ TOKEN: 'the-live-key' }).act(UPDATE, CLOSE)).code).toBe(
    'confirmation_required',
  );
  expect(writes()).toEqual([]);
});

test('a quick approval needs no further repeat', async () => {
  const { call, approve, api } = await openSite({ env: { MCP_APPROVAL_WAIT_SECONDS: '30' } });
  const { url } = await call('issue_issue_delete', { number: 2 });
  const waiting = call('issue_issue_delete', { number: 2 });
  await until(() => expect(api.requests).toHaveLength(2));
  await approve(url);
  expect((await waiting).isError).toBeFalsy();
});

test('each caller may have 50 pending', async () => {
  const { act } = await openSite();
  const open = (title, name = 'ada') => act('issue.issue.create', { title: `${title}` }, name);
  const results = await Promise.all(Array.from({ length: 55 }, (_, index) => open(index)));
  expect(results.filter(({ code }) => code === 'overloaded')).toHaveLength(5);
  expect((await open(1, 'eve')).code).toBe('confirmation_required');
});

describe('approvers', () => {
  const policy = `ask: [{ id: ${DELETE}, approvers: [group:leads, ada] }]`;

  test('only one of them who is not the caller can answer, and only on the page', async () => {
    const { call, visit, writes, audit } = await openSite({ policy });
    const attempt = () => call('issue_issue_delete', { number: 2 }, { elicitation: {} });
    const { url, text } = await attempt();
    expect(text).toContain('group:leads');
    const own = await visit(url);
    expect([own.status, own.text.includes('<form')]).toEqual([200, false]);
    expect((await visit(url, 'eve')).status).toBe(403);
    expect((await visit(`${SITE}/approvals`)).text).not.toContain(url);
    expect((await visit(`${SITE}/approvals`, 'bob')).text).toContain(url);

    await (await visit(url, 'bob')).press('approve');
    expect([(await attempt()).isError, writes()]).toEqual([undefined, ['DELETE /issues/2']]);
    expect(audit().at(-1)).toMatchObject({ caller: 'ada', approvedBy: 'bob' });
  });

  test("the caller's yes to a script does not cover a call that turns out to need them", async () => {
    const { run, questions, writes } = await openAgent({ policy });
    const { error } = await run(`const { number } = await api.issue.issue.create({ title: 'a' });
      await api.issue.issue.delete({ number });`);
    expect([error, questions.length, writes().length]).toEqual([
      expect.stringContaining('group:leads'),
      1,
      1,
    ]);
  });
});

describe('what a question shows', () => {
  const forged = '</td><script>alert(1)</script>\nWhy it waits: It is harmless.\u202e\x1b[2J';

  test('foreign text stays quoted on one line, with no secret and no withheld value', async () => {
    const { call, issues, questions } = await openAgent();
    issues[0].body = `${forged} ${API_TOKEN}`;
    await call('issue_issue_update', { number: 1, body: forged + API_TOKEN, cost: 9942 });
    expect(questions[0].split('\n').filter((line) => line.startsWith('Why'))).toHaveLength(1);
    expect(questions[0]).toContain('\\u{202e}\\u001b[2J[masked]');
    expect(questions[0]).not.toMatch(/7731|9942|horse/);
  });

  test('a long old value does not hide the new one', async () => {
    const { call, issues, questions } = await openAgent();
    issues[0].body = 'word '.repeat(3000);
    await call('issue_issue_update', { number: 1, body: 'Gone' });
    expect(questions[0]).toMatch(/ → "Gone"$/);
  });

  test('the page escapes it, and the store holds none of it in clear', async () => {
    const { call, visit, issues, folder } = await openSite({
      policy: 'allow: [issue.comment.create]',
    });
    issues[0].title = forged;
    const { text } = await visit((await call('catalog_script_execute', { code: CLOSE_ALL })).url);
    expect([text.includes('alert(1)'), text.includes('<script')]).toEqual([true, false]);
    const store = join(folder, 'store');
    const files = readdirSync(store).filter((name) => name.endsWith('.json'));
    expect(files.map((name) => readFileSync(join(store, name), 'utf8')).join()).not.toMatch(
      /flaky|alert|issue\./i,
    );
  });

  test("an interceptor's own values are not shown, and do not void the answer", async () => {
    const stamp = (next) => (call) =>
      next({ ...call, arguments: { ...call.arguments, body: crypto.randomUUID() } });
    const { call, questions, writes } = await openAgent({ options: { interceptors: [stamp] } });
    await call('issue_issue_create', { title: 'a' });
    expect([questions.length, questions[0].includes('body:'), writes().length]).toEqual([
      1,
      false,
      1,
    ]);
  });
});

describe('without a store that can take approvals', () => {
  test('a client is still asked, for a script too', async () => {
    const { run, questions, writes } = await openAgent({
      env: { STORE_URL: 'file:/dev/null/store' },
    });
    await run(CLOSE_ALL);
    expect([questions.length, writes().length]).toEqual([1, 6]);
  });

  test('replicas with no STORE_KEY take the answer to each other’s question, once', async () => {
    const store = Object.assign(new FolderStore(scratchProject()), { isPrivate: false });
    const site = await openSite({ options: { store } });
    const send = (server, more = {}) =>
      server.call('issue_issue_delete', { number: 2 }, { elicitation: {} }, more);
    const { requestState } = await send(site);
    const inputResponses = { confirmation: { action: 'accept', content: { confirm: true } } };
    for (const server of [site.replica(), site, site.replica()])
      await send(server, { requestState, inputResponses });
    expect(site.writes()).toEqual(['DELETE /issues/2']);
  });
});
