// The authorization endpoint: it checks a client's request, asks the person, and gives a code.
// Consent is never remembered, since the API may skip its own question for our one client id.
import { type Access, sha256 } from '../../../runtime/core/index.js';
import {
  explainFailure,
  html,
  type Markup,
  type Page,
  redirectTo,
  renderPage,
} from '../../pages/index.js';
import { describeTerms, goToApi, nameCaller, type Purpose, type SignedIn } from './api-sign-in.js';
import { findClient, hasRedirect, isOnThisComputer } from './clients.js';
import { CODE_SECONDS } from './grants.js';
import { forgetUnusedAccounts } from './operator.js';
import { assertResource, type Client, OAuthFault, readParameters, type Site } from './site.js';
import type { CodeClaims } from './token-endpoint.js';

export const AUTHORIZE_PATH = '/oauth/authorize';
const MAX_STATE_LENGTH = 2000;
const BACK = 'Return to the client';

/** A request that has been checked. */
interface ClientRequest {
  client: Client;
  clientHash: string;
  redirectUri: string;
  state: string | undefined;
  challenge: string;
  access: Access;
}

type Sender = Pick<ClientRequest, 'redirectUri' | 'state'>;

/** By these a person tells their own "no" from the server's. OAuth has one error for all three. */
const DENIALS: Record<string, string> = {
  denied: 'You chose Deny. Sign in again if you want to allow this client.',
  cancelled: 'The sign-in was cancelled at the provider. Sign in again to go on.',
  forbidden: 'This account may not use the server. Ask its operator for access.',
};

function describeRequest(site: Site, { client, redirectUri, access }: ClientRequest): Markup {
  const { name, publisher } = client;
  const { protocol, host } = new URL(redirectUri);
  const isLocal = isOnThisComputer(redirectUri);
  const program = /^https?:$/.test(protocol)
    ? 'A program on your computer'
    : `The program that opens ${protocol} links`;
  const warning = isLocal
    ? 'Any program on your computer can use this name. Allow it only if you have just started to sign in from it.'
    : `Allow it only if you have just started to sign in, and you trust ${host}.`;
  return html`<dl>
<dt>Client</dt>
<dd><b><bdi>${name}</bdi></b>
<small>${publisher ? html`Described by <b>${publisher}</b>` : 'It chose this name itself, and nobody has checked it.'}</small></dd>
<dt>Access is sent to</dt>
<dd><b>${isLocal ? program : host}</b><small>${redirectUri}</small></dd>
${describeTerms(site, access)}
</dl>
<p class="warning">${warning}</p>`;
}

function readTerms(
  site: Site,
  given: Record<string, string>,
): Pick<ClientRequest, 'challenge' | 'access'> {
  const { code_challenge: challenge = '', scope = '', state = '' } = given;
  if (given.response_type !== 'code')
    throw new OAuthFault('unsupported_response_type', 'response_type must be code.');
  if (given.code_challenge_method !== 'S256' || !/^[\w-]{43}$/.test(challenge))
    throw new OAuthFault('invalid_request', 'The client must use PKCE, with the method S256.');
  if (state.length > MAX_STATE_LENGTH)
    throw new OAuthFault('invalid_request', `state may have ${MAX_STATE_LENGTH} characters.`);
  // Clients add scopes of their own, such as offline_access, so an unknown one is passed over.
  const { read, write, high } = site.resource.scopes;
  const asks = (wanted: string): boolean => scope.split(' ').includes(wanted);
  return { challenge, access: asks(read) && !asks(write) && !asks(high) ? 'read' : site.ceiling };
}

