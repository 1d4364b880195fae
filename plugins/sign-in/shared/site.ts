// What the routes of the authorization server share.
import { type Access, CapsmithError, withoutEndSlash } from '../../../runtime/core/index.js';
import { type HttpResponse, jsonResponse } from '../../../runtime/http/index.js';
import type { ProtectedResource } from '../../issuer/index.js';
import type { Accounts } from './accounts.js';
import type { Signer } from './signer.js';

export interface Client {
  name: string;
  redirectUris: string[];
  /** The host of its ID document, if it has one. */
  publisher?: string;
  secretHash?: string;
}

export interface Site {
  accounts: Accounts;
  signer: Signer;
  /** The public address below which the routes lie, with no slash at the end. */
  issuer: string;
  /** The API's host, for a page. */
  apiHost: string;
  resource: ProtectedResource;
  /** The most that a sign-in gives. High-risk calls are always confirmed. */
  ceiling: Access;
  /** Absent where clients must register. */
  findDocument: ((id: string) => Promise<Client>) | undefined;
}

/** `reason` is an error code of OAuth, such as `invalid_grant`. */
export class OAuthFault extends CapsmithError {
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(reason === 'invalid_client' ? 'unauthenticated' : 'invalid_arguments', message);
    this.reason = reason;
  }
}

/** OAuth forbids a repeated parameter other than `resource`, and takes an empty one for absent. */
export function readParameters(given: URLSearchParams): Record<string, string> {
  const pairs = [...given].filter(([name, value]) => value && name !== 'resource');
  const parameters = Object.fromEntries(pairs);
  if (Object.keys(parameters).length === pairs.length) return parameters;
  throw new OAuthFault('invalid_request', 'A parameter is given twice.');
}

/** RFC 8707. Clients name the endpoint or the server, and older ones name nothing. */
export function assertResource(given: URLSearchParams, { resource, issuer }: Site): void {
  const ours = [withoutEndSlash(resource.url), issuer];
  for (const text of given.getAll('resource'))
    if (text && !(URL.canParse(text) && ours.includes(withoutEndSlash(new URL(text).href))))
      throw new OAuthFault('invalid_target', `This server gives tokens only for ${resource.url}.`);
}

export const replyInJson = (status: number, body: object, more = {}): HttpResponse =>
  jsonResponse(status, JSON.stringify(body), { 'cache-control': 'no-store', ...more });
