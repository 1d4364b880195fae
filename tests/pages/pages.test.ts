// Pages on which a person shows who they are, in an app with no optional feature.
import { expect, onTestFinished, test } from 'vitest';
import { html, PAGES, renderPage } from '../../plugins/pages/index.js';
import { createAppHandler } from '../../runtime/embed/handler.js';
import { SITE_URL } from '../../runtime/http/index.js';
import { passTime } from '../shared-sign-in/site.js';
import { openBrowser } from '../shared-sign-in/stand-ins.js';
import { declareApp } from '../support/app.js';
import { scratchProject } from '../support/project.js';

const SITE = 'https://tools.example.com/tools';
const TOKENS = 'token-of-ada name=ada, token-of-bob name=bob groups=a+b';

const notes = {
  name: 'notes',
  setUp: (context) =>
    context.provide(PAGES, async () => ({
      '/notes/*': {
        async GET(visit) {
          const person = await visit.findPerson();
          if (!person) return visit.askForProof({ title: 'A note' });
          const form = await visit.form(visit.path, html`<button>Keep</button>`);
          const shown = [visit.path.split('/')[2], person.name, ...(person.groups ?? [])];
          return renderPage(200, 'A note', html`[${shown.join(' ')}]${form}`);
        },
        POST: async () => renderPage(200, 'Kept', html`Kept`),
      },
    })),
};

function open(env = { MCP_BEARER_TOKEN: TOKENS }, options = {}, folder = scratchProject()) {
  const link = { id: 'desk.link.get', handler: (_, { caller }) => SITE_URL.get(caller) };
  const app = declareApp([link]);
  app.plugins = [...app.plugins.filter(({ name }) => name !== 'sign-in'), notes];
  const handler = createAppHandler(app, {
    env: {
      MCP_ALLOWED_HOSTS: 'tools.example.com',
      STORE_URL: `file:${folder}`,
      AUDIT_LOG: `${folder}/audit`,
      ...env,
    },
    basePath: '/tools',
    ...options,
  });
  onTestFinished(handler.close);
  return { folder, send: (url, init) => handler.fetch(new Request(url, init)) };
}

test('text stays text', () => {
  expect(html`<p>${['<i>"\u202e', 0, false, undefined, html`<b>`]}`.text).toBe(
    '<p>&#60;i&#62;&#34;\ufffd0<b>',
  );
});

test('a token makes a session, and a mistyped one can be entered again', async () => {
  const browser = openBrowser(undefined, open().send);
  const again = await browser.submit(await browser.open(`${SITE}/notes/7`), { token: 'tokne' });
  expect([again.status, again.text]).toEqual([403, expect.stringContaining('enter it again')]);
  expect(again.text).not.toContain('tokne');
  expect((await browser.submit(again, { token: 'token-of-ada' })).text).toContain('[7 ada]');
  expect((await browser.open(`${SITE}/notes/8`)).text).toContain('[8 ada]');
  expect((await browser.open(`${SITE}/notes/8/9`)).status).toBe(401);
  passTime(16 * 60_000);
  expect((await browser.open(`${SITE}/notes/8`)).text).toContain('show who you are');
});

test('a form works only in its own browser, at its own address, and for ten minutes', async () => {
  const authenticate = () => ({ name: 'ada', access: 'write', groups: ['finance'] });
  const { send } = open({}, { authenticate });
  const [one, other] = [openBrowser(undefined, send), openBrowser(undefined, send)];
  const page = await one.open(`${SITE}/notes/7`);
  expect(page.text).toContain('[7 ada finance]');
  expect((await other.post(page)).status).toBe(400);
  await other.open(`${SITE}/notes/7`);
  expect((await other.post(page)).status).toBe(400);
  const moved = { ...page, text: page.text.replace('/notes/7', '/notes/8') };
  expect((await one.post(moved)).status).toBe(400);
  expect((await one.post(page, { more: 'x'.repeat(40_000) })).status).toBe(413);
  expect((await one.post(page)).text).toContain('Kept');
  passTime(601_000);
  expect((await one.post(page)).status).toBe(400);
});

test.each([
  [{}, SITE],
  [{ MCP_PUBLIC_URL: 'https://example.com/a/b/mcp' }, 'https://example.com/a/b'],
])("a caller's links begin with the address that it knows, given %j", async (env, url) => {
  const response = await open({ MCP_BEARER_TOKEN: TOKENS, ...env }).send(`${SITE}/api`, {
    method: 'POST',
    headers: { authorization: 'Bearer token-of-ada', 'content-type': 'application/json' },
    body: '{"action":"desk.link.get"}',
  });
  expect((await response.json()).data).toBe(url);
});

test("a session has its token's groups of today, and ends with that token", async () => {
  let site = open();
  const browser = openBrowser(undefined, (url, init) => site.send(url, init));
  const url = `${SITE}/notes/7`;
  expect((await browser.submit(await browser.open(url), { token: 'token-of-bob' })).text).toContain(
    '[7 bob a b]',
  );
  site = open({ MCP_BEARER_TOKEN: 'token-of-bob name=bob' }, {}, site.folder);
  expect((await browser.open(url)).text).toContain('[7 bob]');
  site = open({ MCP_BEARER_TOKEN: 'another-token name=bob' }, {}, site.folder);
  expect((await browser.open(url)).text).toContain('show who you are');
});

test('a pasted token is also shown to `authenticate`, whose groups must be a list', async () => {
  const callers = { 'Bearer good': { groups: ['x'] }, 'Bearer bad': { groups: 'x' } };
  const authenticate = ({ headers }) => {
    const found = callers[headers.get('authorization')];
    return found && { name: 'cy', access: 'read', ...found };
  };
  const browser = openBrowser(undefined, open({}, { authenticate }).send);
  const page = await browser.open(`${SITE}/notes/7`);
  expect((await browser.submit(page, { token: 'bad' })).text).toContain('an array of strings');
  expect((await browser.submit(page, { token: 'good' })).text).toContain('[7 cy x]');
});
