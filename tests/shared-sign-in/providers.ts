// Mocks of the providers that companies use. Each has the habits that its docs or source describe.
import { randomUUID } from 'node:crypto';
import { UnsecuredJWT } from 'jose';
import { mockApi } from '../support/api.js';
import { CLIENT_ENV } from './stand-ins.js';

const fault = (error, status = 400) => ({ status, json: { error } });
const ada = { email: 'ada@example.com', name: 'Ada Example' };
const WELL_KNOWN = '/.well-known/openid-configuration';

/**
 * `dead` answers a refresh token that no longer works, and `wrongSecret` a client that is not known.
 * `seconds` is the real lifetime of an access token. `name` is the caller that Ada becomes.
 */
export const PROVIDERS = {
  Keycloak: {
    name: 'api:ada#u-1',
    metadata: `/realms/staff${WELL_KNOWN}`,
    authorize: '/realms/staff/protocol/openid-connect/auth',
    token: '/realms/staff/protocol/openid-connect/token',
    userInfo: '/realms/staff/protocol/openid-connect/userinfo',
    needsOpenId: true,
    profile: { sub: 'u-1', preferred_username: 'ada', email_verified: true, ...ada },
    wrongSecret: fault('unauthorized_client', 401),
  },
  'Entra ID': {
    name: 'api:ada@example.com#u-1',
    metadata: `/TENANT/v2.0${WELL_KNOWN}`,
    authorize: '/TENANT/oauth2/v2.0/authorize',
    token: '/TENANT/oauth2/v2.0/token',
    profile: { sub: 'u-1', preferred_username: ada.email, xms_edov: true, ...ada },
    givesRefresh: ({ scopes }) => scopes.includes('offline_access'),
    checkRefresh: (form) => !form.has('scope') && fault('invalid_request'),
  },
  Google: {
    name: 'api:ada@example.com#1',
    metadata: WELL_KNOWN,
    authorize: '/o/oauth2/v2/auth',
    token: '/token',
    profile: { sub: '1', email_verified: true, ...ada },
    givesRefresh: ({ query, isFirst }) =>
      query.get('access_type') === 'offline' && (isFirst || query.get('prompt') === 'consent'),
    keepsRefresh: true,
  },
  GitHub: {
    name: 'api:ada#1',
    authorize: '/login/oauth/authorize',
    token: '/login/oauth/access_token',
    userInfo: '/user',
    profile: { id: 1, login: 'ada', ...ada },
    dead: fault('bad_refresh_token', 200),
    wrongSecret: fault('incorrect_client_credentials', 200),
  },
  Gitea: {
    name: 'api:ada#1',
    authorize: '/login/oauth/authorize',
    token: '/login/oauth/access_token',
    userInfo: '/api/v1/user',
    profile: { id: 1, login: 'ada', ...ada },
    dead: fault('unauthorized_client'),
    wrongSecret: fault('invalid_client'),
  },
  Slack: {
    name: 'api:ada#U1',
    authorize: '/oauth/v2/authorize',
    token: '/api/oauth.v2.access',
    userInfo: '/api/auth.test',
    profile: { ok: true, user: 'ada', user_id: 'U1' },
    wrap: (tokens, { query }) => ({
      ok: true,
      access_token: 'xoxb-of-the-bot',
      token_type: 'bot',
      authed_user: { id: 'U1', ...(query.has('user_scope') && tokens) },
    }),
    refusal: { json: { ok: false, error: 'token_revoked' } },
    dead: fault('invalid_refresh_token', 200),
    wrongSecret: fault('bad_client_secret', 200),
  },
  Salesforce: {
    name: 'api:ada@example.com#005',
    metadata: WELL_KNOWN,
    authorize: '/services/oauth2/authorize',
    token: '/services/oauth2/token',
    userInfo: '/services/oauth2/userinfo',
    profile: { sub: '005', preferred_username: ada.email, email_verified: true, ...ada },
    seconds: 900,
    hidesLifetime: true,
    keepsRefresh: true,
    checkRefresh: (form) => form.has('scope') && fault('invalid_request'),
  },
  Atlassian: {
    name: 'api:ada@example.com#a-1',
    authorize: '/authorize',
    token: '/oauth/token',
    userInfo: '/me',
    profile: { account_id: 'a-1', nickname: 'ada', email_verified: true, ...ada },
    givesRefresh: ({ scopes }) => scopes.includes('offline_access'),
    dead: fault('unauthorized_client', 403),
    wrongSecret: fault('access_denied', 401),
  },
};

