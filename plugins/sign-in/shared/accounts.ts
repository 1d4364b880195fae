// The API accounts of a shared server's callers, and which of them a call carries.
//
// An account's name begins `user:` for a person who signed in, or `reader:` if the API was asked
// for fewer scopes. It begins `caller:` for one that a caller with another kind of token connected.
import {
  type Access,
  Cache,
  type Caller,
  CapsmithError,
  type Context,
  type CredentialRequest,
  LOCAL_CALLER,
  lowerAccess,
  type Rights,
  type SuppliedCredential,
  sha256,
} from '../../../runtime/core/index.js';
import { getIssuerSettings, ISSUER_CALLER } from '../../issuer/index.js';
import type { Provider } from '../provider.js';
import { Recent } from '../recent.js';
import { GRANT_CALLER, type Settings } from '../settings.js';
import { type SignIn, SignIns } from '../sign-ins.js';
import type { User } from '../users.js';
import { isAllowed } from './allow-list.js';
import { type Grant, Grants } from './grants.js';

type Named = Pick<Caller, 'name' | 'id'>;

export const CONNECTED_ACCOUNT = 'caller:';
export const CONNECT_PATH = '/oauth/connect';

const readGrantId = ({ id }: Named): string | undefined =>
  id?.startsWith(GRANT_CALLER) ? id.slice(GRANT_CALLER.length) : undefined;

/** A token with no name may be a whole team's, so nobody's account is tied to it. */
const isNobody = ({ name, id }: Named): boolean =>
  id ? /^token-\d+$/.test(name) : name === LOCAL_CALLER;

/** Stands for an account in its link, which so names nobody. */
export const hashAccount = async (account: string): Promise<string> =>
  (await sha256(account)).slice(0, 16);

export const makeConnectPath = (hash: string, access: Access): string =>
  `${CONNECT_PATH}?for=${hash}${access === 'read' ? '&access=read' : ''}`;

export class Accounts {
  readonly context: Context;
  readonly settings: Settings;
  readonly signIns: SignIns;
  readonly provider: Provider;
  readonly grants: Grants;
  /** Where callers connect an account. Only a web server has one. */
  siteUrl: string | undefined;
  readonly #liveGrants = new Recent<Grant | undefined>();
  /** Each call of a connected account needs its hash, which takes longer than the call. */
  readonly #hashes = new Cache<string>(10_000);

  constructor(context: Context, settings: Settings) {
    const signIns = context.app.apis.main && new SignIns(context);
    const { authorizationUrl, discoveryUrl } = signIns?.provider?.credential ?? {};
    if (!signIns?.provider || !(authorizationUrl || discoveryUrl))
      throw new CapsmithError(
        'misconfigured',
        "MCP_SIGN_IN needs the API's OAuth. Under api.auth in the manifest, add an entry with discoveryUrl, or with authorizationUrl and tokenUrl.",
      );
    this.context = context;
    this.settings = settings;
    this.signIns = signIns;
    this.provider = signIns.provider;
    this.grants = new Grants(context);
  }

  listScopes(access: Access): string[] {
    return this.provider.parameters(access).scope?.split(' ') ?? [];
  }

  /** A client that only reads must not narrow the tokens that the person's other clients use. */
  async nameSignedIn({ id }: Pick<User, 'id'>, access: Access): Promise<string> {
    const isNarrower = `${this.listScopes(access)}` !== `${this.listScopes('write')}`;
    // After a change of provider or of `userInfo`, the same id may be another person's.
    const { userInfo } = this.provider.credential;
    const source = [(await this.provider.locate('tokenUrl')).href, userInfo?.url, userInfo?.id];
    return `${isNarrower ? 'reader' : 'user'}:${JSON.stringify([id, ...source])}`;
  }

  /** Gives nothing for a caller that cannot connect an account. */
  nameConnected(caller: Named): string | undefined {
    if (isNobody(caller) || readGrantId(caller)) return undefined;
    // A subject means someone only together with its issuer.
    const issuer =
      caller.name.startsWith(ISSUER_CALLER) && getIssuerSettings(this.context).MCP_OAUTH_ISSUER;
    return `${CONNECTED_ACCOUNT}${caller.name}${issuer ? ` ${issuer}` : ''}`;
  }

