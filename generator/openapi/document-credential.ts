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
  #header: [name: string, value: string] | undefined;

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
    return this.#header !== undefined;
  }

  /** What to tell someone who did not get the document. */
  get advice(): string {
    return `${this.isOffered ? 'Check that it holds' : `Set ${this.variable} to`} a token, user:password or "Header-Name: key"`;
  }

  /**
   * Has later requests carry the credential, and says whether that is news. `challenge` is the
   * WWW-Authenticate of a refusal.
   */
  offer(challenge?: string | null): boolean {
    const secret = this.#secret;
    if (!secret || this.isOffered) return false;
    // A server that wants a key in a header of its own may name that header as its scheme.
    const named = /^X-[\w-]+/i.exec(challenge ?? '')?.[0];
    const [, name = named, key = secret] = /^(\w+-[\w-]+): ([!-~]+)$/.exec(secret) ?? [];
    // The library's complaint about a header would repeat its value.
    const isPlain = /^[!-~]+$/.test(key);
    const isBasic = challenge ? /^basic\b/i.test(challenge) : secret.includes(':');
    const written = isBasic || !isPlain ? basic(secret) : `Bearer ${secret}`;
    const authorization = /^[\w-]+ [!-~]+$/.test(secret) ? secret : written;
    this.#header = name && isPlain ? [name, key] : ['authorization', authorization];
    return true;
  }

  listHeaders({ origin }: URL): Record<string, string> {
    return Object.fromEntries(origin === this.#origin && this.#header ? [this.#header] : []);
  }

  /** What a server wants for a document that declares no security, it wants for calls too. */
  suggestAuth({ declaresSecurity }: ApiDocument): ApiManifest['auth'] {
    if (declaresSecurity || !this.#header) return undefined;
    const [name, value] = this.#header;
    // This replaces the bearer token that is assumed, whatever variable it comes to read.
    if (name !== 'authorization') return { bearer: { type: 'key', in: 'header', name } };
    return /^basic /i.test(value) ? { basic: { type: 'basic' } } : undefined;
  }
}
