// The manual's recipes, each against a mock of its provider.
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { toCredential } from '../../generator/model/api.js';
import { mockApi } from '../support/api.js';
import { blocksOf, readPage } from '../support/manual.js';
import { capsmith, scratchProject } from '../support/project.js';
import { mockProvider, PROVIDERS } from './providers.js';
import { openSite, passTime } from './site.js';

const HOUR_MS = 3_600_000;
const page = readPage('docs/sign-in.md');
const RECIPES = parse(blocksOf(page, 'yaml')[0]);
const readRecipe = (name) =>
  stringify({ api: { auth: { id: RECIPES[name.split(' ')[0].toLowerCase()] } } });

async function open(name, { habits = {}, entry = {}, env = {} } = {}) {
  const provider = await mockProvider({ ...PROVIDERS[name], ...habits });
  const recipe = readRecipe(name).replace(/(?<=[uU]rl: )https:\/\/[^/]+/g, provider.origin);
  const id = toCredential('main', { ...parse(recipe).api.auth.id, ...entry });
  const main = { baseUrlVariable: 'BASE_URL', credentials: { id }, security: [['id']] };
  const site = await openSite({ apis: { main }, env: { BASE_URL: provider.origin, ...env } });
  const write = async (who, to = site) => {
    const { status, data } = await to.call(who, 'desk.note.create');
    return data?.user ?? status;
  };
  return { ...site, provider, write };
}

test('every recipe is a valid manifest', async () => {
  const files = Object.keys(PROVIDERS).flatMap((name, index) => [
    [
      `manifests/a${index}/app.yaml`,
      `name: a${index}\nversion: 1.0.0\ndescription: A.\n${readRecipe(name)}`,
    ],
    [
      `manifests/a${index}/note.yaml`,
      'domain: note\ncapabilities:\n  note.note.list: { description: Lists., endpoint: GET /notes }',
    ],
  ]);
  expect(await capsmith(scratchProject(Object.fromEntries(files)), 'generate')).toMatchObject({
    code: 0,
  });
});

describe.each(Object.keys(PROVIDERS))('%s', (name) => {
  test('names a person, keeps them signed in, and signs them out with their token', async () => {
    const site = await open(name);
    const first = await site.signIn('ada');
    expect((await site.call(first, 'desk.caller.get')).data.name).toBe(PROVIDERS[name].name);
    const second = await site.signIn('ada');
    for (let round = 0; round < 2; round++) {
      passTime(2 * HOUR_MS);
      for (const who of [first, second]) {
        who.kept.tokens = await site.refresh(who);
        expect(await site.write(who)).toBe('ada');
      }
    }
    expect([site.provider.authorizations.length, site.provider.foreign.requests]).toEqual([2, []]);

    site.provider.revokeAll();
    await site.write(first);
    passTime(1000);
    expect([await site.write(second), (await site.refresh(second)).error]).toEqual([
      401,
      'invalid_grant',
    ]);
    expect(await site.write(await site.signIn('ada'))).toBe('ada');
  });

  test("signs nobody out for the operator's wrong secret", async () => {
    const site = await open(name);
    const ada = await site.signIn('ada');
    passTime(2 * HOUR_MS);
    ada.kept.tokens = await site.refresh(ada);
    expect(await site.write(ada, site.replica({ CLIENT_SECRET: 'a-mistyped-secret' }))).not.toBe(
      'ada',
    );
    passTime(1000);
    expect(await site.write(ada)).toBe('ada');
  });
});

test.each(['Keycloak', 'Entra ID'])(
  '%s is asked for openid once it has proved to need it',
  async (name) => {
    const { authorize: authorizationUrl, token: tokenUrl } = PROVIDERS[name];
    const site = await open(name, {
      entry: { discoveryUrl: undefined, authorizationUrl, tokenUrl },
    });
    await site.signIn('ada');
    const { data } = await site.call(await site.signIn('ada'), 'desk.caller.get');
    expect(data.name).toBe(PROVIDERS[name].name);
    expect(site.provider.authorizations.map((scopes) => scopes.includes('openid'))).toEqual([
      false,
      true,
      true,
    ]);
  },
);

test("Google's second sign-in, which brings no refresh token, keeps the first one's", async () => {
  const site = await open('Google', { entry: { params: { access_type: 'offline' } } });
  const [first] = [await site.signIn('ada'), await site.signIn('ada')];
  passTime(2 * HOUR_MS);
  first.kept.tokens = await site.refresh(first);
  expect(await site.write(first)).toBe('ada');
});

