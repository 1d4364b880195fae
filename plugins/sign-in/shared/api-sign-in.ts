// The person's trip to the API's own sign-in: for a client, to connect an account, or as a proof.
import { type Access, CapsmithError } from '../../../runtime/core/index.js';
import type { HttpResponse } from '../../../runtime/http/index.js';
import type { Tokens } from '../../oauth/index.js';
import { type CodeExchange, html, type Markup, type Visit } from '../../pages/index.js';
import { SIGNED_IN_NAME } from '../settings.js';
import type { User } from '../users.js';
import { explainBar, isAllowed } from './allow-list.js';
import type { Site } from './site.js';

export const CALLBACK_PATH = '/oauth/callback';
/** Stands for the person, whose name is not known yet, as the owner of their secrets. */
const SIGNING_IN = 'signing in';

export interface SignedIn {
  tokens: Tokens;
  /** Absent if the API does not say who it is. */
  user: User | undefined;
}

/** What becomes of a trip. `Content` is plain data, since the person may come back to another replica. */
interface Ending<Content> {
  finish(signedIn: SignedIn, content: Content, visit: Visit): Promise<HttpResponse>;
  fail(error: CapsmithError, content: Content): HttpResponse;
}

interface Trip {
  purpose: string;
  content: { access: Access };
  asksWho: boolean;
}

/** The id keeps two people of one name apart, since tasks and sessions belong to a name. */
export const nameCaller = ({ id, name }: User): string =>
  SIGNED_IN_NAME + (name === id ? name : `${name}#${id}`).replace(/\p{C}/gu, ' ');

export class ApiSignIn {
  /** The API's host, for a page. */
  readonly host: string;
  readonly #site: Site;
  readonly #endings = new Map<string, Ending<Trip['content']>>();
  /** The provider has proved to say who signed in only when it is asked for the scope `openid`. */
  #asksWho = false;

  constructor(site: Site) {
    this.#site = site;
    this.host = new URL(site.accounts.signIns.address).host;
  }

  /** What a page tells the person before they go. */
  describe(access: Access): Markup {
    const scopes = this.#site.accounts.listScopes(access);
    return html`<dt>Access</dt>
<dd>${access === 'read' ? 'Read' : 'Read and change'} data at <b>${this.host}</b>, as you
${scopes.length > 0 && html`<small>Scopes: ${scopes.join(', ')}</small>`}</dd>
<dt>Your token</dt>
<dd>This server keeps your token for ${this.host}, encrypted, and never gives it to a client.
<small>To end that, revoke it at ${this.host}, or ask the server's operator.</small></dd>`;
  }

  /** Gives the function that starts a trip for this purpose. */
  define<Content extends Trip['content']>(
    purpose: string,
    ending: Ending<Content>,
  ): (visit: Visit, content: Content) => Promise<HttpResponse> {
    this.#endings.set(purpose, ending);
    return (visit, content) =>
      this.#leave(visit, { purpose, content, asksWho: this.#asksWho }).catch((thrown) =>
        ending.fail(CapsmithError.from(thrown), content),
      );
  }

  async comeBack(visit: Visit): Promise<HttpResponse> {
    const { accounts } = this.#site;
    const { context, provider, settings } = accounts;
    const { exchange, ...trip } = await visit.comeBack<Trip & { exchange: CodeExchange }>();
    const ending = this.#endings.get(trip.purpose) as Ending<Trip['content']>;
    try {
      const tokens = await provider.finishAuthorization(visit.query, exchange, SIGNING_IN);
      // Each call masks them again, for its own caller.
      for (const secret of [tokens.accessToken, tokens.refreshToken])
        if (secret) context.secrets.release(secret, { owner: SIGNING_IN });
      const user = await this.#findUser(tokens, trip);
      if (user === 'needs openid') return await this.#leave(visit, { ...trip, asksWho: true });
      if (user) this.#asksWho ||= trip.asksWho;
      else
        context.log(
          'The API does not say who has signed in. Set userInfo or discoveryUrl under auth in the manifest, so that callers have their own names.',
        );
      if (isAllowed(settings, user))
        return await ending.finish({ tokens, user }, trip.content, visit);
      await provider.revoke(tokens).catch(() => {});
      throw new CapsmithError('forbidden', explainBar(accounts, user));
    } catch (thrown) {
      return ending.fail(CapsmithError.from(thrown), trip.content);
    }
  }

  async #leave(visit: Visit, trip: Trip): Promise<HttpResponse> {
    const { accounts, issuer } = this.#site;
    const { url, exchange } = await accounts.provider.startAuthorization(
      issuer + CALLBACK_PATH,
      trip.content.access,
      trip.asksWho,
    );
    return visit.leaveFor(url, { ...trip, exchange });
  }

  /**
   * `openid` is not asked for on a guess: where no scope is named, Salesforce grants all that the
   * client may have, and naming one would take the others away.
   */
  async #findUser(tokens: Tokens, { asksWho }: Trip): Promise<User | undefined | 'needs openid'> {
    const { users } = this.#site.accounts.provider;
    const mayAsk = !asksWho && !tokens.idToken;
    try {
      const user = await users.find(tokens);
      return user ?? (mayAsk && (await users.findMetadata()) ? 'needs openid' : undefined);
    } catch (thrown) {
      const { code, message, apiStatus = 0 } = CapsmithError.from(thrown);
      if (mayAsk && [401, 403].includes(apiStatus)) return 'needs openid';
      throw new CapsmithError(code, message);
    }
  }
}
