// The OAuth issuer's signing keys, found through its metadata on first use.
import { createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import { CapsmithError } from '../../core/error.js';
import { isLoopback } from '../../core/http-syntax.js';
import { isRecord } from '../../core/json.js';
import { Refusal } from '../http.js';

const TIMEOUT_MS = 5000;
/** How long a failed discovery stands, so that callers cannot make us flood the issuer. */
const RETRY_AFTER_MS = 2000;

export const isSecure = ({ protocol, hostname }: URL): boolean =>
  protocol === 'https:' || isLoopback(hostname);

/** RFC 8414 and then OpenID Connect, in the order that the MCP specification gives. */
function metadataUrls(issuer: string): Set<string> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  return new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
}

export async function issuerMetadata(issuer: string): Promise<Record<string, unknown>> {
  let fault = 'it publishes no metadata with a jwks_uri';
  for (const url of metadataUrls(issuer)) {
    const response = await fetch(url, {
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const metadata: unknown = await response.json().catch(() => undefined);
    if (!response.ok || !isRecord(metadata) || typeof metadata.jwks_uri !== 'string') continue;
    if (metadata.issuer !== issuer)
      fault = `its metadata spells the issuer ${JSON.stringify(metadata.issuer)}`;
    else if (!isSecure(new URL(metadata.jwks_uri))) fault = 'its jwks_uri is not https';
    else return metadata;
  }
  throw new Error(fault);
}

async function discover(issuer: string): Promise<JWTVerifyGetKey> {
  const { jwks_uri: url } = await issuerMetadata(issuer);
  return createRemoteJWKSet(new URL(`${url}`), { timeoutDuration: TIMEOUT_MS });
}

/**
 * An issuer that cannot be reached is a 503: a 401 would send clients off to sign in again for
 * nothing.
 */
export function issuerKeys(issuer: string, log: (message: string) => void): JWTVerifyGetKey {
  let keys: Promise<JWTVerifyGetKey> | undefined;
  // A timer would not do: a Worker drops it once its request is answered.
  let retryAt = Infinity;
  return async (header, token) => {
    if (!keys || performance.now() >= retryAt) {
      [keys, retryAt] = [discover(issuer), Infinity];
      keys.catch(() => {
        retryAt = performance.now() + RETRY_AFTER_MS;
      });
    }
    try {
      return await (await keys)(header, token);
    } catch (error) {
      const tokenFaults = [
        errors.JWKSNoMatchingKey,
        errors.JWKSMultipleMatchingKeys,
        errors.JOSENotSupported,
      ];
      if (tokenFaults.some((fault) => error instanceof fault)) throw error;
      log(
        `The keys of MCP_OAUTH_ISSUER ${issuer} cannot be read: ${CapsmithError.from((error as Error).cause ?? error).message}`,
      );
      throw new Refusal(
        'misconfigured',
        "The token cannot be checked, because the issuer's keys cannot be read. Try again shortly.",
        {
          status: 503,
          headers: { 'retry-after': String(RETRY_AFTER_MS / 1000) },
        },
      );
    }
  };
}
