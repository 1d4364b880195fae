// A credential that the API sends back somewhere other than in a JSON body.
import { expect, test } from 'vitest';
import { toJsonText } from '../../runtime/core/result.js';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { keyIn, rig } from './rig.js';

const SECRET = 'horse/battery+staple';

test.each([
  ['a Link header', ({ url }) => ({ headers: { link: `<${url}&page=2>; rel="next"` } })],
  [
    'a media type',
    () => ({
      headers: { 'content-type': `image/${encodeURIComponent(SECRET)}` },
      body: Buffer.from([0, 1]),
    }),
  ],
  ['a redirect', ({ url }) => ({ status: 302, headers: { location: `ftp://127.0.0.1${url}` } })],
  ['Retry-After', () => ({ status: 400, headers: { 'retry-after': SECRET } })],
])("a caller's own credential in %s does not reach the model", async (_, respond) => {
  const { runtime } = await rig('GET /items', { api: keyIn('query', 'key'), respond });
  const caller = { ...runtime.localCaller, credentials: { main: SECRET } };
  const shown = await new Toolset(runtime)
    .call('shop_item_get', { arguments: {}, caller })
    .then(JSON.stringify, ({ message }) => message);
  expect(shown).toContain('[masked]');
  expect(shown).not.toContain('battery');
});

test("an OAuth client's Basic header is masked", async () => {
  const oauth = {
    type: 'oauth2',
    variable: 'TOKEN',
    tokenUrl: '/token',
    clientIdVariable: 'ID',
    clientSecretVariable: 'SECRET',
  };
  const { failure } = await rig('GET /items', {
    api: { credentials: { oauth }, security: [['oauth']] },
    env: { ID: 'client', SECRET },
    respond: ({ headers }) => ({ status: 500, json: [headers.authorization] }),
  });
  expect((await failure()).message).toContain('["Basic [masked]"]');
});

test.each([
  ['spaces around it', { type: 'bearer' }, ` ${SECRET}\r\n`, 'Bearer [masked]'],
  ['a prefix and few letters', { type: 'bearer', prefix: 'live-' }, 'fox', '[masked]'],
  ['a user in its prefix', { type: 'basic', prefix: 'api:' }, 'fox', 'Basic [masked]'],
])('a credential with %s is masked as it was sent', async (_, credential, TOKEN, want) => {
  const { call } = await rig('GET /items', {
    api: { credentials: { token: { ...credential, variable: 'TOKEN' } } },
    env: { TOKEN },
    respond: ({ headers }) => ({ json: `got ${headers.authorization} today` }),
  });
  expect(toJsonText(await call())).toBe(`"got ${want} today"`);
});