  /** The account's sign-in, if it works, its person is allowed, and it was given for this access. */
  async findUsable(account: string, access: Access = 'read'): Promise<SignIn | undefined> {
    const signIn = await this.signIns.find(account);
    return signIn && this.#isUsable(signIn, access) ? signIn : undefined;
  }

  /** The grant, unless it is revoked, or its person may not or cannot use the API any more. */
  findLiveGrant(id: string): Promise<Grant | undefined> {
    return this.#liveGrants.read(id, async () => {
      const grant = await this.grants.find(id);
      return grant && (await this.findUsable(grant.account)) && grant;
    });
  }

  async findRights(caller: Named): Promise<Rights | 'revoked'> {
    const grant = await this.findLiveGrant(`${readGrantId(caller)}`);
    return grant
      ? { access: lowerAccess(grant.access, this.context.config.MCP_ACCESS) }
      : 'revoked';
  }

  /** The link by which this caller connects an account, if it can and has none. */
  async findMissingLink(caller: Caller): Promise<string | undefined> {
    const account = this.nameConnected(caller);
    if (!account || (await this.findUsable(account, caller.access))) return undefined;
    return this.#makeLink(account, caller.access);
  }

  /** As a credential source. A person's call never falls back on the operator's credential. */
  async supply(request: CredentialRequest): Promise<SuppliedCredential | undefined> {
    const { access, owner: caller = request.caller } = request.caller;
    if (request.api !== 'main' || isNobody(caller)) return undefined;
    const { signIns } = this;
    if (!signIns.covers(request.address))
      throw new CapsmithError(
        'forbidden',
        `Nothing was sent: this operation is at ${request.address}, and a sign-in goes only to ${signIns.address}.`,
      );
    const grantId = readGrantId(caller);
    const account = grantId
      ? (await this.findLiveGrant(grantId))?.account
      : this.nameConnected(caller);
    const advice = grantId
      ? 'Sign in to this server again, from your MCP client.'
      : await this.#adviseConnecting(`${account}`, access);
    const isUsable = (signIn: SignIn): boolean => this.#isUsable(signIn, access);
    const own = account && (await signIns.supply(account, request, advice, isUsable));
    if (own) return own;
    const cause = grantId ? 'your sign-in has ended' : 'no account at the API is connected for you';
    throw new CapsmithError('unauthenticated', `Nothing was sent: ${cause}. ${advice}`);
  }

  /** The API's tokens go with the last grant that uses them. */
  async revokeGrant({ id, account }: Grant): Promise<void> {
    await this.grants.delete(id);
    this.#liveGrants.delete(id);
    if ((await this.grants.listIds(account)).length === 0) await this.remove(account);
  }

  async remove(account: string): Promise<void> {
    const { failure } = (await this.signIns.remove(account)) ?? {};
    if (failure)
      this.context.log(
        `A sign-in is forgotten here, but the API did not revoke its tokens. ${failure}`,
      );
  }

  #isUsable(signIn: SignIn, access: Access): boolean {
    if (signIn.hasEnded || (signIn.isReadOnly && access !== 'read')) return false;
    const isAlive = Boolean(signIn.refreshToken) || Date.now() < (signIn.expiresAt ?? Infinity);
    return isAlive && isAllowed(this.settings, signIn.user);
  }

  async #makeLink(account: string, access: Access): Promise<string | undefined> {
    const hash = this.#hashes.get(account) ?? this.#hashes.set(account, await hashAccount(account));
    return this.siteUrl && this.siteUrl + makeConnectPath(hash, access);
  }

  async #adviseConnecting(account: string, access: Access): Promise<string> {
    const link = await this.#makeLink(account, access);
    return link
      ? `Ask the person to open ${link} in a browser and connect their account. Then call again.`
      : 'Connect an account through the web server.';
  }
}
