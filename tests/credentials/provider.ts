// An API that is its own OAuth provider, with refresh tokens that work once.
import { createHash } from 'node:crypto';
import { mockApi } from '../support/api.js';

export async function mockProvider() {
  const state = {
    lifetime: 3600,
    issued: 0,
    isDown: false,
    polls: 0,
    revoked: [],
    onToken: () => {},
  };
  const [access, refresh] = [new Set(), new Set()];
  let challenge = '';
  const issue = () => {
    const count = ++state.issued;
    const tokens = {
      access_token: `access-token-${count}`,
      refresh_token: `refresh-token-${count}`,
    };
    access.add(tokens.access_token);
    refresh.add(tokens.refresh_token);
    state.onToken();
    return { json: { ...tokens, token_type: 'Bearer', expires_in: state.lifetime } };
  };
  const refuse = (error) => ({ status: 400, json: { error } });
  const grants = {
    password: (form) =>
      form.get('password') === 'open sesame' ? issue() : refuse('invalid_grant'),
    refresh_token: (form) =>
      refresh.delete(form.get('refresh_token')) ? issue() : refuse('invalid_grant'),
    authorization_code: (form) =>
      createHash('sha256').update(form.get('code_verifier')).digest('base64url') === challenge
        ? issue()
        : refuse('invalid_grant'),
    'urn:ietf:params:oauth:grant-type:device_code': () =>
      state.polls++ < 2 ? refuse('authorization_pending') : issue(),
    client_credentials: issue,
  };
  const server = await mockApi(({ url, body, headers }) => {
    const { pathname, searchParams: query } = new URL(url, server.origin);
    const form = new URLSearchParams(`${body}`);
    if (pathname === '/token')
      return state.isDown ? { status: 503 } : grants[form.get('grant_type')](form);
    if (pathname === '/authorize') {
      challenge = query.get('code_challenge');
      const location = `${query.get('redirect_uri')}?code=a-code&state=${query.get('state')}`;
      return { status: 302, headers: { location } };
    }
    if (pathname === '/device') {
      const codes = { device_code: 'a-device', user_code: 'WDJB-MJHT' };
      return {
        json: {
          ...codes,
          verification_uri: `${server.origin}/enter`,
          expires_in: 60,
          interval: 0.01,
        },
      };
    }
    if (pathname === '/revoke') {
      state.revoked.push(form.get('token'));
      return {};
    }
    const token = headers.authorization?.replace('Bearer ', '');
    if (!access.has(token) || pathname.startsWith('/locked'))
      return { status: 401, headers: { 'www-authenticate': 'Bearer realm="shop"' } };
    return { json: { id: 7, login: 'ana', token } };
  });
  const forms = () =>
    server.requests
      .filter(({ url }) => url === '/token')
      .map(({ body }) => Object.fromEntries(new URLSearchParams(`${body}`)));
  return { ...server, state, access, refresh, forms };
}

export const oauthApi = (more = {}) => ({
  credentials: {
    id: {
      type: 'oauth2',
      variable: 'TOKEN',
      tokenUrl: '/token',
      clientIdVariable: 'CLIENT_ID',
      clientSecretVariable: 'CLIENT_SECRET',
      ...more,
    },
  },
  security: [['id']],
});