test.each(['GitHub', 'Slack'])(
  "%s's lasting token ends its sign-in when it is dead, and not for one refusal",
  async (name) => {
    const habits = { givesRefresh: () => false, hidesLifetime: true, seconds: 1e9 };
    const site = await open(name, { habits });
    const ada = await site.signIn('ada');
    await site.call(ada, 'desk.note.list', { echo: 'locked' });
    passTime(20 * 60_000);
    expect(await site.write(ada)).toBe('ada');
    site.provider.revokeAll();
    await site.write(ada);
    passTime(1000);
    expect(await site.write(ada)).toBe(401);
  },
);

test("Slack's bot token is never taken for a person's", async () => {
  const site = await open('Slack', { entry: { params: {} } });
  await expect(site.signIn('ada')).rejects.toThrow(/only a bot.*user_scope/);
});

test.each([{ aud: 'another-client' }, { iss: 'https://other.example' }])(
  'an ID token with %j names nobody',
  async (claims) => {
    const site = await open('Entra ID', { habits: { claims } });
    await expect(site.signIn('ada')).rejects.toThrow(/of another issuer or client/);
  },
);

test("Entra's own tokens hold short scopes, and groups", async () => {
  const keys = await generateKeyPair('ES256');
  const issuer = await mockApi(async () => ({
    json: {
      issuer: env.MCP_OAUTH_ISSUER,
      jwks_uri: issuer.origin,
      keys: [await exportJWK(keys.publicKey)],
    },
  }));
  const lines = blocksOf(page, 'dotenv')[0].replace(/https:\/\/[^/]+/, issuer.origin);
  const env = Object.fromEntries(
    lines
      .trim()
      .split('\n')
      .map((line) => line.split('=')),
  );
  const site = await openSite({ env });
  const ask = async (claims) => {
    const jwt = new SignJWT({ sub: 'u-1', iss: env.MCP_OAUTH_ISSUER, aud: 'APP', ...claims });
    const token = await jwt
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime('1h')
      .sign(keys.privateKey);
    return site.call(token, 'desk.caller.get');
  };
  expect((await ask({ scp: 'mcp.read mcp.write', groups: ['g-1', 7] })).data).toEqual({
    name: 'oauth:u-1',
    access: 'write',
    groups: ['g-1'],
  });
  expect((await ask({ scp: 'User.Read' })).headers.get('www-authenticate')).toContain(
    'scope="api://APP/mcp.read api://APP/mcp.write"',
  );
});

describe('who gets in', () => {
  const trusting = { MCP_SIGN_IN_TRUST_EMAILS: 'true' };
  const email = 'ada@example.com';
  test.each([
    ['ada', { id: 2, name: 'Ada' }, {}, false],
    ['ada', { id: 2, login: 'eve', name: 'ada' }, {}, false],
    ['ada', { id: 2, login: 'Ada' }, {}, true],
    ['kim', { id: 2, login: '\u212aim' }, {}, false],
    ['éva', { id: 2, login: 'Éva' }, {}, true],
    [email, { id: 2, login: email }, trusting, false],
    ['@example.com', { id: 2, email }, {}, false],
    ['@example.com', { id: 2, email }, trusting, true],
    ['@example.com', { id: 2, email, verified_email: false }, trusting, false],
    ['@example.com', { id: 2, email, verified_email: true }, {}, true],
    ['@example.com', { id: 2, email, email_verified: 'true' }, {}, true],
    [email, { id: 2, mail: email }, trusting, true],
  ])('%j, for the profile %j with %j: %s', async (MCP_SIGN_IN_ALLOW, profile, more, may) => {
    const site = await open('Gitea', { habits: { profile }, env: { MCP_SIGN_IN_ALLOW, ...more } });
    const outcome = await site.signIn('ada').then(
      () => 'in',
      ({ message }) => message,
    );
    expect(outcome).toMatch(may ? /^in$/ : /may not use sample/);
  });

  test('an id past 2^53 keeps every digit, so its neighbour is someone else', async () => {
    const habits = { profile: '{"id":9007199254740993,"login":"eve"}' };
    const site = await open('Gitea', { habits, env: { MCP_SIGN_IN_ALLOW: 'id:9007199254740992' } });
    await expect(site.signIn('eve')).rejects.toThrow(/id:9007199254740993\) may not use/);
  });

  test('two people with one display name and no id do not share an account', async () => {
    const site = await open('Gitea', { habits: { profile: { name: 'Ada' } } });
    await expect(site.signIn('ada')).rejects.toThrow(/does not say who is signed in/);
  });

  test("an ID token's word does not verify an address that userinfo leaves open", async () => {
    const habits = { profile: { sub: '2', email }, claims: { email_verified: true } };
    const site = await open('Keycloak', { habits, env: { MCP_SIGN_IN_ALLOW: '@example.com' } });
    await expect(site.signIn('ada')).rejects.toThrow(/is verified.*MCP_SIGN_IN_TRUST_EMAILS/);
  });
});
