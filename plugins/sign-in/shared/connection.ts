// A caller that the server already knows connects its own API account. Its link is no secret, since
// a model has seen it. The browser must prove to be that same caller before it goes to the API.
import type { Access, Caller } from '../../../runtime/core/call.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import type { PendingAuthorization, Provider } from '../provider.js';
import { linkKeyOf } from './accounts.js';
import { type ApiSignIn, SIGNING_IN } from './api-sign-in.js';
import { comeBack, leaveFor, readForm, showForm } from './browser.js';
import { connectPage, messagePage } from './pages.js';
import { ceilingOf, type Site, type WebRequest, type WebResponse } from './web.js';

export const CONNECT_PATH = '/oauth/connect';
export const IDENTIFY_PATH = '/oauth/identify';

/** The ways in which the server knows its callers without a sign-in. */
export interface KnownCallers {
  ofToken(token: string): Promise<Caller | undefined>;
  /** The embedding program's word, as from a cookie of its own. */
  ofRequest?(request: Request): Promise<Caller | undefined>;
  /** MCP_OAUTH_ISSUER, where this server is registered as a client. */
  issuer?(): Promise<Provider>;
}

interface Link {
  purpose: 'link';
  key: string;
  viaIssuer: boolean;
}

export interface ProvenCaller {
  purpose: 'connection';
  name: string;
  account: string;
  access: Access;
}

export class Connection {
  readonly #site: Site;
  readonly #api: ApiSignIn;
  readonly #callers: KnownCallers;

  constructor(site: Site, api: ApiSignIn, callers: KnownCallers) {
    this.#site = site;
    this.#api = api;
    this.#callers = callers;
  }

  async ask(request: WebRequest): Promise<WebResponse> {
    const site = this.#site;
    const key = request.query.get('for') ?? '';
    if (!/^[\da-f]{16}$/.test(key))
      throw new CapsmithError('invalid_arguments', 'This link is not whole. Copy all of it.');
    const viaIssuer = request.query.get('via') === 'issuer' && this.#callers.issuer !== undefined;
    const vouched = await this.#callers.ofRequest?.(request.toRequest());
    const asked = { ...this.#api.describe(ceilingOf(site)), action: site.issuer + CONNECT_PATH };
    const proof = viaIssuer ? 'issuer' : vouched ? { caller: vouched.name } : 'token';
    const link: Link = { purpose: 'link', key, viaIssuer };
    return showForm(site, request, link, (ticket) => connectPage({ ...asked, ticket }, proof));
  }

  async prove(request: WebRequest): Promise<WebResponse> {
    const { content: link, fields } = await readForm<Link>(this.#site, request, 'link');
    const issuer = link.viaIssuer && (await this.#callers.issuer?.());
    if (issuer) {
      const trip = await issuer.startAuthorization(this.#site.issuer + IDENTIFY_PATH);
      return leaveFor(this.#site, trip, link);
    }
    const token = fields.get('token')?.trim();
    const caller = await (token
      ? this.#callers.ofToken(token)
      : this.#callers.ofRequest?.(request.toRequest()));
    return this.#goToApi(link, caller);
  }

  /** The person is back from the issuer, with a token like the one that their client shows. */
  identify(request: WebRequest): Promise<WebResponse> {
    const { runtime, issuer: base } = this.#site;
    return comeBack<Link>(this.#site, request, base + IDENTIFY_PATH, async (pending, link) => {
      const issuer = await this.#callers.issuer?.();
      const tokens = await issuer?.finishAuthorization(request.query, pending, SIGNING_IN);
      if (tokens?.refreshToken) runtime.secrets.release(tokens.refreshToken, { owner: SIGNING_IN });
      return this.#goToApi(link, tokens && (await this.#callers.ofToken(tokens.accessToken)));
    });
  }

  /** The person is back from the API. */
  async finish(
    query: URLSearchParams,
    pending: PendingAuthorization,
    { name, account }: ProvenCaller,
  ): Promise<WebResponse> {
    const { runtime, accounts } = this.#site;
    const { tokens, user } = await this.#api.finish(query, pending);
    await accounts.save(account, tokens, user);
    const which = user ? `the account ${JSON.stringify(user.name)}` : 'an account';
    runtime.log(`${name} connected ${which}.`);
    return messagePage(
      200,
      'Your account is connected',
      `From now on, the calls of ${name} use ${which}. You can close this page and return to your MCP client.`,
    );
  }

  async #goToApi({ key }: Link, caller: Caller | undefined): Promise<WebResponse> {
    const account = caller && this.#site.accounts.accountOfCaller(caller);
    if (!caller || !account || (await linkKeyOf(account)) !== key)
      throw new CapsmithError(
        'forbidden',
        'This link was made for another caller, or the token is wrong. Nothing was connected. Use the link that your own MCP client gives you.',
      );
    // Tokens of one name may differ in access, and they share the account.
    const access = ceilingOf(this.#site);
    const proven: ProvenCaller = { purpose: 'connection', name: caller.name, account, access };
    return this.#api.start(proven);
  }
}
