// An API with its own OAuth provider, a browser and a client, for the tests of a shared sign-in.
import { createHash, randomUUID } from 'node:crypto';
import { auth } from '@modelcontextprotocol/client';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { startApi } from '../support/api.js';

export const REDIRECT = 'http://127.0.0.1:9/callback';
export const CLIENT_ENV = { CLIENT_ID: 'the-server', CLIENT_SECRET: 'the-client-secret-1234' };
export const challengeOf = (verifier) => createHash('sha256').update(verifier).digest('base64url');

/**
 * The browser's `user` header says who is at the keyboard. A refresh token works once, and a second
 * use ends its sign-in, as at a strict provider. `issue` gives access tokens of another form.
 */
export async function startProvider({ seconds = 3600, issue = undefined, profile = {} } = {}) {
  const [codes, access, refresh] = [new Map(), new Map(), new Map()];
  const counts = { refreshes: 0, replays: 0, revocations: 0 };
  const tokensFor = async (session) => {
    const given = [(await issue?.(session.user)) ?? `at-${randomUUID()}`, `rt-${randomUUID()}`];
    access.set(given[0], { session, expiresAt: Date.now() + seconds * 1000 });
    refresh.set(given[1], { session, isSpent: false });
    return { json: { access_token: given[0], refresh_token: given[1], expires_in: seconds } };
  };
  const invalid = { status: 400, json: { error: 'invalid_grant' } };
  const server = await startApi(async ({ url, headers, body }) => {
    const { pathname, searchParams: query } = new URL(url, 'http://api');
    const form = new URLSearchParams(`${body}`);
    if (pathname === '/authorize') {
      const back = new URL(query.get('redirect_uri'));
      const code = randomUUID();
      const [challenge, scope] = [query.get('code_challenge'), query.get('scope')];
      codes.set(code, { user: headers.user, challenge, scope });
      const answer = headers.user ? { code } : { error: 'access_denied' };
      back.search = `${new URLSearchParams({ ...answer, state: query.get('state') })}`;
      return { status: 302, headers: { location: back.href } };
    }
    if (pathname === '/token' && form.has('code')) {
      const session = codes.get(form.get('code'));
      codes.delete(form.get('code'));
      const isProven = session?.challenge === challengeOf(form.get('code_verifier'));
      return isProven ? tokensFor(session) : invalid;
    }
    if (pathname === '/token') {
      const found = refresh.get(form.get('refresh_token'));
      if (found?.isSpent) [found.session.hasEnded, counts.replays] = [true, counts.replays + 1];
      if (!found || found.session.hasEnded) return invalid;
      found.isSpent = true;
      counts.refreshes++;
      return tokensFor(found.session);
    }
    if (pathname === '/revoke') return { json: { count: ++counts.revocations } };
    if (pathname.includes('.well-known')) return provider.metadata(pathname);
    const found = access.get(headers.authorization?.replace('Bearer ', ''));
    if (!found || found.session.hasEnded || Date.now() > found.expiresAt) return { status: 401 };
    const { user, scope } = found.session;
    if (pathname === '/user')
      return {
        json: {
          id: `id-${user}`,
          login: user,
          email: `${user}@example.com`,
          email_verified: true,
          ...profile,
        },
      };
    return { json: { user, scope, ...(query.has('echo') && { echo: headers.authorization }) } };
  });
  const provider = {
    ...server,
    counts,
    metadata: (_path): object => ({ status: 404 }),
    issued: () => [...access.keys(), ...refresh.keys()],
    end(user) {
      for (const { session } of access.values()) if (session.user === user) session.hasEnded = true;
    },
  };
  return provider;
}

/** A company's issuer, whose access tokens are JWTs with these claims. */
export async function startIssuer(claims) {
  const keys = await generateKeyPair('ES256');
  const issue = (sub) =>
    new SignJWT({ ...claims, sub, iss: issuer.origin })
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime('1h')
      .sign(keys.privateKey);
  const issuer = await startProvider({ issue });
  const { origin, close } = issuer;
  const json = {
    issuer: origin,
    jwks_uri: `${origin}/.well-known/keys`,
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    keys: [await exportJWK(keys.publicKey)],
  };
  issuer.metadata = () => ({ json });
  return { origin, issue, close };
}

/** Keeps cookies, follows redirects and sends forms. It stops at the client's redirect address. */
export function openBrowser(user, send = fetch, moreHeaders = {}) {
  const cookies = new Map();
  async function step(url, init = {}) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const headers = { cookie, ...(user && { user }), ...moreHeaders, ...init.headers };
    const response = await send(url, { ...init, headers, redirect: 'manual' });
    for (const line of response.headers.getSetCookie())
      cookies.set(...line.split(';')[0].split('='));
    const [text, location] = [await response.text(), response.headers.get('location')];
    return {
      url: new URL(url),
      status: response.status,
      headers: response.headers,
      text,
      location,
    };
  }
  async function follow(page) {
    if (!page.location) return page;
    if (page.location.includes('/callback?') && !page.location.includes('/oauth/'))
      return { ...page, answer: Object.fromEntries(new URL(page.location).searchParams) };
    return follow(await step(page.location));
  }
  const post = ({ text, url }, fields = {}) =>
    step(/action="([^"]+)"/.exec(text)[1], {
      method: 'POST',
      headers: { origin: url.origin },
      body: new URLSearchParams({ ticket: /"ticket" value="([^"]+)"/.exec(text)[1], ...fields }),
    });
  const open = async (url) => follow(await step(url));
  const submit = async (page, fields = {}) => follow(await post(page, fields));
  const allow = async (url) => submit(await open(url), { decision: 'allow' });
  return { cookies, step, post, open, submit, allow };
}

/** What the official clients call an OAuthClientProvider. */
export function clientState(metadata = {}) {
  const kept = { redirects: [], tokens: undefined, client: undefined, rotations: 0 };
  return {
    kept,
    redirectUrl: metadata.redirect_uris?.[0] ?? REDIRECT,
    clientMetadata: {
      client_name: 'Desk Agent',
      redirect_uris: [REDIRECT],
      token_endpoint_auth_method: 'none',
      ...metadata,
    },
    state: () => 'the-state',
    clientInformation: () => kept.client,
    saveClientInformation: (client) => Object.assign(kept, { client }),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => Object.assign(kept, { tokens, rotations: kept.rotations + 1 }),
    redirectToAuthorization: (url) => kept.redirects.push(url),
    saveCodeVerifier: (verifier) => Object.assign(kept, { verifier }),
    codeVerifier: () => kept.verifier,
    saveDiscoveryState: (discovery) => Object.assign(kept, { discovery }),
    discoveryState: () => kept.discovery,
  };
}

/** Signs `user` in as the official client does, and gives the client's state. */
export async function signIn(serverUrl, user, { send = fetch, state = clientState(), scope } = {}) {
  const options = { serverUrl, fetchFn: send, scope };
  await auth(state, options);
  const { answer, text } = await openBrowser(user, send).allow(state.kept.redirects.pop());
  if (!answer?.code) throw new Error(text || JSON.stringify(answer));
  await auth(state, { ...options, authorizationCode: answer.code, iss: answer.iss });
  return state;
}
