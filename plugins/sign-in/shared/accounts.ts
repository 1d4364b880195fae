// The API accounts of a shared server's callers, and which of them a call carries.
//
// An account's name begins `user:` for a person who signed in, or `reader:` if the API was asked
// for fewer scopes. It begins `caller:` for one that a caller with another kind of token connected.

import { addressOf } from '../../../runtime/client/request/address.js';
import { sha256 } from '../../../runtime/core/bytes.js';
import { type Access, type Caller, LOCAL_CALLER, lowerAccess } from '../../../runtime/core/call.js';
import type {
  CredentialRequest,
  SuppliedCredential,
} from '../../../runtime/core/credential-source.js';
import type { Api, OAuthCredential } from '../../../runtime/core/declarations.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import type { Standing } from '../../../runtime/core/handler.js';
import type { Runtime } from '../../../runtime/runtime.js';
import type { Tokens } from '../../oauth/client.js';
import { Provider, type User } from '../provider.js';
import { type SignIn, SignIns } from '../sign-ins.js';
import { isAllowed } from './allow-list.js';
import { type Grant, Grants } from './grants.js';
import { Recent } from './recent.js';
import { GRANT_CALLER } from './source.js';

type Named = Pick<Caller, 'name' | 'id'>;

interface ReadCredential {
  own?: SuppliedCredential;
  renewAt?: number;
}

export const CONNECTED_ACCOUNT = 'caller:';
const SIGN_IN_AGAIN = 'Sign in to this server again, from your MCP client.';

const isUsable = (signIn: SignIn | undefined): signIn is SignIn =>
  signIn !== undefined &&
  !signIn.hasEnded &&
  (signIn.refreshToken !== undefined || Date.now() < (signIn.expiresAt ?? Infinity));

const grantIdOf = ({ id }: Named): string | undefined =>
  id?.startsWith(GRANT_CALLER) ? id.slice(GRANT_CALLER.length) : undefined;

/** A token with no name may be a whole team's, so nobody's account is tied to it. */
const isNobody = ({ name, id }: Named): boolean =>
  id ? /^token-\d+$/.test(name) : name === LOCAL_CALLER;

/** Stands for an account in its link, which so names nobody. */
export const linkKeyOf = async (account: string): Promise<string> =>
  (await sha256(account)).slice(0, 16);

export class Accounts {
  readonly signIns: SignIns;
  readonly provider: Provider;
  readonly grants: Grants;
  /** The page where callers connect an account. Only a web server has one. */
  connectUrl: string | undefined;
  readonly #runtime: Runtime;
  readonly #liveGrants = new Recent<Grant | undefined>();
  readonly #credentials = new Recent<ReadCredential>();

  constructor(runtime: Runtime) {
    const signIns = runtime.app.apis.main && new SignIns(runtime);
    if (!signIns?.provider?.credential.authorizationUrl)
      throw new CapsmithError(
        'misconfigured',
        "MCP_SIGN_IN needs the API's OAuth. Under api.auth in the manifest, add an entry with type: oauth2, authorizationUrl and tokenUrl.",
      );
    this.#runtime = runtime;
    this.signIns = signIns;
    this.provider = signIns.provider;
    this.grants = new Grants(runtime);
  }

