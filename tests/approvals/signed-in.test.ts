// An approval's page, for a person who shows who they are by signing in.
import { expect, onTestFinished, test } from 'vitest';
import { MCP_URL, openSite } from '../shared-sign-in/site.js';
import { openBrowser, startIssuer } from '../shared-sign-in/stand-ins.js';
import { mockApi } from '../support/api.js';

const PLACES = {
  async 'the API'() {
    const site = await openSite();
    return { site, api: site.provider, ada: await site.signIn('ada') };
  },
  async 'the issuer'() {
    const issuer = await startIssuer({ scope: 'mcp:write', aud: MCP_URL });
    onTestFinished(issuer.close);
    const api = await mockApi(() => ({ json: {} }));
    const oauth = { MCP_OAUTH_ISSUER: issuer.origin, MCP_OAUTH_CLIENT_ID: 'tools' };
    const site = await openSite({ env: { ...oauth, MCP_SIGN_IN: '', BASE_URL: api.origin } });
    return { site, api, ada: await issuer.issue('ada') };
  },
};

test.each(Object.keys(PLACES))(
  'the caller alone approves, after signing in at %s',
  async (place) => {
    const { site, api, ada } = await PLACES[place]();
    const purge = () => site.call(ada, 'desk.note.purge', { echo: 'old-notes' });
    const { approvalUrl } = (await purge()).error.details;
    const signIn = async (user) => {
      const browser = openBrowser(user, site.send);
      const first = await browser.open(approvalUrl);
      expect(first.text).not.toContain('old-notes');
      return { browser, page: await browser.submit(first) };
    };

    const { page: bobs } = await signIn('bob');
    expect([bobs.status, bobs.text.includes('old-notes')]).toEqual([403, false]);
    const { browser, page } = await signIn('ada');
    expect([page.url.href, page.text]).toEqual([approvalUrl, expect.stringContaining('old-notes')]);
    expect((await purge()).error.code).toBe('confirmation_required');

    expect((await browser.submit(page, { decision: 'approve' })).text).toContain('Approved');
    expect([(await purge()).status, (await purge()).status]).toEqual([200, 403]);
    expect(api.requests.filter(({ method }) => method === 'DELETE')).toHaveLength(1);
  },
);
