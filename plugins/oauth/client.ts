// An OAuth 2.0 client of one API. Our transport carries its requests, so proxies and back-off hold.

import type { LiveParts } from '../../runtime/client/index.js';
import {
  basic,
  FORM_TYPE,
  failureOf,
  isSuccess,
  onOrigin,
  percentEncode,
  plainRequest,
  type Reply,
  replyText,
  setHeader,
} from '../../runtime/client/index.js';
import type { OAuthCredential } from '../../runtime/core/index.js';
import {
  CapsmithError,
  DEFAULT_TIMEOUT_MS,
  Deadline,
  httpUrl,
  isLoopback,
  isRecord,
} from '../../runtime/core/index.js';

export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /**
   * In milliseconds since 1970, like `renewAt`. Both are absent if the issuer names no lifetime.
   */
  expiresAt?: number;
  /** A little before it expires. */
  renewAt?: number;
  scope?: string;
}

/** The issuer answered, and said no. `reason` is its `error`, such as `invalid_grant`. */
export class OAuthRefusal extends CapsmithError {
  readonly reason: string;

  constructor(message: string, reason: string) {
    super('api_error', message);
    this.reason = reason;
  }
}

export type EndpointKey =
  'tokenUrl' | 'authorizationUrl' | 'deviceAuthorizationUrl' | 'revocationUrl' | 'userInfo';

const RENEWAL_MARGIN_S = 30;
/** These are about the grant, so the issuer did recognise the client. */
const GRANT_ERRORS =
  /^(?:invalid_(?:grant|scope)|authorization_pending|slow_down|access_denied|expired_token)$/;

/** A reply's JSON object, or an empty one. */
export function fieldsOf(reply: Reply): Record<string, unknown> {
  try {
    const data: unknown = JSON.parse(replyText(reply));
    return isRecord(data) ? data : {};
  } catch {
    return {};
  }
}

/** GitHub and Slack report an error with the status 200. */
function errorIn(reply: Reply): string | undefined {
  if (reply.fault) return undefined;
  const { error } = fieldsOf(reply);
  if (typeof error === 'string' && error && reply.status < 500 && reply.status !== 429)
    return error;
  return [400, 401, 403].includes(reply.status) ? 'refused' : undefined;
}

export class OAuthClient {
  readonly credential: OAuthCredential;
  protected readonly parts: LiveParts;
  /** Every issuer must take Basic, yet many know a client only by the two form fields. */
  #usesForm = false;

  constructor(credential: OAuthCredential, parts: LiveParts) {
    this.credential = credential;
    this.parts = parts;
  }

  read(variable: string | undefined): string {
    return (variable && this.parts.env[variable]?.trim()) || '';
  }

  /** The manifest's `params`, and the scopes that the exposed capabilities need at this access. */
  parameters(access = this.parts.access): Record<string, string> {
    const { scopes = [], readScopes = scopes, params } = this.credential;
    const scope = (access === 'read' ? readScopes : scopes).join(' ');
    return { ...(scope && { scope }), ...params };
  }

  /** Secrets go only to an address that the user chose, to the API's own origin, or to loopback. */
  urlOf(key: EndpointKey): URL {
    const { origin, basePath } = this.parts.address;
    const written = key === 'userInfo' ? this.credential.userInfo?.url : this.credential[key];
    const url = httpUrl(written, `${origin}${basePath}/`);
    // Only a browser goes to the authorization URL, and no document names the others.
    const isChosen =
      this.credential.tokenUrlChosen || (key !== 'tokenUrl' && key !== 'deviceAuthorizationUrl');
    if (url && (isChosen || isLoopback(url.hostname) || url.origin === origin)) return url;
    const why = url
      ? `the OAuth client's secrets would go to ${url.origin}, which only the document names`
      : `${key} is not an http or https address`;
    throw new CapsmithError(
      'misconfigured',
      `Nothing was sent: ${why}. Set ${url ? 'tokenUrl' : key} under auth in the manifest.`,
    );
  }

