import { bodyOf, objectOf, parameter, TEXT, wireCase } from './case.js';

const TOKEN = 'main-secret-4410';
const BEARER = { type: 'http', scheme: 'Bearer' };
const SENT = { authorization: `Bearer ${TOKEN}` };
const key = (location, name) => ({ type: 'apiKey', in: location, name });

/** `needs` is the document's own `security`. */
const secured = (id, securitySchemes, needs, { env, ...rest }) =>
  wireCase(id, {
    document: { components: { securitySchemes }, security: needs },
    env: { TOKEN, ...env },
    ...rest,
  });
const described = (location, name, description) =>
  parameter(location, name, TEXT, { description, required: true });

const SCOPED = {
  pat: { type: 'http', scheme: 'basic' },
  oauth: {
    type: 'oauth2',
    flows: {
      authorizationCode: { authorizationUrl: '/authorize', tokenUrl: '/token', scopes: {} },
    },
  },
};

export const credentialCases = [
  secured('general-password-where-oauth-lists-scopes', SCOPED, [{ pat: [] }], {
    security: [{ oauth: ['write'] }],
    env: { TOKEN: '', TOKEN_PAT: 'me:other-secret' },
    expect: { headers: { authorization: `Basic ${btoa('me:other-secret')}` } },
  }),
  secured('own-oauth-before-general-password', SCOPED, [{ pat: [] }], {
    security: [{ oauth: ['write'] }],
    env: { TOKEN_PAT: 'me:other-secret' },
    expect: { headers: SENT },
  }),
  secured('cookie-key', { a: key('cookie', 'sid') }, [{ a: [] }], {
    expect: { headers: { cookie: `sid=${TOKEN}` } },
  }),
  secured(
    'header-before-query',
    { q: key('query', 'k'), h: key('header', 'X-K') },
    [{ q: [] }, { h: [] }],
    {
      expect: { headers: { 'x-k': TOKEN }, rawQuery: '' },
    },
  ),
  secured(
    'token-before-password',
    { b: { type: 'http', scheme: 'basic' }, t: BEARER },
    [{ b: [] }, { t: [] }],
    {
      expect: { headers: SENT },
    },
  ),
  secured(
    'further-alternative',
    { t: BEARER, apiKey: key('query', 'k') },
    [{ t: [] }, { apiKey: [] }],
    {
      env: { TOKEN: '', TOKEN_API_KEY: 'other-secret' },
      expect: { rawQuery: 'k=other-secret', absentHeaders: ['authorization'] },
    },
  ),
  secured(
    'combination',
    { t: BEARER, 'app-id': key('header', 'X-App') },
    [{ t: [], 'app-id': [] }],
    {
      env: { TOKEN_APP_ID: 'other-secret' },
      expect: { headers: { ...SENT, 'x-app': 'other-secret' } },
    },
  ),
  secured(
    'scheme-cannot-name-a-foreign-variable',
    { t: BEARER, CLOUD_SECRET: key('query', 'k') },
    [{ t: [], CLOUD_SECRET: [] }],
    {
      env: { CLOUD_SECRET: 'unrelated' },
      expect: { rawQuery: '' },
    },
  ),
  secured('optional', { t: BEARER }, [{}, { t: [] }], { expect: { headers: SENT } }),
  secured('public-operation', { t: BEARER }, [{ t: [] }], {
    security: [],
    expect: { absentHeaders: ['authorization'] },
  }),
  secured('operation-overrides', { t: BEARER, k: key('query', 'k') }, [{ t: [] }], {
    security: [{ k: [] }],
    expect: { rawQuery: `k=${TOKEN}`, absentHeaders: ['authorization'] },
  }),
  secured('declared-but-never-required', { k: key('header', 'X-K') }, undefined, {
    expect: { headers: { 'x-k': TOKEN }, absentHeaders: ['authorization'] },
  }),
  secured('required-but-never-declared', {}, [{ gone: [] }], { expect: { headers: SENT } }),
  secured(
    'ready-oauth-token',
    { o: { type: 'oauth2', flows: { implicit: {} } } },
    [{ o: ['read'] }],
    { expect: { headers: SENT } },
  ),
  secured('open-id-connect', { o: { type: 'openIdConnect' } }, [{ o: [] }], {
    expect: { headers: SENT },
  }),
  secured('own-http-scheme', { t: { type: 'http', scheme: 'Token' } }, [{ t: [] }], {
    expect: { headers: { authorization: `Token ${TOKEN}` } },
  }),
  secured('unset-and-401', { t: BEARER }, [{ t: [] }], {
    env: { TOKEN: '' },
    respond: { status: 401 },
    expect: { isError: true, resultIncludes: ['401', 'TOKEN'], absentHeaders: ['authorization'] },
  }),
  secured('key-also-a-parameter', { k: key('header', 'X-Key') }, [{ k: [] }], {
    parameters: [described('header', 'x-key', '')],
    expect: { headers: { 'x-key': TOKEN }, schemaExcludes: ['xKey'] },
  }),
  secured('authorization-parameter', {}, undefined, {
    parameters: [described('header', 'Authorization', '')],
    expect: { headers: SENT, schemaExcludes: ['uthorization'] },
  }),
  secured('undeclared-key-parameter', {}, undefined, {
    parameters: [described('query', 'api_key', '')],
    expect: {
      rawQuery: `api_key=${TOKEN}`,
      absentHeaders: ['authorization'],
      schemaExcludes: ['apiKey'],
    },
  }),
  secured('token-parameter-beside-oauth', { o: { type: 'oauth2' } }, [{ o: [] }], {
    parameters: [
      described('header', 'token', 'Authentication token. Requires scope: `users:read`'),
    ],
    expect: { headers: { ...SENT, token: TOKEN }, schemaExcludes: ['token'] },
  }),
  secured('optional-token-stays-out-of-the-address', { t: BEARER }, [{ t: [] }], {
    parameters: [parameter('query', 'access_token', TEXT, { description: 'Your auth token.' })],
    expect: { headers: SENT, rawQuery: '', schemaExcludes: ['accessToken'] },
  }),
  secured('token-in-a-form', {}, undefined, {
    requestBody: bodyOf(
      objectOf({ token: { ...TEXT, description: 'Your auth token.' }, text: TEXT }),
      'application/x-www-form-urlencoded',
    ),
    given: { text: 'a' },
    expect: { bodyText: `token=${TOKEN}&text=a` },
  }),
  secured('token-in-the-path', {}, undefined, {
    at: 'GET /bot{token}/me',
    parameters: [described('path', 'token', 'The bot token.')],
    expect: { path: `/bot${TOKEN}/me` },
  }),
  ...[
    ['query', 'page_token', 'pageToken', ''],
    ['query', 'token', 'token', 'The password reset token.'],
    ['query', 'token', 'token', ''],
    ['query', 'api_key', 'apiKey', 'The API key to revoke.'],
    ['header', 'Idempotency-Key', 'idempotencyKey', ''],
  ].map(([location, name, argument, description]) =>
    secured(`no-credential: ${name} ${description}`, {}, undefined, {
      parameters: [described(location, name, description)],
      given: { [argument]: 'given' },
      expect:
        location === 'query'
          ? { rawQuery: `${name}=given`, headers: SENT }
          : { headers: { ...SENT, 'idempotency-key': 'given' } },
    }),
  ),
  secured("somebody-else's-key-in-the-body", { t: BEARER }, [{ t: [] }], {
    requestBody: bodyOf(objectOf({ api_key: { ...TEXT, description: "The provider's API key." } })),
    given: { apiKey: 'given' },
    expect: { json: { api_key: 'given' } },
  }),
];
