// Ties each step of a sign-in to the browser that took the step before it.
import { sha256 } from '../../../runtime/core/bytes.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import type { PendingAuthorization } from '../provider.js';
import { randomText } from './signer.js';
import {
  cookieOf,
  redirectTo,
  type Site,
  STEP_SECONDS,
  type WebRequest,
  type WebResponse,
  withCookie,
} from './web.js';

const FORM_COOKIE = 'form';

const stale = (): CapsmithError =>
  new CapsmithError(
    'invalid_arguments',
    'This page has expired, was used before, or was opened in another browser. Start again from your MCP client, and allow cookies for this site.',
  );

/** Shows a form whose field `ticket` carries `content`, and works only in this browser. */
export async function showForm(
  site: Site,
  request: WebRequest,
  content: object,
  render: (ticket: string) => WebResponse,
): Promise<WebResponse> {
  // Keeping the value lets two tabs sign in at once.
  const value = cookieOf(request, FORM_COOKIE, site) ?? randomText();
  const claims = { content, browser: await sha256(value) };
  const ticket = await site.signer.sign('consent', claims, STEP_SECONDS);
  return withCookie(render(ticket), { name: FORM_COOKIE, value }, site);
}

export async function readForm<Content extends { purpose: string }>(
  site: Site,
  request: WebRequest,
  purpose: Content['purpose'],
): Promise<{ content: Content; fields: URLSearchParams }> {
  const fields = new URLSearchParams(request.body);
  const cookie = cookieOf(request, FORM_COOKIE, site);
  const claims = await site.signer.verify<{ content: Content; browser: string }>(
    'consent',
    fields.get('ticket') ?? '',
  );
  if (!cookie || claims?.browser !== (await sha256(cookie)) || claims.content.purpose !== purpose)
    throw stale();
  return { content: claims.content, fields };
}

const tripCookie = (state: string): string => `state-${state.slice(0, 8)}`;

/** The cookie is part of the name, so another browser can neither use the entry nor spend it. */
const tripKey = async (path: string, state: string, cookie: string): Promise<string> =>
  `trip:v1:${await sha256(JSON.stringify([path, state, cookie]))}`;

/** Sends the browser to a provider. Only now, after consent, does a `state` come to exist. */
export async function leaveFor(
  site: Site,
  { url, pending }: { url: URL; pending: PendingAuthorization },
  content: object,
): Promise<WebResponse> {
  const value = randomText();
  const store = await site.runtime.secretStore();
  const key = await tripKey(pending.redirectUri, pending.state, value);
  await store.set(key, JSON.stringify({ pending, content }), { ttlMs: STEP_SECONDS * 1000 });
  return withCookie(redirectTo(url), { name: tripCookie(pending.state), value }, site);
}

/** Takes the browser back at `redirectUri`, once. */
export async function comeBack<Content>(
  site: Site,
  request: WebRequest,
  redirectUri: string,
  finish: (pending: PendingAuthorization, content: Content) => Promise<WebResponse>,
): Promise<WebResponse> {
  const state = request.query.get('state') ?? '';
  const name = tripCookie(state);
  const cookie = cookieOf(request, name, site);
  if (!cookie) throw stale();
  const store = await site.runtime.secretStore();
  const key = await tripKey(redirectUri, state, cookie);
  const text = await store.get(key);
  if (!text || !(await store.delete(key))) throw stale();
  const { pending, content } = JSON.parse(text);
  const response = await finish(pending, content);
  return response.headers['set-cookie']
    ? response
    : withCookie(response, { name, value: '' }, site);
}
