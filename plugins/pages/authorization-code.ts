// The two ends of a browser's trip to an OAuth provider: the authorization code flow, with PKCE.
import { encode } from 'jose/base64url';
import { CapsmithError } from '../../runtime/core/index.js';
import { html, PageError } from './layout.js';

/** What the request for tokens repeats. It must be kept secret while the person is away. */
export type CodeExchange = { redirect_uri: string; code_verifier: string };

/** Providers word a person's own "no" in several ways. */
const DECLINED = /^access_denied$|^consent_required$|cancel/;

export const makeSecret = (): string => encode(crypto.getRandomValues(new Uint8Array(32)));

export const makeChallenge = async (verifier: string): Promise<string> =>
  encode(new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(verifier))));

export async function startAuthorization(
  endpoint: URL,
  parameters: Record<string, string> & { client_id: string; redirect_uri: string },
): Promise<{ url: URL; exchange: CodeExchange }> {
  const exchange = { redirect_uri: parameters.redirect_uri, code_verifier: makeSecret() };
  const query = {
    ...parameters,
    response_type: 'code',
    state: makeSecret(),
    code_challenge: await makeChallenge(exchange.code_verifier),
    code_challenge_method: 'S256',
  };
  const url = new URL(endpoint);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return { url, exchange };
}

/** Reads a callback whose `state` is checked. The person's own "no" is thrown as `cancelled`. */
export function readCode(callback: URLSearchParams): string {
  const [code, error] = [callback.get('code'), callback.get('error')];
  if (code && !error) return code;
  const said = [error, callback.get('error_description')].filter(Boolean).join(': ');
  if (DECLINED.test(error ?? ''))
    throw new CapsmithError('cancelled', `The sign-in was cancelled at the provider (${said}).`);
  throw new CapsmithError('api_error', `The provider refused the sign-in (${said || 'no code'}).`);
}

/** The page for a trip that failed, whose link leads to `url`. */
export function explainFailure(
  thrown: unknown,
  url: URL | string,
  label = 'Start again',
): PageError {
  const error = CapsmithError.from(thrown);
  const titles: Record<string, string> = {
    cancelled: 'You cancelled the sign-in',
    forbidden: 'This account may not sign in',
  };
  const link = html`<p>Nothing was changed. <a href="${`${url}`}">${label}</a></p>`;
  return new PageError(error, titles[error.code] ?? 'The sign-in did not work', link);
}
