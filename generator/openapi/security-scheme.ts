// The Security Scheme Object: how one credential travels.
import type { Credential, Grant, OAuthCredential } from '../../runtime/core/declarations.js';
import type { DocumentNode } from './document-node.js';
import { findPrefix } from './security-prefix.js';

/** A credential before it is given its variables. */
export type Scheme =
  | { type: 'bearer' | 'basic'; prefix?: string }
  | Omit<Extract<Credential, { type: 'key' }>, 'variable'>
  | Pick<
      OAuthCredential,
      | 'type'
      | 'grant'
      | 'tokenUrl'
      | 'authorizationUrl'
      | 'deviceAuthorizationUrl'
      | 'discoveryUrl'
      | 'scopes'
    >;

export const BEARER: Scheme = { type: 'bearer' };

function httpScheme(name: string): Scheme | undefined {
  if (/^(?:bearer|jwt|oauth2?)$/i.test(name)) return BEARER;
  if (/^basic$/i.test(name)) return { type: 'basic' };
  // These answer a challenge, so no fixed text can stand for them.
  return /^(?:digest|negotiate|ntlm|hoba|mutual|scram.*)$|[^\w-]/i.test(name)
    ? undefined
    : { type: 'bearer', prefix: `${name} ` };
}

/** Each grant's name in OpenAPI 3 and in Swagger 2. Those that need no person come first. */
const FLOWS: [Grant, string, string?][] = [
  ['client_credentials', 'clientCredentials', 'application'],
  ['password', 'password', 'password'],
  ['authorization_code', 'authorizationCode', 'accessCode'],
  ['device_code', 'deviceAuthorization'],
];

/** Such a scope gets a refresh token, so no operation names it, and every sign-in needs it. */
export const isLastingScope = (scope: string): boolean =>
  /^(?:offline(?:[._]access)?|refresh_token)$/.test(scope);

function oauthScheme(node: DocumentNode): Scheme {
  const flows = FLOWS.flatMap(([grant, name, oldName]) => {
    const flow = oldName && node.text('flow') === oldName ? node : node.get('flows').get(name);
    const tokenUrl = flow.text('tokenUrl');
    const start = grant === 'device_code' ? 'deviceAuthorizationUrl' : 'authorizationUrl';
    const url = grant.endsWith('_code') ? flow.text(start) : undefined;
    if (!tokenUrl || (grant.endsWith('_code') && !url)) return [];
    const lasting =
      grant === 'client_credentials' ? [] : flow.get('scopes').keys().filter(isLastingScope);
    return [{ grant, tokenUrl, lasting, urls: url ? { [start]: url } : {} }];
  });
  const discoveryUrl = node.text('openIdConnectUrl');
  if (!flows[0])
    return discoveryUrl ? { type: 'oauth2', grant: 'authorization_code', discoveryUrl } : BEARER;
  const { grant, tokenUrl } = flows[0];
  const urls = flows.filter((flow) => flow.tokenUrl === tokenUrl).map((flow) => flow.urls);
  const named = grant === 'client_credentials' ? {} : { grant };
  const scopes = flows.flatMap((flow) => flow.lasting);
  return Object.assign(
    { type: 'oauth2', ...named, tokenUrl } as const,
    ...urls,
    scopes.length > 0 && { scopes },
  );
}

export function readScheme(node: DocumentNode, title: string): Scheme | undefined {
  const type = node.text('type')?.toLowerCase();
  if (type === 'http') return httpScheme(node.text('scheme') || 'bearer');
  if (type === 'basic' || type === 'bearer') return { type };
  if (type === 'oauth2' || type === 'openidconnect') return oauthScheme(node);
  const location = (['header', 'query', 'cookie', 'path'] as const).find(
    (known) => known === node.text('in')?.toLowerCase(),
  );
  const name = node.text('name');
  if (type !== 'apikey' || !location || !name) return undefined;
  const key = { type: 'key', in: location, name } as const;
  const names = [title, ...node.keys()];
  const prefix = location === 'header' && findPrefix(node.text('description'), name, names);
  return { ...key, ...(prefix && { prefix }) };
}

/** Where it stands in a request, such as `header authorization`. */
export function nameSlot(value: {
  in?: string;
  name?: string;
  type?: string;
  token?: string;
}): string {
  if (value.type === 'certificate') return 'client certificate';
  if (value.type === 'session' && !value.token) return 'header cookie';
  const { in: location = 'header', name = 'authorization' } = value;
  return `${location} ${location === 'header' ? name.toLowerCase() : name}`;
}
