// OAuth 2.0 client credentials (RFC 6749, 4.4): one token, shared by all calls and renewed before it expires.

import { DEFAULT_TIMEOUT_MS, type Environment } from '../../core/call.js';
import { now } from '../../core/clock.js';
import { Deadline } from '../../core/deadline.js';
import type { Credential } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { httpUrl, isLoopback } from '../../core/http-syntax.js';
import type { Secrets } from '../../core/secrets/secrets.js';
import { FORM_TYPE } from '../media-type.js';
import { failureOf } from '../reply/failure.js';
import { replyText } from '../reply/text.js';
import type { Address } from '../request/address.js';
import { setHeader } from '../request/headers.js';
import { plainRequest } from '../request/request.js';
import { joinPair, type Pair, percentEncode } from '../request/styles.js';
import { isSuccess, type Reply } from '../transport/exchange.js';
import { onOrigin } from '../transport/redirect.js';
import type { Transport } from '../transport/transport.js';
import { basic } from './credentials.js';

export type OAuthCredential = Extract<Credential, { type: 'oauth2' }>;

interface Token {
  value: string;
  renewAt: number;
}

const RENEWAL_MARGIN_S = 30;

/** The client secret goes only to an address that the user chose, or to loopback. */
export function tokenUrlOf(
  { tokenUrl, tokenUrlChosen, clientSecretVariable }: OAuthCredential,
  address: Address,
): URL {
  const url = httpUrl(tokenUrl, `${address.origin}${address.basePath}/`);
  if (url && (tokenUrlChosen || isLoopback(url.hostname) || url.origin === address.origin))
    return url;
  const why = url
    ? `${clientSecretVariable} would go to ${url.origin}, which only the document names`
    : 'the token URL is not an http or https address';
  throw new CapsmithError(
    'misconfigured',
    `Nothing was sent: ${why}. Set tokenUrl under auth in the manifest.`,
  );
}

function tokenIn(reply: Reply): Token | undefined {
  try {
    const { access_token: value, expires_in: expiresIn } = JSON.parse(replyText(reply));
    const seconds = Number(expiresIn ?? Number.NaN);
    const usableSeconds =
      seconds >= 0 ? Math.max(seconds - RENEWAL_MARGIN_S, seconds / 2) : Number.POSITIVE_INFINITY;
    return value && typeof value === 'string'
      ? { value, renewAt: now() + usableSeconds * 1000 }
      : undefined;
  } catch {
    return undefined;
  }
}

export class AccessTokens {
  readonly #tokens = new Map<string, Token>();
  readonly #fetching = new Map<string, Promise<string>>();
  readonly #env: Environment;
  readonly #secrets: Secrets;
  readonly #transport: Transport;

  constructor(env: Environment, secrets: Secrets, transport: Transport) {
    this.#env = env;
    this.#secrets = secrets;
    this.#transport = transport;
  }

  async get(credential: OAuthCredential, url: URL): Promise<string> {
    const key = [
      url.href,
      credential.clientIdVariable,
      credential.clientSecretVariable,
      credential.scopes,
    ].join(' ');
    const known = this.#tokens.get(key);
    if (known && now() < known.renewAt) {
      // Another API's short-lived tokens may have pushed it out.
      this.#secrets.add(known.value);
      return known.value;
    }
    let fetching = this.#fetching.get(key);
    if (!fetching) {
      const keep = (token: Token): string => {
        this.#secrets.add(token.value);
        this.#tokens.set(key, token);
        return token.value;
      };
      fetching = this.#fetch(credential, url)
        .then(keep)
        .finally(() => this.#fetching.delete(key));
      this.#fetching.set(key, fetching);
    }
    return fetching;
  }

  /** By value, so that a late 401 cannot discard the token that has already replaced it. */
  discard(value: unknown): void {
    for (const [key, token] of this.#tokens) if (token.value === value) this.#tokens.delete(key);
  }

  async #fetch(
    { clientIdVariable, clientSecretVariable, scopes = [] }: OAuthCredential,
    url: URL,
  ): Promise<Token> {
    const [id = '', secret = ''] = [clientIdVariable, clientSecretVariable].map((name) =>
      percentEncode(this.#env[name]?.trim() ?? ''),
    );
    const grant: Pair[] = [['grant_type', 'client_credentials']];
    if (scopes.length > 0) grant.push(['scope', percentEncode(scopes.join(' '))]);
    const deadline = new Deadline(DEFAULT_TIMEOUT_MS);
    const ask = (pairs: Pair[], authorization?: string): Promise<Reply> => {
      const data = pairs.map(joinPair).join('&');
      const request = plainRequest('POST', url, 'application/json', {
        contentType: FORM_TYPE,
        data,
        shown: data,
      });
      if (authorization) setHeader(request.headers, 'Authorization', authorization);
      return this.#transport.deliver(request, deadline, onOrigin(url, true));
    };
    try {
      const authorization = basic(`${id}:${secret}`);
      // Percent-encoded and then in base64, the secret has no form that is masked already.
      this.#secrets.add(authorization.slice('Basic '.length));
      let reply = await ask(grant, authorization);
      // Every server must take Basic, yet many know a client only by the two form fields.
      if ([400, 401, 403].includes(reply.status))
        reply = await ask([...grant, ['client_id', id], ['client_secret', secret]]);
      const advice = `No access token was obtained, so the call was not sent. Check ${clientIdVariable}, ${clientSecretVariable} and the token URL.`;
      if (reply.fault || !isSuccess(reply.status)) {
        // The issuer's status is not the API's, so it is not passed on as one.
        const { code, message } = failureOf(reply, advice, 'The token endpoint');
        throw new CapsmithError(code, message);
      }
      const token = tokenIn(reply);
      if (!token)
        throw new CapsmithError(
          'api_error',
          `The token endpoint's reply holds no access_token.\n${advice}`,
        );
      return token;
    } finally {
      deadline.release();
    }
  }
}
