// The approval pages in Chromium: by keyboard, on a phone and in dark mode, with scripts off.
// With SCREENSHOTS set to a folder, each page is also saved there.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { CLOSE_ALL, startTracker, trackerProject } from '../../approvals/tracker.js';
import { BEARER, connect, textOf } from '../../support/mcp.js';
import { buildApp } from '../../support/project.js';
import { debianProgram, npmPackages } from '../programs.js';

npmPackages(fileURLToPath(new URL('.', import.meta.url)));
const { chromium } = await import('playwright-core');
const entry = await buildApp(trackerProject(), 'tracker');
const browser = await chromium.launch({
  executablePath: debianProgram('chromium'),
  args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'],
});
afterAll(() => browser.close());

test.each([
  ['desktop', { width: 680, height: 900 }, 'light', 3],
  ['phone', { width: 340, height: 700 }, 'dark', 50],
])(
  'a person approves a job and declines an edit by keyboard, on a %s',
  async (name, viewport, colorScheme, count) => {
    const { env, issues, writes } = await startTracker(count);
    const variables = { ...env, MCP_BEARER_TOKEN: `${BEARER} name=ada` };
    const app = await connect(entry, { transport: 'streamable-http', env: variables });
    const context = await browser.newContext({ viewport, colorScheme, javaScriptEnabled: false });
    const page = await context.newPage();
    const look = async (step) => {
      const path = process.env.SCREENSHOTS && join(process.env.SCREENSHOTS, `${name}-${step}.png`);
      const picture = await page.screenshot({ path, fullPage: true });
      // A page that is wider than the screen would have to be scrolled sideways.
      expect(picture.readUInt32BE(16)).toBe(viewport.width);
    };
    const tabTo = async (selector) => {
      for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
        expect(presses).toBeLessThan(10);
        await page.keyboard.press('Tab');
      }
    };
    const enter = () => Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);

    const job = () => app.call('catalog_script_execute', { code: CLOSE_ALL });
    await page.goto(/http:\S+/.exec(textOf(await job()))[0]);
    issues[0].body = 'x'.repeat(300);
    const edit = () =>
      app.call('issue_issue_update', { number: 1, body: '<b>Approved</b> \u202e' });
    await edit();
    await tabTo('[type=password]');
    await page.keyboard.type(BEARER);
    await enter();
    await look('job');
    await tabTo('[value=approve]');
    await enter();
    expect([await page.innerText('h1'), writes()]).toEqual(['Approved', []]);

    await tabTo('a');
    await enter();
    await look('list');
    await tabTo('li a');
    await enter();
    await look('edit');
    expect(await page.innerText('table')).toContain('"<b>Approved</b> \\u{202e}"');
    await tabTo('[value=decline]');
    await enter();
    expect(textOf(await edit())).toContain('declined');
    expect([(await job()).isError, writes().length]).toEqual([undefined, 2 * count]);
    await app.close();
  },
);