  /** Another provider, reached through the same connections and proxy. */
  providerFor(credential: OAuthCredential): Provider {
    const api = this.#runtime.app.apis.main as Api;
    const address = addressOf(api, this.#runtime.env);
    return new Provider(credential, this.#runtime.apiClient().livePartsAt(api, address));
  }

  scopesFor(access: Access): string[] {
    return this.provider.parameters(access).scope?.split(' ') ?? [];
  }

  /** A client that only reads must not narrow the tokens that the person's other clients use. */
  accountOfUser({ id }: Pick<User, 'id'>, access: Access): string {
    const isNarrower = `${this.scopesFor(access)}` !== `${this.scopesFor('write')}`;
    // After a change of provider or of `userInfo`, the same id may be another person's.
    const { userInfo } = this.provider.credential;
    const source = [this.provider.urlOf('tokenUrl').href, userInfo?.url, userInfo?.id];
    return `${isNarrower ? 'reader' : 'user'}:${JSON.stringify([id, ...source])}`;
  }

  /** Gives nothing for a caller that cannot connect an account. */
  accountOfCaller(caller: Named): string | undefined {
    if (isNobody(caller) || grantIdOf(caller)) return undefined;
    // A subject means someone only together with its issuer.
    const issuer = caller.name.startsWith('oauth:') && this.#runtime.config.MCP_OAUTH_ISSUER;
    return `${CONNECTED_ACCOUNT}${caller.name}${issuer ? ` ${issuer}` : ''}`;
  }

  async hasAccount(account: string): Promise<boolean> {
    const signIn = await this.signIns.find(account);
    return isUsable(signIn) && isAllowed(this.#runtime.config.MCP_SIGN_IN_ALLOW, signIn.user);
  }

  /** The grant, unless it is revoked, or its person may not or cannot use the API any more. */
  liveGrant(id: string): Promise<Grant | undefined> {
    return this.#liveGrants.get(id, async () => {
      const grant = await this.grants.find(id);
      return grant && (await this.hasAccount(grant.account)) ? grant : undefined;
    });
  }

  async standingOf(caller: Named): Promise<Standing> {
    const id = grantIdOf(caller);
    if (!id) return 'unknown';
    const grant = await this.liveGrant(id);
    return grant ? lowerAccess(grant.access, this.#runtime.config.MCP_ACCESS) : 'revoked';
  }

  /** The link by which this caller connects an account, if it can and has none. */
  async missingLinkOf(caller: Named): Promise<string | undefined> {
    const account = this.accountOfCaller(caller);
    return account && !(await this.hasAccount(account)) ? this.#linkTo(account) : undefined;
  }

  /** As a credential source. A person's call never falls back on the operator's credential. */
  async credentialOf(request: CredentialRequest): Promise<SuppliedCredential | undefined> {
    const caller = request.caller.owner ?? request.caller;
    if (request.api !== 'main' || isNobody(caller)) return undefined;
    const { address } = this.signIns;
    if (request.address !== address && new URL(request.address).origin !== new URL(address).origin)
      throw new CapsmithError(
        'forbidden',
        `Nothing was sent: this operation is at ${request.address}, and a sign-in goes only to ${address}.`,
      );
    const grantId = grantIdOf(caller);
    const account = grantId
      ? (await this.liveGrant(grantId))?.account
      : this.accountOfCaller(caller);
    const own = account && (await this.#recentCredential(account, request));
    if (own) return own;
    const cause = grantId ? 'your sign-in has ended' : 'no account at the API is connected for you';
    const advice = await this.#adviceFor(account);
    throw new CapsmithError('unauthenticated', `Nothing was sent: ${cause}. ${advice}`);
  }

  async save(account: string, tokens: Tokens, user: User | undefined): Promise<void> {
    await this.signIns.save(account, tokens, user);
    this.#credentials.forget(account);
  }

  /** The API's tokens go with the last grant that uses them. */
  async revokeGrant({ id, account }: Grant): Promise<void> {
    await this.grants.delete(id);
    this.#liveGrants.forget(id);
    if ((await this.grants.ids(account)).length === 0) await this.remove(account);
  }

  async remove(account: string): Promise<void> {
    const removed = await this.signIns.remove(account);
    this.#credentials.forget(account);
    if (removed?.failure)
      this.#runtime.log(
        `A sign-in is forgotten here, but the API did not revoke its tokens. ${removed.failure}`,
      );
  }

  async #recentCredential(
    account: string,
    request: CredentialRequest,
  ): Promise<SuppliedCredential | undefined> {
    let isFresh = false;
    const read = (): Promise<ReadCredential> => {
      isFresh = true;
      return this.#readCredential(account, request);
    };
    // A dry run renews nothing, so what it gets is not for others.
    if (request.dryRun) return (await read()).own;
    const { own, renewAt = Infinity } = await this.#credentials.get(account, read);
    if (isFresh || (own && Date.now() < renewAt)) return own;
    // From `renewAt` on another replica may have replaced the token, which may end the old one.
    this.#credentials.forget(account);
    return (await this.#credentials.get(account, read)).own;
  }

  async #readCredential(account: string, request: CredentialRequest): Promise<ReadCredential> {
    const own = await this.signIns.credentialOf(account, request, await this.#adviceFor(account));
    const signIn = own && (await this.signIns.find(account));
    if (!own || !signIn || !isAllowed(this.#runtime.config.MCP_SIGN_IN_ALLOW, signIn.user))
      return {};
    const renew = own.onRefused;
    if (renew)
      own.onRefused = () =>
        Promise.resolve(renew()).finally(() => this.#credentials.forget(account));
    return {
      own: Object.freeze(own),
      renewAt: signIn.accessToken === own.secret ? signIn.renewAt : 0,
    };
  }

  async #linkTo(account: string): Promise<string | undefined> {
    const via = account.startsWith(`${CONNECTED_ACCOUNT}oauth:`) ? '&via=issuer' : '';
    return this.connectUrl && `${this.connectUrl}?for=${await linkKeyOf(account)}${via}`;
  }

  async #adviceFor(account: string | undefined): Promise<string> {
    if (!account?.startsWith(CONNECTED_ACCOUNT)) return SIGN_IN_AGAIN;
    const link = await this.#linkTo(account);
    return link
      ? `Ask the person to open ${link} in a browser and connect their account. Then call again.`
      : 'Connect an account through the web server.';
  }
}
