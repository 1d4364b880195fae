// The credential for a document that is not public. It goes only to the origin of the address that
// the user gave, and only once that origin has asked for one.
import { basic } from '../../runtime/client/credentials/credentials.js';
import type { Environment } from '../../runtime/core/call.js';
import { httpUrl } from '../../runtime/core/http-syntax.js';
import type { ApiManifest } from '../manifest/format.js';
import type { ApiDocument } from './document.js';

export class DocumentCredential {
  readonly variable: string;
  readonly #origin: string | undefined;
  readonly #secret: string | undefined;
  #wasAcceptedAsBasic = false;

  /** `apiUrl` is the address that TOKEN is meant for. `prefix` opens a further API's variables. */
  constructor(documentUrl: string, env: Environment, apiUrl = env.BASE_URL?.trim(), prefix = '') {
    this.#origin = httpUrl(documentUrl)?.origin;
    const isOnApi = httpUrl(apiUrl)?.origin === this.#origin;
    const own = `${prefix}DOCUMENT_TOKEN`;
    this.variable = isOnApi && !env[own]?.trim() ? `${prefix}TOKEN` : own;
    this.#secret = env[this.variable]?.trim() || undefined;
  }

  /** The Authorization header that answers a refusal. `challenge` is its WWW-Authenticate. */
  authorizationFor(url: URL, challenge: string | null): string | undefined {
    const secret = this.#secret;
    if (!secret || url.origin !== this.#origin) return undefined;
    if (/^[\w-]+ [!-~]+$/.test(secret)) return secret;
    const isBasic = challenge ? /^basic\b/i.test(challenge) : secret.includes(':');
    // The library's complaint about a header would repeat its value.
    return isBasic || /[^!-~]/.test(secret) ? basic(secret) : `Bearer ${secret}`;
  }

  accepted(authorization: string): void {
    this.#wasAcceptedAsBasic = /^basic /i.test(authorization);
  }

  /** A server that wants a password for a document that declares no security wants it for calls. */
  authFor({ declaresSecurity }: ApiDocument): ApiManifest['auth'] {
    return this.#wasAcceptedAsBasic && !declaresSecurity ? { basic: { type: 'basic' } } : undefined;
  }
}
