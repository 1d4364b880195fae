// Finds out who has just signed in: through the manifest's `userInfo`, or else through the
// provider's OpenID Connect metadata.

import { failureOf } from '../../../runtime/client/reply/failure.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import { httpUrl } from '../../../runtime/core/http-syntax.js';
import { fieldsOf } from '../../oauth/client.js';
import type { Provider, User } from '../provider.js';

/** An issuer's address begins its token URL, so each of that URL's folders is tried. */
async function discoverUserInfo(provider: Provider): Promise<string | undefined> {
  const tokenUrl = provider.urlOf('tokenUrl');
  const folders = tokenUrl.pathname.split('/').slice(0, -1);
  for (const [depth] of folders.entries()) {
    const path = `${folders.slice(0, depth + 1).join('/')}/.well-known/openid-configuration`;
    const reply = await provider.send(new URL(tokenUrl.origin + path), { repeatable: true });
    // Taking a passing fault for "there is none" would sign the person in with no name.
    if (reply.status >= 500 || reply.status === 429 || (reply.fault && !reply.status)) {
      const { code, message } = failureOf(reply, 'Try again.', 'Asked for its metadata, the API');
      throw new CapsmithError(code, message);
    }
    const { token_endpoint: named, userinfo_endpoint: userInfo } = fieldsOf(reply);
    // The person's token goes to no origin that the operator has not chosen.
    if (named === tokenUrl.href && httpUrl(`${userInfo}`)?.origin === tokenUrl.origin)
      return `${userInfo}`;
  }
  return undefined;
}

/** `withUserInfo` gives the same provider with that URL as its `userInfo`. */
export function createUserFinder(
  provider: Provider,
  withUserInfo: (url: string) => Provider,
): (accessToken: string) => Promise<User | undefined> {
  let knowing = provider.credential.userInfo && provider;
  return async (accessToken) => {
    if (!knowing) {
      const url = await discoverUserInfo(provider);
      if (url) knowing = withUserInfo(url);
    }
    return knowing?.userOf(accessToken);
  };
}
