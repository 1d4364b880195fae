// The OAuth 2.0 grants that need no person: client credentials, a password, or a refresh token.
// All calls share one access token, which is renewed before it expires.
import { type LiveCredential, type LiveParts, writeToken } from '../../runtime/client/index.js';
import {
  type Context,
  listObtainingVariables,
  type OAuthCredential,
  Renewable,
} from '../../runtime/core/index.js';
import { OAuthClient, OAuthRefusal, type Tokens } from './client.js';
import { createRotation } from './rotation.js';

/** Repeating a wrong password on every call would lock the account. */
const REFUSAL_KEPT_MS = 30_000;

/** Gives the function that obtains tokens. */
function chooseGrant(client: OAuthClient, context: Context): () => Promise<Tokens> {
  const { credential } = client;
  const { grant = 'client_credentials' } = credential;
  const variables = listObtainingVariables(credential).join(', ');
  const advice = `No access token was obtained, so the call was not sent. Check ${variables} and the token URL.`;
  const refresh = (token: string): Promise<Tokens> =>
    client.refresh(token, client.parameters().scope, { advice }, credential.params);
  const ask = (form: Record<string, string>): Promise<Tokens> =>
    client.grant(grant, form, { advice, repeatable: true });

  if (grant === 'refresh_token') {
    const rotate = createRotation(context, client.read(credential.refreshTokenVariable), refresh);
    return async () => rotate(await client.locate('tokenUrl'));
  }
  if (grant !== 'password') {
    // The scope that keeps a person signed in means nothing here, and some issuers refuse it.
    const { scope: all = '', ...form } = client.parameters();
    const scopes = all.split(' ').filter((each) => each && each !== 'offline_access');
    return () => ask({ ...(scopes.length > 0 && { scope: scopes.join(' ') }), ...form });
  }
  const username = client.read(credential.usernameVariable);
  const password = client.read(credential.passwordVariable);
  let refreshToken: string | undefined;
  const forget = (error: unknown): undefined => {
    if (!(error instanceof OAuthRefusal)) throw error;
    refreshToken = undefined;
  };
  return async () => {
    const refreshed = refreshToken && (await refresh(refreshToken).catch(forget));
    const tokens = refreshed || (await ask({ username, password, ...client.parameters() }));
    refreshToken = tokens.refreshToken ?? refreshToken;
    return tokens;
  };
}

export function shareTokens(
  credential: OAuthCredential,
  parts: LiveParts,
  context: Context,
): LiveCredential {
  const shared = new Renewable(chooseGrant(new OAuthClient(credential, parts), context), (error) =>
    credential.grant === 'password' && error instanceof OAuthRefusal ? REFUSAL_KEPT_MS : 0,
  );
  return {
    async lease() {
      if (shared.value?.renewAt && Date.now() >= shared.value.renewAt) shared.discard(shared.value);
      const tokens = await shared.get();
      return {
        fields: writeToken(credential, tokens.accessToken, 'The access token'),
        renewal: { id: tokens.accessToken, discard: () => shared.discard(tokens) },
      };
    },
  };
}
