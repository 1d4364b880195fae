// The authorization endpoint: it checks a client's request, asks the person, and gives a code.
// Consent is never remembered, since the API may skip its own question for our one client id.

import { sha256 } from '../../../runtime/core/bytes.js';
import type { Access } from '../../../runtime/core/call.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import { OAuthRefusal } from '../../oauth/client.js';
import type { PendingAuthorization, User } from '../provider.js';
import type { ApiSignIn } from './api-sign-in.js';
import { readForm, showForm } from './browser.js';
import type { ClientDocuments } from './client-documents.js';
import { hasRedirect, isDocumentUrl, isOnThisComputer, registeredClient } from './clients.js';
import { CODE_SECONDS } from './grants.js';
import { forgetUnusedAccounts } from './operator.js';
import { consentPage } from './pages.js';
import type { CodeClaims } from './token-endpoint.js';
import {
  assertResource,
  ceilingOf,
  OAuthFault,
  parametersOf,
  redirectTo,
  type Site,
  type WebRequest,
  type WebResponse,
} from './web.js';

export const AUTHORIZE_PATH = '/oauth/authorize';
/** Begins the name of a caller who signed in. */
export const SIGNED_IN_NAME = 'api:';
const MAX_STATE_LENGTH = 2000;

/** A request that has been checked. */
export interface ClientRequest {
  purpose: 'client';
  clientName: string;
  clientHash: string;
  redirectUri: string;
  state: string | undefined;
  challenge: string;
  access: Access;
}

/** A failure for the page that also offers the way back to the client. */
export class FailedSignIn extends CapsmithError {
  readonly back: URL;

  constructor({ code, message }: CapsmithError, back: URL) {
    super(code, message);
    this.back = back;
  }
}

/** The id keeps two people of one name apart, since tasks and sessions belong to a name. */
const callerNameOf = ({ id, name }: User): string =>
  SIGNED_IN_NAME + (name === id ? name : `${name}#${id}`).replace(/\p{C}/gu, ' ');

export class Authorization {
  readonly #site: Site;
  readonly #api: ApiSignIn;
  readonly #documents: ClientDocuments | undefined;

  constructor(site: Site, api: ApiSignIn, documents: ClientDocuments | undefined) {
    this.#site = site;
    this.#api = api;
    this.#documents = documents;
  }

  async ask(request: WebRequest): Promise<WebResponse> {
    const site = this.#site;
    const given = parametersOf(request.query, site);
    const { client_id: id = '', state } = given;
    const client =
      isDocumentUrl(id) && this.#documents
        ? await this.#documents.clientOf(id)
        : await registeredClient(site, id);
    const [only = '', other] = client.redirectUris;
    const { redirect_uri: redirectUri = other ? '' : only } = given;
    if (!hasRedirect(client, redirectUri))
      throw new OAuthFault(
        'invalid_request',
        'The client wants access sent to an address that it has not registered.',
      );
    const isLocal = isOnThisComputer(redirectUri);
    try {
      const content: ClientRequest = {
        purpose: 'client',
        clientName: client.name,
        clientHash: await sha256(id),
        redirectUri,
        state,
        ...this.#termsOf(given),
      };
      const asked = { ...this.#api.describe(content.access), action: site.issuer + AUTHORIZE_PATH };
      return await showForm(site, request, content, (ticket) =>
        consentPage({ ...asked, ticket }, { ...client, redirectUri, isOnThisComputer: isLocal }),
      );
    } catch (error) {
      if (!(error instanceof OAuthFault)) throw error;
      const fields = { error: error.reason, error_description: error.message };
      const back = this.#answerTo({ redirectUri, state }, fields);
      // Anyone can register any site, so going there unasked would make this an open redirector.
      if (/^http:/.test(redirectUri)) return redirectTo(back);
      throw new FailedSignIn(error, back);
    }
  }

  async decide(request: WebRequest): Promise<WebResponse> {
    const { content, fields } = await readForm<ClientRequest>(this.#site, request, 'client');
    return fields.get('decision') === 'allow'
      ? this.#api.start(content)
      : redirectTo(this.#answerTo(content, { error: 'access_denied' }));
  }

  /** The person is back from the API. */
  async finish(
    query: URLSearchParams,
    pending: PendingAuthorization,
    asked: ClientRequest,
  ): Promise<WebResponse> {
    try {
      return redirectTo(this.#answerTo(asked, { code: await this.#grant(query, pending, asked) }));
    } catch (thrown) {
      const error = CapsmithError.from(thrown);
      const isDeclined = thrown instanceof OAuthRefusal && thrown.reason === 'access_denied';
      const reason = isDeclined || error.code === 'forbidden' ? 'access_denied' : 'server_error';
      const back = this.#answerTo(asked, { error: reason });
      if (isDeclined) return redirectTo(back);
      throw new FailedSignIn(error, back);
    }
  }

  #termsOf(given: Record<string, string>): Pick<ClientRequest, 'challenge' | 'access'> {
    const { code_challenge: challenge = '', scope = '', state = '' } = given;
    if (given.response_type !== 'code')
      throw new OAuthFault('unsupported_response_type', 'response_type must be code.');
    if (given.code_challenge_method !== 'S256' || !/^[\w-]{43}$/.test(challenge))
      throw new OAuthFault('invalid_request', 'The client must use PKCE, with the method S256.');
    if (state.length > MAX_STATE_LENGTH)
      throw new OAuthFault('invalid_request', `state may have ${MAX_STATE_LENGTH} characters.`);
    assertResource(given.resource, this.#site);
    // Clients add scopes of their own, such as offline_access, so an unknown one is passed over.
    const { read, write, high } = this.#site.scopes;
    const asks = (wanted: string): boolean => scope.split(' ').includes(wanted);
    const onlyReads = asks(read) && !asks(write) && !asks(high);
    return { challenge, access: onlyReads ? 'read' : ceilingOf(this.#site) };
  }

  async #grant(
    query: URLSearchParams,
    pending: PendingAuthorization,
    { access, clientName, clientHash, challenge, redirectUri }: ClientRequest,
  ): Promise<string> {
    const { runtime, accounts, signer } = this.#site;
    const { tokens, user } = await this.#api.finish(query, pending);
    const person = user ?? { id: crypto.randomUUID(), name: 'unnamed' };
    const account = accounts.accountOfUser(person, access);
    // The grants of a sign-in that has ended must not come back to life with the new one.
    if (!(await accounts.hasAccount(account)))
      for (const id of await accounts.grants.ids(account)) await accounts.grants.delete(id);
    const name = callerNameOf(person);
    const grant = await accounts.grants.create({
      account,
      name,
      user,
      access,
      clientName,
      clientHash,
    });
    await accounts.save(account, tokens, user);
    runtime.log(`${name} signed in from ${JSON.stringify(clientName)}, with ${access} access.`);
    // Tidying up must not cost this person their sign-in, and the next hour tries again.
    await forgetUnusedAccounts(runtime, accounts).catch(() => {});
    const claims: CodeClaims = { grant: grant.id, generation: 0, challenge, redirectUri };
    return signer.sign('code', claims, CODE_SECONDS);
  }

  #answerTo(
    { redirectUri, state }: Pick<ClientRequest, 'redirectUri' | 'state'>,
    fields: Record<string, string>,
  ): URL {
    const url = new URL(redirectUri);
    const all = { ...fields, ...(state && { state }), iss: this.#site.issuer };
    for (const [name, value] of Object.entries(all)) url.searchParams.set(name, value);
    return url;
  }
}
