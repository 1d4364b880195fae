// An OAuth 2.0 client of one API. oauth4webapi writes the requests and checks the replies, and our
// transport carries them, so that proxies and back-off hold.
import * as oauth from 'oauth4webapi';
import { basic } from '../../runtime/client/credentials/credentials.js';
import type { LiveParts } from '../../runtime/client/credentials/live.js';
import { FORM_TYPE } from '../../runtime/client/media-type.js';
import { failureOf } from '../../runtime/client/reply/failure.js';
import { replyText } from '../../runtime/client/reply/text.js';
import { setHeader } from '../../runtime/client/request/headers.js';
import { plainRequest } from '../../runtime/client/request/request.js';
import { percentEncode } from '../../runtime/client/request/styles.js';
import { isSuccess, type Reply } from '../../runtime/client/transport/exchange.js';
import { onOrigin } from '../../runtime/client/transport/redirect.js';
import { DEFAULT_TIMEOUT_MS } from '../../runtime/core/call.js';
import { Deadline } from '../../runtime/core/deadline.js';
import type { OAuthCredential } from '../../runtime/core/declarations.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { httpUrl, isLoopback } from '../../runtime/core/http-syntax.js';
import { isRecord } from '../../runtime/core/json.js';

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

/** Makes one of oauth4webapi's requests. */
export type OAuthRequest = (
  authentication: oauth.ClientAuth,
  options: oauth.HttpRequestOptions<'POST', URLSearchParams>,
) => Promise<Response>;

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

  /** oauth4webapi wants an id even for a grant that names no client. */
  get client(): oauth.Client {
    return { client_id: this.read(this.credential.clientIdVariable) || 'unnamed' };
  }

  get server(): oauth.AuthorizationServer {
    const tokenUrl = this.urlOf('tokenUrl');
    return { issuer: tokenUrl.origin, token_endpoint: tokenUrl.href };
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
  grant(
    type: string,
    parameters: Record<string, string>,
    options: { advice: string; owner?: string; repeatable?: boolean },
  ): Promise<Tokens> {
    const { server, client } = this;
    const all = { grant_type: type, ...parameters };
    return this.tokensBy(
      (authentication, http) =>
        oauth.genericTokenEndpointRequest(server, client, authentication, type, all, http),
      options,
    );
  }

  async tokensBy(
    request: OAuthRequest,
    { advice, owner, repeatable = false }: Parameters<OAuthClient['grant']>[2],
  ): Promise<Tokens> {
    const askedAt = Date.now();
    const fields = await this.post('The token endpoint', request, advice, repeatable);
    // Issuers leave out the type, and write null for what they lack. An ID token is not used here.
    const response = Response.json({
      access_token: fields.access_token,
      token_type: 'bearer',
      refresh_token: fields.refresh_token || undefined,
      expires_in:
        Number(fields.expires_in ?? Number.NaN) >= 0 ? Number(fields.expires_in) : undefined,
      scope: typeof fields.scope === 'string' ? fields.scope : undefined,
    });
    const issued = await oauth
      .processGenericTokenEndpointResponse(this.server, this.client, response)
      .catch(() => {
        const message = `The token endpoint's reply holds no access_token.\n${advice}`;
        throw new CapsmithError('api_error', message);
      });
    const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds } = issued;
    const tokens: Tokens = {
      accessToken,
      ...(refreshToken && { refreshToken }),
      ...(issued.scope && { scope: issued.scope }),
      ...(seconds !== undefined && {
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
    request: OAuthRequest,
    advice: string,
    repeatable = false,
  ): Promise<Record<string, unknown>> {
    const ask = async (usesForm: boolean): Promise<Reply> => {
      let sending: Promise<Reply> | undefined;
      await request(this.#authentication(usesForm), {
        [oauth.allowInsecureRequests]: true,
        [oauth.customFetch]: async (url, { headers, body }) => {
          sending = this.send(new URL(url), { ...headers, form: body, repeatable });
          return new Response();
        },
      });
      return sending as Promise<Reply>;
    };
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

  #authentication(usesForm: boolean): oauth.ClientAuth {
    const id = this.read(this.credential.clientIdVariable);
    const secret = this.read(this.credential.clientSecretVariable);
    if (!id) return () => {};
    if (!secret) return oauth.None();
    if (usesForm) return oauth.ClientSecretPost(secret);
    // The library's own also encodes `-`, `_` and `.`, which issuers that decode nothing refuse.
    const authorization = basic(`${percentEncode(id)}:${percentEncode(secret)}`);
    // Percent-encoded and then in base64, the secret has no form that is masked already.
    this.parts.secrets.add(authorization.slice('Basic '.length));
    return (_server, _client, _body, headers) => headers.set('authorization', authorization);
  }
}
