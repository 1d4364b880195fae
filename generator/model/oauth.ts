// An OAuth2 credential of the manifest, with its defaults, and the mistakes that it can hold.

import type { OAuthCredential } from '../../runtime/core/declarations.js';
import type { AuthEntry } from '../manifest/format.js';

const COPIED = [
  'tokenUrl',
  'discoveryUrl',
  'authorizationUrl',
  'deviceAuthorizationUrl',
  'revocationUrl',
  'userInfo',
  'redirectUri',
  'scopes',
  'readScopes',
  'params',
] as const;

/** The grant that each of these keys belongs to. */
const GRANT_KEYS = {
  usernameVariable: 'password',
  passwordVariable: 'password',
  refreshTokenVariable: 'refresh_token',
} as const;

/** The keys of a manifest entry that only this type takes. */
export const OAUTH_KEYS: (keyof AuthEntry)[] = [
  'grant',
  'clientIdVariable',
  'clientSecretVariable',
  ...COPIED,
  ...(Object.keys(GRANT_KEYS) as (keyof typeof GRANT_KEYS)[]),
];

const NO_PROVIDER: AuthEntry = {
  grant: undefined,
  discoveryUrl: undefined,
  tokenUrl: undefined,
  authorizationUrl: undefined,
  deviceAuthorizationUrl: undefined,
};

const RESERVED_PARAMS =
  /^(?:grant_type|client_(?:id|secret)|response_type|redirect_uri|state|code.*|username|password|refresh_token|scope)$/;

/** `given` is `entry` laid over the document's scheme. `prefix` starts the API's variables. */
export function readOAuth(
  prefix: string,
  entry: AuthEntry,
  merged: AuthEntry,
  isInDocument: boolean,
): Omit<OAuthCredential, 'variable'> {
  // The user's choice of provider must not lend its trust to an address that only the document names.
  const replacesProvider = entry.discoveryUrl || (entry.tokenUrl && merged.discoveryUrl);
  const given = replacesProvider ? { ...merged, ...NO_PROVIDER, ...entry } : merged;
  const signIn =
    entry.authorizationUrl || entry.discoveryUrl
      ? 'authorization_code'
      : entry.deviceAuthorizationUrl && 'device_code';
  const grant = given.grant ?? (isInDocument && !replacesProvider ? undefined : signIn);
  // USERNAME alone is set by the system on Windows and in zsh.
  const person = prefix || 'API_';
  return {
    type: 'oauth2',
    ...(grant && grant !== 'client_credentials' && { grant }),
    ...((entry.tokenUrl || entry.discoveryUrl) && { tokenUrlChosen: true }),
    ...Object.fromEntries(COPIED.flatMap((key) => (given[key] ? [[key, given[key]]] : []))),
    clientIdVariable: given.clientIdVariable ?? `${prefix}CLIENT_ID`,
    clientSecretVariable: given.clientSecretVariable ?? `${prefix}CLIENT_SECRET`,
    ...(grant === 'password' && {
      usernameVariable: given.usernameVariable ?? `${person}USERNAME`,
      passwordVariable: given.passwordVariable ?? `${person}PASSWORD`,
    }),
    ...(grant === 'refresh_token' && {
      refreshTokenVariable: given.refreshTokenVariable ?? `${prefix}REFRESH_TOKEN`,
    }),
  };
}

export function faultInOAuth(entry: AuthEntry, credential: OAuthCredential): string | undefined {
  const { grant, tokenUrl, discoveryUrl, params = {} } = credential;
  if (!tokenUrl && !discoveryUrl)
    return 'OAuth2 needs "tokenUrl" or "discoveryUrl". For a ready token, use "type: bearer".';
  if (grant === 'authorization_code' && !credential.authorizationUrl && !discoveryUrl)
    return 'The authorization_code grant needs "authorizationUrl".';
  if (grant === 'device_code' && !credential.deviceAuthorizationUrl && !discoveryUrl)
    return 'The device_code grant needs "deviceAuthorizationUrl".';
  const stray = Object.entries(GRANT_KEYS).find(([key, owner]) => key in entry && owner !== grant);
  if (stray) return `"${stray[0]}" needs "grant: ${stray[1]}".`;
  const reserved = Object.keys(params).find((name) => RESERVED_PARAMS.test(name));
  return (
    reserved && `"params" cannot hold "${reserved}", which has a key or a variable of its own.`
  );
}