  /** `advice` ends the message of a failure. The tokens are masked for `owner`, or for everyone. */
  async grant(
    type: string,
    parameters: Record<string, string>,
    { advice, owner, repeatable }: { advice: string; owner?: string; repeatable?: boolean },
  ): Promise<Tokens> {
    const askedAt = Date.now();
    const form = { grant_type: type, ...parameters };
    const url = this.urlOf('tokenUrl');
    const fields = await this.post('The token endpoint', url, form, advice, repeatable);
    // Issuers write null for what they lack, and some write the lifetime as text.
    const [accessToken, refreshToken, scope] = ['access_token', 'refresh_token', 'scope'].map(
      (name) => (typeof fields[name] === 'string' ? fields[name] : undefined),
    );
    const seconds = Number(fields.expires_in ?? Number.NaN);
    if (!accessToken)
      throw new CapsmithError(
        'api_error',
        `The token endpoint's reply holds no access_token.\n${advice}`,
      );
    const tokens: Tokens = {
      accessToken,
      ...(refreshToken && { refreshToken }),
      ...(scope && { scope }),
      ...(seconds >= 0 && {
        expiresAt: askedAt + seconds * 1000,
        renewAt: askedAt + Math.max(seconds - RENEWAL_MARGIN_S, seconds / 2) * 1000,
      }),
    };
    this.parts.secrets.add(accessToken, { expiresAt: tokens.expiresAt, owner });
    if (refreshToken) this.parts.secrets.add(refreshToken, { owner });
    return tokens;
  }

  /** Gives the fields of a successful reply. `speaker` is what an error calls the endpoint. */
  async post(
    speaker: string,
    url: URL,
    form: Record<string, string>,
    advice: string,
    repeatable = false,
  ): Promise<Record<string, unknown>> {
    const ask = (usesForm: boolean): Promise<Reply> =>
      this.send(url, { ...this.#authenticate(new URLSearchParams(form), usesForm), repeatable });
    let reply = await ask(this.#usesForm);
    let error = errorIn(reply);
    const hasSecret = this.read(this.credential.clientSecretVariable) !== '';
    if (error && !GRANT_ERRORS.test(error) && hasSecret && !this.#usesForm) {
      reply = await ask(true);
      error = errorIn(reply);
      this.#usesForm = error ? GRANT_ERRORS.test(error) : isSuccess(reply.status);
    }
    if (!error && !reply.fault && isSuccess(reply.status)) return fieldsOf(reply);
    // The issuer's status is not the API's, so it is not passed on as one.
    const { code, message } = failureOf(
      error && isSuccess(reply.status) ? { ...reply, status: 400, statusText: '' } : reply,
      advice,
      speaker,
    );
    throw error ? new OAuthRefusal(message, error) : new CapsmithError(code, message);
  }

  /** A POST of `form`, or else a GET. Redirects stay on the origin. */
  async send(
    url: URL,
    options: { authorization?: string; form?: URLSearchParams; repeatable: boolean },
  ): Promise<Reply> {
    const { authorization, form, repeatable } = options;
    const data = form && [...form].map((pair) => pair.map(percentEncode).join('=')).join('&');
    const content = data === undefined ? undefined : { contentType: FORM_TYPE, data, shown: '' };
    const request = plainRequest(form ? 'POST' : 'GET', url, 'application/json', content);
    if (authorization) setHeader(request.headers, 'Authorization', authorization);
    const deadline = new Deadline(DEFAULT_TIMEOUT_MS);
    return this.parts.transport
      .deliver(request, deadline, onOrigin(url, repeatable))
      .finally(() => deadline.release());
  }

  /** RFC 6749, 2.3.1: says which client is asking, in the form or in a header. */
  #authenticate(
    form: URLSearchParams,
    usesForm: boolean,
  ): { form: URLSearchParams; authorization?: string } {
    const id = this.read(this.credential.clientIdVariable);
    const secret = this.read(this.credential.clientSecretVariable);
    if (!id) return { form };
    if (!secret || usesForm) {
      form.set('client_id', id);
      if (secret) form.set('client_secret', secret);
      return { form };
    }
    const authorization = basic(`${percentEncode(id)}:${percentEncode(secret)}`);
    // Percent-encoded and then in base64, the secret has no form that is masked already.
    this.parts.secrets.add(authorization.slice('Basic '.length));
    return { form, authorization };
  }
}
