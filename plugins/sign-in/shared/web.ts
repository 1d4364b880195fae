// What the sign-in's routes need of HTTP, and what they share.
import { parseCookie, stringifySetCookie } from 'cookie';
import { type Access, lowerAccess } from '../../../runtime/core/call.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import type { Runtime } from '../../../runtime/runtime.js';
import type { Accounts } from './accounts.js';
import type { Signer } from './signer.js';

export interface WebRequest {
  query: URLSearchParams;
  /** A POST's, within the limit of size. */
  body: string;
  /** `name` is in lower case. */
  header(name: string): string | undefined;
  toRequest(): Request;
}

export interface WebResponse {
  status: number;
  headers: Record<string, string>;
  body?: string;
}

export type WebRoute = (request: WebRequest) => Promise<WebResponse>;

export interface Site {
  runtime: Runtime;
  accounts: Accounts;
  signer: Signer;
  /** The public address below which the routes lie, with no slash at the end. */
  issuer: string;
  /** The public address of the MCP endpoint. */
  resource: string;
  scopes: Record<Access, string>;
}

/** `reason` is an error code of OAuth, such as `invalid_grant`. */
export class OAuthFault extends CapsmithError {
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(reason === 'invalid_client' ? 'unauthenticated' : 'invalid_arguments', message);
    this.reason = reason;
  }
}

/** How long a person has for each step in the browser. */
export const STEP_SECONDS = 600;

/** OAuth forbids a repeated parameter, and takes an empty one for absent. */
export function parametersOf(given: URLSearchParams, site: Site): Record<string, string> {
  const found = new Map<string, string>();
  for (const [name, value] of given) {
    if (found.has(name) && name !== 'resource')
      throw new OAuthFault('invalid_request', 'A parameter is given twice.');
    // Of several resources, a foreign one is kept, so that it is refused.
    if (value && !(found.has(name) && isOurResource(value, site))) found.set(name, value);
  }
  return Object.fromEntries(found);
}

/** Clients name the endpoint or the server, with a slash at the end or without. */
function isOurResource(text: string, { resource, issuer }: Site): boolean {
  const named = URL.canParse(text) && new URL(text).href.replace(/\/$/, '');
  return named === resource.replace(/\/$/, '') || named === issuer;
}

/** RFC 8707. Older clients name none. */
export function assertResource(text: string | undefined, site: Site): void {
  if (text !== undefined && !isOurResource(text, site))
    throw new OAuthFault('invalid_target', `This server gives tokens only for ${site.resource}.`);
}

/** The most that a sign-in gives. High-risk calls are always confirmed. */
export const ceilingOf = ({ runtime }: Site): Access =>
  lowerAccess(runtime.config.MCP_ACCESS, 'write');

export const scopesAt = (access: Access, { scopes }: Site): string[] =>
  access === 'read' ? [scopes.read] : [scopes.read, scopes.write];

export const jsonReply = (status: number, body: object): WebResponse => ({
  status,
  headers: { 'content-type': 'application/json', 'cache-control': 'no-store' },
  body: JSON.stringify(body),
});

export const redirectTo = (url: URL): WebResponse => ({
  status: 303,
  headers: { location: url.href, 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' },
});

const isSecure = ({ issuer }: Site): boolean => issuer.startsWith('https:');

/** The prefix keeps a neighbouring subdomain from setting it. Only loopback may lack https. */
const cookieName = (name: string, site: Site): string =>
  `${isSecure(site) ? '__Host-' : ''}mcp-${name}`;

export const cookieOf = (request: WebRequest, name: string, site: Site): string | undefined =>
  parseCookie(request.header('cookie') ?? '')[cookieName(name, site)] || undefined;

/** An empty `value` removes the cookie. */
export function withCookie(
  response: WebResponse,
  { name, value }: { name: string; value: string },
  site: Site,
): WebResponse {
  const cookie = stringifySetCookie(cookieName(name, site), value, {
    path: '/',
    httpOnly: true,
    sameSite: 'lax',
    secure: isSecure(site),
    maxAge: value ? STEP_SECONDS : 0,
  });
  return { ...response, headers: { ...response.headers, 'set-cookie': cookie } };
}