async function issueCode(
  { accounts, signer }: Site,
  { tokens, user }: SignedIn,
  asked: ClientRequest,
): Promise<string> {
  const { access, client, clientHash, challenge, redirectUri } = asked;
  const { grants, context } = accounts;
  const person = user ?? { id: crypto.randomUUID(), name: 'unnamed' };
  const [account, name] = [await accounts.nameSignedIn(person, access), nameCaller(person)];
  // The grants of a sign-in that has ended must not come back to life with the new one.
  if (!(await accounts.findUsable(account)))
    for (const id of await grants.listIds(account)) await grants.delete(id);
  const clientName = client.name;
  const grant = await grants.create({ account, name, user, access, clientName, clientHash });
  await accounts.signIns.save(account, tokens, { user });
  context.log(`${name} signed in from ${JSON.stringify(clientName)}, with ${access} access.`);
  // Tidying up must not cost this person their sign-in, and the next hour tries again.
  await forgetUnusedAccounts(accounts).catch(() => {});
  const claims: CodeClaims = { grant: grant.id, generation: 0, challenge, redirectUri };
  return signer.sign('code', claims, CODE_SECONDS);
}

/** The address that brings these fields to the client. */
function answer(site: Site, { redirectUri, state }: Sender, fields: Record<string, string>): URL {
  const url = new URL(redirectUri);
  const all = { ...fields, ...(state && { state }), iss: site.issuer };
  for (const [name, value] of Object.entries(all)) url.searchParams.set(name, value);
  return url;
}

const refuse = (site: Site, sender: Sender, cause: string): URL =>
  answer(site, sender, {
    error: DENIALS[cause] ? 'access_denied' : 'server_error',
    error_description: DENIALS[cause] ?? 'The sign-in at the provider failed. Try again.',
  });

/** For a faulty request of a program on loopback, gives the address that tells it so. */
async function checkRequest(site: Site, query: URLSearchParams): Promise<ClientRequest | URL> {
  const given = readParameters(query);
  const { client_id: id = '', state } = given;
  const client = await findClient(site, id);
  const [only = '', other] = client.redirectUris;
  const { redirect_uri: redirectUri = other ? '' : only } = given;
  if (!hasRedirect(client, redirectUri))
    throw new OAuthFault(
      'invalid_request',
      'The client wants access sent to an address that it has not registered. Remove the server from your MCP client, and add it again.',
    );
  const sender = { redirectUri, state };
  try {
    assertResource(query, site);
    return { ...sender, client, clientHash: await sha256(id), ...readTerms(site, given) };
  } catch (error) {
    if (!(error instanceof OAuthFault)) throw error;
    const back = answer(site, sender, { error: error.reason, error_description: error.message });
    // Anyone can register any site, so going there unasked would make this an open redirector.
    if (/^http:/.test(redirectUri)) return back;
    throw explainFailure(error, back, BACK);
  }
}

export const FOR_CLIENT: Purpose<ClientRequest> = {
  name: 'client',
  finish: async (site, signedIn, asked) =>
    redirectTo(answer(site, asked, { code: await issueCode(site, signedIn, asked) })),
  fail(site, error, asked) {
    const back = refuse(site, asked, error.code);
    if (error.code === 'cancelled') return redirectTo(back);
    throw explainFailure(error, back, BACK);
  },
};

export const createConsentPage = (site: Site): Page => ({
  async GET(visit) {
    const asked = await checkRequest(site, visit.query);
    if (asked instanceof URL) return redirectTo(asked);
    const { name: app } = site.accounts.context.app;
    const buttons = html`<button class="main" name="decision" value="allow">Allow</button>
<button name="decision" value="deny">Deny</button>`;
    const content = html`<h1>Allow “<bdi>${asked.client.name}</bdi>” to use ${app} as you?</h1>
${describeRequest(site, asked)}
<p>If you allow it, you sign in at ${site.apiHost} next.</p>
${await visit.form(AUTHORIZE_PATH, buttons, `${visit.query}`)}`;
    return renderPage(200, `Sign in to ${app}`, content);
  },
  async POST(visit) {
    const asked = await checkRequest(site, new URLSearchParams(await visit.readTicket()));
    if (asked instanceof URL) return redirectTo(asked);
    if (visit.fields.get('decision') === 'allow') return goToApi(site, visit, FOR_CLIENT, asked);
    return redirectTo(refuse(site, asked, 'denied'));
  },
});
