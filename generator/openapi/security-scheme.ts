// The Security Scheme Object: how one credential travels.
import type { Credential } from '../../runtime/core/declarations.js';
import type { DocumentNode } from './document-node.js';

/** A credential before it is given its variables. */
export type Scheme =
  | { type: 'bearer' | 'basic'; prefix?: string }
  | Omit<Extract<Credential, { type: 'key' }>, 'variable'>
  | { type: 'oauth2'; tokenUrl: string };

export const BEARER: Scheme = { type: 'bearer' };

function httpScheme(name: string): Scheme | undefined {
  if (/^(?:bearer|jwt|oauth2?)$/i.test(name)) return BEARER;
  if (/^basic$/i.test(name)) return { type: 'basic' };
  // These answer a challenge, so no fixed text can stand for them.
  return /^(?:digest|negotiate|ntlm|hoba|mutual|scram.*)$|[^\w-]/i.test(name)
    ? undefined
    : { type: 'bearer', prefix: `${name} ` };
}

export function readScheme(node: DocumentNode): Scheme | undefined {
  const type = node.text('type')?.toLowerCase();
  if (type === 'http') return httpScheme(node.text('scheme') || 'bearer');
  if (type === 'basic' || type === 'bearer') return { type };
  if (type === 'oauth2' || type === 'openidconnect') {
    const tokenUrl = (
      node.text('flow') === 'application' ? node : node.get('flows').get('clientCredentials')
    ).text('tokenUrl');
    return tokenUrl ? { type: 'oauth2', tokenUrl } : BEARER;
  }
  const location = (['header', 'query', 'cookie', 'path'] as const).find(
    (known) => known === node.text('in')?.toLowerCase(),
  );
  const name = node.text('name');
  return type === 'apikey' && location && name ? { type: 'key', in: location, name } : undefined;
}

/** Where it stands in a request, such as `header authorization`. */
export function slotOf(value: { in?: string; name?: string; type?: string }): string {
  const { in: location = 'header', name = 'authorization' } = value;
  return `${location} ${location === 'header' ? name.toLowerCase() : name}`;
}
