// The MCP clients that may ask for a sign-in. A registered client's id is its signed metadata, so
// registering stores nothing, and a registration is never lost.
import { isLoopback, isRecord, parseIfJson, sha256 } from '../../../runtime/core/index.js';
import type { HttpResponse } from '../../../runtime/http/index.js';
import { makeSecret, type Visit } from '../../pages/index.js';
import { type Client, OAuthFault, replyInJson, type Site } from './site.js';

export const AUTH_METHODS = ['none', 'client_secret_basic', 'client_secret_post'];
export const GRANT_TYPES = ['authorization_code', 'refresh_token'];
const MAX_NAME_LENGTH = 80;
/** They travel in the client's id, and so in a URL. */
const MAX_REDIRECT_CHARACTERS = 2000;
/** A browser handles these itself, where an app's own scheme starts that app. */
const BROWSER_SCHEMES =
  /^(?:about|blob|data|file|filesystem|ftp|intent|javascript|vbscript|view-source|wss?):$/;
/** These start a browser on any site, so the code would not stay on the person's computer. */
const SITE_OPENERS = /^(?:web\+.*|microsoft-edge|googlechromes?|firefox|brave|.*-https?):$/;

const isDocumentUrl = (clientId: string): boolean => /^https?:/i.test(clientId);

function isSafeRedirect(text: unknown): text is string {
  if (typeof text !== 'string' || !URL.canParse(text) || /[#\s\p{C}]/u.test(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  if (username || password || BROWSER_SCHEMES.test(protocol) || SITE_OPENERS.test(protocol))
    return false;
  return protocol !== 'http:' || isLoopback(hostname);
}

/** A loopback address, or an app's own scheme. */
export function isOnThisComputer(redirectUri: string): boolean {
  const { protocol, hostname } = new URL(redirectUri);
  return protocol !== 'https:' || isLoopback(hostname);
}

/** The match is exact, except that a program on loopback may take any port (RFC 8252, 7.3). */
export function hasRedirect({ redirectUris }: Client, given: string): boolean {
  const withoutPort = (text: string): string =>
    text.replace(/^(http:\/\/(?:localhost|[\d.]+|\[::1\])):\d+(?=[/?]|$)/, '$1');
  return (
    isSafeRedirect(given) && redirectUris.some((uri) => withoutPort(uri) === withoutPort(given))
  );
}

/** Reads the metadata of a registration or of an ID document. */
export function readClient({
  client_name: name,
  redirect_uris: uris,
}: Record<string, unknown>): Client {
  if (!Array.isArray(uris) || uris.length === 0 || !uris.every(isSafeRedirect))
    throw new OAuthFault(
      'invalid_redirect_uri',
      "redirect_uris must list https addresses, http addresses on loopback, or an app's own scheme, with no fragment or password.",
    );
  if (`${uris}`.length > MAX_REDIRECT_CHARACTERS)
    throw new OAuthFault(
      'invalid_redirect_uri',
      `redirect_uris may have ${MAX_REDIRECT_CHARACTERS} characters in all.`,
    );
  // Invisible characters could reorder the page's own words, or the operator's terminal.
  const visible = typeof name === 'string' ? name.replace(/[\p{C}\s]+/gu, ' ').trim() : '';
  return {
    name: [...visible].slice(0, MAX_NAME_LENGTH).join('') || 'Unnamed client',
    redirectUris: uris,
  };
}

export function parseMetadata(text: string): Record<string, unknown> {
  const metadata = parseIfJson(text);
  if (isRecord(metadata)) return metadata;
  throw new OAuthFault('invalid_client_metadata', "The client's metadata is not a JSON object.");
}

/** RFC 7591. */
export async function register(site: Site, visit: Visit): Promise<HttpResponse> {
  const metadata = parseMetadata(visit.body);
  const client = readClient(metadata);
  const method = metadata.token_endpoint_auth_method ?? 'client_secret_basic';
  if (typeof method !== 'string' || !AUTH_METHODS.includes(method))
    throw new OAuthFault(
      'invalid_client_metadata',
      `token_endpoint_auth_method must be one of: ${AUTH_METHODS.join(', ')}.`,
    );
  const secret = method === 'none' ? undefined : makeSecret();
  const claims = { ...client, secretHash: secret && (await sha256(secret)) };
  return replyInJson(201, {
    client_id: await site.signer.sign('client', { ...claims, jti: crypto.randomUUID() }),
    client_id_issued_at: Math.floor(Date.now() / 1000),
    ...(secret && { client_secret: secret, client_secret_expires_at: 0 }),
    client_name: client.name,
    redirect_uris: client.redirectUris,
    token_endpoint_auth_method: method,
    grant_types: GRANT_TYPES,
    response_types: ['code'],
  });
}

export async function findClient(site: Site, id: string): Promise<Client> {
  if (isDocumentUrl(id) && site.findDocument) return site.findDocument(id);
  const client = await site.signer.verify<Client>('client', id);
  if (client) return client;
  throw new OAuthFault(
    'invalid_client',
    'This server does not know the client. Remove the server from your MCP client, and add it again.',
  );
}

function readBasic(visit: Visit): string[] {
  const encoded = /^basic +(\S+)$/i.exec(visit.request.header('authorization') ?? '')?.[1];
  try {
    return encoded ? atob(encoded).split(':').map(decodeURIComponent) : [];
  } catch {
    throw new OAuthFault('invalid_client', 'The Authorization header is not valid.');
  }
}

/** Gives the hash of the id of the client that sent a request, once it has shown its secret. */
export async function authenticateClient(
  site: Site,
  visit: Visit,
  fields: Record<string, string>,
): Promise<string> {
  const [id = fields.client_id, secret = fields.client_secret] = readBasic(visit);
  if (!id) throw new OAuthFault('invalid_client', 'client_id is missing.');
  const secretHash = isDocumentUrl(id) ? undefined : (await findClient(site, id)).secretHash;
  if (secretHash && secretHash !== (await sha256(secret ?? '')))
    throw new OAuthFault('invalid_client', "The client's secret is missing or wrong.");
  return sha256(id);
}
