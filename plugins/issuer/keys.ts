// The OAuth issuer's metadata and signing keys, which are read on first use.
import { createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import {
  CapsmithError,
  isRecord,
  isSecureUrl,
  Renewable,
  withoutEndSlash,
} from '../../runtime/core/index.js';
import { Refusal } from '../../runtime/http/index.js';

export const TIMEOUT_MS = 5000;
/** How long a failed discovery stands, so that callers cannot make us flood the issuer. */
const RETRY_AFTER_MS = 2000;
const TOKEN_FAULTS = [
  errors.JWKSNoMatchingKey,
  errors.JWKSMultipleMatchingKeys,
  errors.JOSENotSupported,
];

export async function fetchMetadata(issuer: string): Promise<Record<string, unknown>> {
  const { origin, pathname } = new URL(issuer);
  const path = withoutEndSlash(pathname);
  // RFC 8414 and then OpenID Connect, in the order that the MCP specification gives.
  const urls = new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
  let fault = 'it publishes no metadata with a jwks_uri';
  for (const url of urls) {
    const response = await fetch(url, {
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const metadata: unknown = await response.json().catch(() => undefined);
    if (!response.ok || !isRecord(metadata) || typeof metadata.jwks_uri !== 'string') continue;
    if (metadata.issuer !== issuer)
      fault = `its metadata spells the issuer ${JSON.stringify(metadata.issuer)}`;
    else if (!isSecureUrl(new URL(metadata.jwks_uri))) fault = 'its jwks_uri is not https';
    else return metadata;
  }
  throw new Error(fault);
}

/** An issuer that is down is a 503: a 401 would send clients off to sign in again for nothing. */
export function createKeyFinder(issuer: string, log: (message: string) => void): JWTVerifyGetKey {
  const discover = async (): Promise<JWTVerifyGetKey> => {
    const { jwks_uri: url } = await fetchMetadata(issuer);
    return createRemoteJWKSet(new URL(`${url}`), { timeoutDuration: TIMEOUT_MS });
  };
  const keys = new Renewable(discover, () => RETRY_AFTER_MS);
  return async (header, token) => {
    try {
      return await (await keys.get())(header, token);
    } catch (error) {
      if (TOKEN_FAULTS.some((fault) => error instanceof fault)) throw error;
      const { message } = CapsmithError.from((error as Error).cause ?? error);
      log(`The keys of MCP_OAUTH_ISSUER ${issuer} cannot be read: ${message}`);
      throw new Refusal(
        'misconfigured',
        "The token cannot be checked, because the issuer's keys cannot be read. Try again shortly.",
        { status: 503, headers: { 'retry-after': String(RETRY_AFTER_MS / 1000) } },
      );
    }
  };
}
