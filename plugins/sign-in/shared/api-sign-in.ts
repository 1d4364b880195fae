// The person's visit to the API's own sign-in, for a client or for an account to connect.

import type { Access } from '../../../runtime/core/call.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import type { Tokens } from '../../oauth/client.js';
import type { PendingAuthorization, User } from '../provider.js';
import { isAllowed } from './allow-list.js';
import { leaveFor } from './browser.js';
import type { Asked } from './pages.js';
import { createUserFinder } from './users.js';
import type { Site, WebResponse } from './web.js';

export const CALLBACK_PATH = '/oauth/callback';
/** Stands for the person, whose name is not known yet, as the owner of their secrets. */
export const SIGNING_IN = 'signing in';

export class ApiSignIn {
  readonly redirectUri: string;
  readonly #site: Site;
  readonly #findUser: ReturnType<typeof createUserFinder>;

  constructor(site: Site) {
    const { accounts } = site;
    const { provider } = accounts;
    this.#site = site;
    this.redirectUri = site.issuer + CALLBACK_PATH;
    this.#findUser = createUserFinder(provider, (url) =>
      accounts.providerFor({ ...provider.credential, prefix: undefined, userInfo: { url } }),
    );
  }

  /** What a page tells the person before they go. */
  describe(access: Access): Omit<Asked, 'action' | 'ticket'> {
    const { runtime, accounts } = this.#site;
    return {
      app: runtime.app.name,
      api: new URL(accounts.signIns.address).host,
      mayWrite: access !== 'read',
      scopes: accounts.scopesFor(access),
    };
  }

  async start(content: { access: Access }): Promise<WebResponse> {
    const { provider } = this.#site.accounts;
    const trip = await provider.startAuthorization(this.redirectUri, content.access);
    return leaveFor(this.#site, trip, content);
  }

  /** Throws unless the person has signed in, and may. */
  async finish(
    query: URLSearchParams,
    pending: PendingAuthorization,
  ): Promise<{ tokens: Tokens; user: User | undefined }> {
    const { runtime, accounts } = this.#site;
    const tokens = await accounts.provider.finishAuthorization(query, pending, SIGNING_IN);
    // Each call masks them again, for its own caller.
    for (const secret of [tokens.accessToken, tokens.refreshToken])
      if (secret) runtime.secrets.release(secret, { owner: SIGNING_IN });
    const user = await this.#findUser(tokens.accessToken);
    if (!user)
      runtime.log(
        'The API does not say who has signed in. Set userInfo under auth in the manifest, so that callers have their own names.',
      );
    if (isAllowed(runtime.config.MCP_SIGN_IN_ALLOW, user)) return { tokens, user };
    await accounts.provider.revoke(tokens).catch(() => {});
    const who = user ? `The account ${JSON.stringify(user.name)} (id:${user.id})` : 'This account';
    throw new CapsmithError(
      'forbidden',
      `${who} may not use ${runtime.app.name}. Ask its operator to add it to MCP_SIGN_IN_ALLOW.`,
    );
  }
}