/** It is the API too. A userinfo endpoint that it does not have is on `foreign`, as Graph's is. */
export async function mockProvider(habits) {
  const { seconds = 3600, givesRefresh = () => true, wrap = (tokens) => tokens } = habits;
  const [codes, access, refresh] = [new Map(), new Map(), new Map()];
  const authorizations = [];
  const foreign = await mockApi(() => ({ status: 401 }));

  const issue = (consent, withRefresh) => {
    const [access_token, refresh_token] = [`at-${randomUUID()}`, `rt-${randomUUID()}`];
    access.set(access_token, { ...consent, expiresAt: Date.now() + seconds * 1000 });
    if (withRefresh) refresh.set(refresh_token, consent);
    const claims = {
      ...habits.profile,
      iss: server.origin,
      aud: CLIENT_ENV.CLIENT_ID,
      ...habits.claims,
    };
    return {
      access_token,
      scope: consent.scopes.join(' '),
      ...(withRefresh && { refresh_token }),
      ...(!habits.hidesLifetime && { expires_in: seconds }),
      ...(consent.scopes.includes('openid') && {
        id_token: new UnsecuredJWT(claims).setExpirationTime('1h').encode(),
      }),
    };
  };

  const exchange = (form, { authorization = '' }) => {
    const secret = form.get('client_secret') ?? atob(authorization.slice(6)).split(':')[1];
    if (secret !== CLIENT_ENV.CLIENT_SECRET)
      return habits.wrongSecret ?? fault('invalid_client', 401);
    const consent = codes.get(form.get('code'));
    if (consent) return { json: wrap(issue(consent, givesRefresh(consent)), consent) };
    const old = refresh.get(form.get('refresh_token'));
    if (!old) return habits.dead ?? fault('invalid_grant');
    const refusal = habits.checkRefresh?.(form);
    if (refusal) return refusal;
    if (!habits.keepsRefresh) refresh.delete(form.get('refresh_token'));
    return { json: issue(old, !habits.keepsRefresh) };
  };

  const server = await mockApi(({ url, headers, body }) => {
    const { origin, pathname, searchParams: query } = new URL(url, server.origin);
    if (pathname === habits.metadata) {
      const json = {
        issuer: origin,
        authorization_endpoint: origin + habits.authorize,
        token_endpoint: origin + habits.token,
        userinfo_endpoint: habits.userInfo
          ? origin + habits.userInfo
          : `${foreign.origin}/userinfo`,
      };
      return { json };
    }
    if (pathname === habits.authorize) {
      const [code, scopes] = [randomUUID(), query.get('scope')?.split(' ') ?? []];
      codes.set(code, { query, scopes, isFirst: authorizations.push(scopes) === 1 });
      const location = `${query.get('redirect_uri')}?code=${code}&state=${query.get('state')}`;
      return { status: 302, headers: { location } };
    }
    if (pathname === habits.token) return exchange(new URLSearchParams(`${body}`), headers);
    if (pathname.includes('.well-known')) return { status: 404 };
    const found = access.get(headers.authorization?.slice('Bearer '.length));
    if (!found || Date.now() >= found.expiresAt || query.get('echo') === 'locked')
      return habits.refusal ?? { status: 401 };
    if (pathname !== habits.userInfo) return { json: { user: 'ada' } };
    const isRefused = habits.needsOpenId && !found.scopes.includes('openid');
    if (isRefused) return fault('insufficient_scope', 403);
    return typeof habits.profile === 'string' ? { body: habits.profile } : { json: habits.profile };
  });
  const revokeAll = () => {
    access.clear();
    refresh.clear();
  };
  return { ...server, foreign, authorizations, revokeAll };
}
