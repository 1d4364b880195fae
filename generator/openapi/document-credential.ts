// The credential for a document that is not public. It goes only to the origin of the address that
// the user gave, and only once there is a sign that it is wanted there.
import { basic } from '../../runtime/client/credentials/credentials.js';
import type { Environment } from '../../runtime/core/call.js';
import { httpUrl } from '../../runtime/core/http-syntax.js';
import type { ApiManifest } from '../manifest/format.js';
import type { ApiDocument } from './document.js';

export class DocumentCredential {
  readonly variable: string;
  /** It was set for documents, and this one is on its own API, which may show strangers a part. */
  readonly isMeantForDocument: boolean;
  readonly #origin: string | undefined;
  readonly #secret: string | undefined;
  #authorization: string | undefined;

  /** `apiUrl` is the address that TOKEN is meant for. `prefix` opens a further API's variables. */
  constructor(documentUrl: string, env: Environment, apiUrl = env.BASE_URL?.trim(), prefix = '') {
    this.#origin = httpUrl(documentUrl)?.origin;
    const isOnApi = httpUrl(apiUrl)?.origin === this.#origin;
    const own = `${prefix}DOCUMENT_TOKEN`;
    this.variable = isOnApi && !env[own]?.trim() ? `${prefix}TOKEN` : own;
    this.isMeantForDocument = isOnApi && this.variable === own;
    this.#secret = env[this.variable]?.trim() || undefined;
  }

  get isOffered(): boolean {
    return this.#authorization !== undefined;
  }

  /**
   * Has later requests carry the credential, and says whether that is news. `challenge` is the
   * WWW-Authenticate of a refusal.
   */
  offer(challenge?: string | null): boolean {
    const secret = this.#secret;
    if (!secret || this.isOffered) return false;
    const isBasic = challenge ? /^basic\b/i.test(challenge) : secret.includes(':');
    // The library's complaint about a header would repeat its value.
    const written = isBasic || /[^!-~]/.test(secret) ? basic(secret) : `Bearer ${secret}`;
    this.#authorization = /^[\w-]+ [!-~]+$/.test(secret) ? secret : written;
    return true;
  }

  listHeaders({ origin }: URL): Record<string, string> {
    const authorization = origin === this.#origin && this.#authorization;
    return authorization ? { authorization } : {};
  }

  /** A server that wants a password for a document that declares no security wants it for calls. */
  suggestAuth({ declaresSecurity }: ApiDocument): ApiManifest['auth'] {
    const isBasic = /^basic /i.test(this.#authorization ?? '');
    return isBasic && !declaresSecurity ? { basic: { type: 'basic' } } : undefined;
  }
}
