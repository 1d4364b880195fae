// The person's trip to the API's own sign-in: for a client, to connect an account, or as a proof.
import { type Access, CapsmithError } from '../../../runtime/core/index.js';
import type { HttpResponse } from '../../../runtime/http/index.js';
import type { Tokens } from '../../oauth/index.js';
import { type CodeExchange, html, type Markup, type Visit } from '../../pages/index.js';
import type { Provider } from '../provider.js';
import { SIGNED_IN_NAME } from '../settings.js';
import { findUser, type User } from '../users.js';
import { explainRefusal, isAllowed } from './allow-list.js';
import type { Site } from './site.js';

export const CALLBACK_PATH = '/oauth/callback';
/** Stands for the person, whose name is not known yet, as the owner of their secrets. */
const SIGNING_IN = 'signing in';

export interface SignedIn {
  tokens: Tokens;
  /** Absent if the API does not say who it is. */
  user: User | undefined;
}

/** Why a person goes. `Content` is plain data, since they may come back to another replica. */
export interface Purpose<Content = { access: Access }> {
  name: string;
  finish(site: Site, signedIn: SignedIn, content: Content, visit: Visit): Promise<HttpResponse>;
  fail(site: Site, error: CapsmithError, content: Content): HttpResponse;
}

interface Trip {
  purpose: string;
  content: { access: Access };
  asksWho: boolean;
}

/** The id keeps two people of one name apart, since tasks and sessions belong to a name. */
export const nameCaller = ({ id, name }: User): string =>
  SIGNED_IN_NAME + (name === id ? name : `${name}#${id}`).replace(/\p{C}/gu, ' ');

/** What a page tells the person before they go. */
export function describeTerms({ accounts, apiHost }: Site, access: Access): Markup {
  const scopes = accounts.listScopes(access);
  return html`<dt>Access</dt>
<dd>${access === 'read' ? 'Read' : 'Read and change'} data at <b>${apiHost}</b>, as you
${scopes.length > 0 && html`<small>Scopes: ${scopes.join(', ')}</small>`}</dd>
<dt>Your token</dt>
<dd>This server keeps your token for ${apiHost}, encrypted, and never gives it to a client.
<small>To end that, revoke it at ${apiHost}, or ask the server's operator.</small></dd>`;
}

async function leave({ accounts, issuer }: Site, visit: Visit, trip: Trip): Promise<HttpResponse> {
  const { url, exchange } = await accounts.provider.startAuthorization(
    issuer + CALLBACK_PATH,
    trip.content.access,
    trip.asksWho,
  );
  return visit.leaveFor(url, { ...trip, exchange });
}

export function goToApi<Content extends Trip['content']>(
  site: Site,
  visit: Visit,
  { name, fail }: Purpose<Content>,
  content: Content,
): Promise<HttpResponse> {
  const trip = { purpose: name, content, asksWho: site.accounts.provider.needsOpenIdScope };
  return leave(site, visit, trip).catch((error) => fail(site, CapsmithError.from(error), content));
}

/**
 * `openid` is not asked for on a guess: where no scope is named, Salesforce grants all that the
 * client may have, and naming one would take the others away.
 */
async function identify(
  provider: Provider,
  tokens: Tokens,
  { asksWho }: Trip,
): Promise<User | undefined | 'needs openid'> {
  const mayAsk = !asksWho && !tokens.idToken;
  try {
    const user = await findUser(provider, tokens);
    return user ?? (mayAsk && (await provider.findOpenId()) ? 'needs openid' : undefined);
  } catch (thrown) {
    const { code, message, apiStatus = 0 } = CapsmithError.from(thrown);
    if (mayAsk && [401, 403].includes(apiStatus)) return 'needs openid';
    throw new CapsmithError(code, message);
  }
}

export async function comeBack(
  site: Site,
  visit: Visit,
  purposes: Purpose[],
): Promise<HttpResponse> {
  const { context, provider, settings } = site.accounts;
  const { exchange, ...trip } = await visit.comeBack<Trip & { exchange: CodeExchange }>();
  const { finish, fail } = purposes.find(({ name }) => name === trip.purpose) as Purpose;
  try {
    const tokens = await provider.finishAuthorization(visit.query, exchange, SIGNING_IN);
    // Each call masks them again, for its own caller.
    for (const secret of [tokens.accessToken, tokens.refreshToken])
      if (secret) context.secrets.release(secret, { owner: SIGNING_IN });
    const user = await identify(provider, tokens, trip);
    if (user === 'needs openid') return await leave(site, visit, { ...trip, asksWho: true });
    if (user) provider.needsOpenIdScope ||= trip.asksWho;
    else
      context.log(
        'The API does not say who has signed in. Set userInfo or discoveryUrl under auth in the manifest, so that callers have their own names.',
      );
    if (isAllowed(settings, user)) return await finish(site, { tokens, user }, trip.content, visit);
    await provider.revoke(tokens).catch(() => {});
    throw new CapsmithError('forbidden', explainRefusal(site.accounts, user));
  } catch (thrown) {
    return fail(site, CapsmithError.from(thrown), trip.content);
  }
}
