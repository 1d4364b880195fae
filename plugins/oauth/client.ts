// An OAuth 2.0 client of one API. Our transport carries its requests, so proxies and back-off hold.
import {
  basic,
  createFailure,
  createRequest,
  decodeReply,
  FORM_TYPE,
  isSuccess,
  keepToOrigin,
  type LiveParts,
  percentEncode,
  type Reply,
  setHeader,
} from '../../runtime/client/index.js';
import {
  CapsmithError,
  DEFAULT_TIMEOUT_MS,
  Deadline,
  httpUrl,
  isLoopback,
  isRecord,
  isSecureUrl,
  type OAuthCredential,
  parseIfJson,
} from '../../runtime/core/index.js';

export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /** In milliseconds since 1970, like `renewAt`. Both are absent if the issuer names no lifetime. */
  expiresAt?: number;
  /** A little before it expires. */
  renewAt?: number;
  scope?: string;
  /** Says who signed in. It is read once, and never stored. */
  idToken?: string;
}

/** These say that a refresh token is dead. The last two are GitHub's and Slack's. */
const DEAD_TOKEN = /^invalid_grant$|_refresh_token$|^token_(?:revoked|expired)$/;

/** The issuer answered, and said no. `reason` is its `error`, such as `invalid_grant`. */
export class OAuthRefusal extends CapsmithError {
  readonly reason: string;
  /** The token that was shown will never work again. */
  readonly isFinal: boolean;

  constructor(message: string, reason: string, status: number) {
    super('api_error', message);
    this.reason = reason;
    // Gitea and Atlassian say this of a spent token. With 401, Keycloak says it of a wrong secret.
    this.isFinal = DEAD_TOKEN.test(reason) || (reason === 'unauthorized_client' && status !== 401);
  }
}

/** Each endpoint's key in the manifest, and its name in a provider's metadata. */
const ENDPOINTS = {
  tokenUrl: 'token_endpoint',
  authorizationUrl: 'authorization_endpoint',
  deviceAuthorizationUrl: 'device_authorization_endpoint',
  revocationUrl: 'revocation_endpoint',
};

type EndpointKey = keyof typeof ENDPOINTS;
type Fields = Record<string, unknown>;
/** `fields` is the body's JSON object or form, or else empty. */
export type Answer = Reply & { fields: Fields };
type Form = Record<string, string>;
type Sending = { authorization?: string; form?: Form; repeatable?: boolean };
type GrantOptions = { advice: string; owner?: string; repeatable?: boolean };

const RENEWAL_MARGIN_S = 30;
/** These are about the grant, so the issuer did recognise the client. */
const GRANT_ERRORS =
  /^(?:invalid_scope|authorization_pending|slow_down|access_denied|expired_token)$/;

export const isGood = (reply: Reply): boolean => !reply.fault && isSuccess(reply.status);

const isAboutGrant = (error: string): boolean => GRANT_ERRORS.test(error) || DEAD_TOKEN.test(error);

function readFields(text: string): Fields {
  const data = parseIfJson(text);
  if (isRecord(data)) return data;
  return /^\w+=\S*\s*$/.test(text) ? Object.fromEntries(new URLSearchParams(text.trim())) : {};
}

/** GitHub and Slack report an error with the status 200. */
function findError(reply: Answer): string | undefined {
  if (reply.fault) return undefined;
  const { error } = reply.fields;
  if (typeof error === 'string' && error && reply.status < 500 && reply.status !== 429)
    return error;
  return [400, 401, 403].includes(reply.status) ? 'refused' : undefined;
}

/** Slack puts a bot's token on top, and the person's under `authed_user`. */
function pickPersonalTokens(fields: Fields): Fields {
  if (!isRecord(fields.authed_user)) return fields;
  if (fields.authed_user.access_token) return fields.authed_user;
  throw new CapsmithError(
    'misconfigured',
    "The provider gave only a bot's token, and none of the person's. In the manifest, ask for their scopes as user_scope under params.",
  );
}

export class OAuthClient {
  readonly credential: OAuthCredential;
  readonly parts: LiveParts;
  /** Each is empty if its variable is not set. */
  readonly clientId: string;
  readonly clientSecret: string;
  /** Every issuer must take Basic, yet many know a client only by the two form fields. */
  #usesForm = false;
  #metadata: Fields | undefined;

  constructor(credential: OAuthCredential, parts: LiveParts) {
    this.credential = credential;
    this.parts = parts;
    this.clientId = this.read(credential.clientIdVariable);
    this.clientSecret = this.read(credential.clientSecretVariable);
  }

  read(variable: string | undefined): string {
    return (variable && this.parts.env[variable]?.trim()) || '';
  }

  /** The manifest's `params`, and the scopes that the exposed capabilities need at this access. */
  parameters(access = this.parts.access): Form {
    const { scopes = [], readScopes = scopes, params } = this.credential;
    const scope = (access === 'read' ? readScopes : scopes).join(' ');
    return { ...(scope && { scope }), ...params };
  }

  /** A relative address is below the API's. */
  resolve(address: string | undefined): URL | undefined {
    const { origin, basePath } = this.parts.address;
    return httpUrl(address, `${origin}${basePath}/`);
  }

  /** The provider's OpenID Connect metadata, if it has a `discoveryUrl`. */
  async discover(): Promise<Fields | undefined> {
    if (this.#metadata || !this.credential.discoveryUrl) return this.#metadata;
    const reply = await this.send(this.#check('discoveryUrl'));
    if (isGood(reply) && reply.fields.token_endpoint) this.#metadata = reply.fields;
    if (this.#metadata) return this.#metadata;
    const advice = 'No OpenID Connect metadata was read. If this goes on, check discoveryUrl.';
    const failure = createFailure(reply, advice, 'Asked for its metadata, the provider');
    throw failure.with({ apiStatus: undefined });
  }

  /** Whether the manifest or the provider's metadata names this endpoint. */
  async has(key: EndpointKey): Promise<boolean> {
    return Boolean(this.credential[key] || (await this.discover())?.[ENDPOINTS[key]]);
  }

  async locate(key: EndpointKey): Promise<URL> {
    const metadata = !this.credential[key] && (await this.discover());
    if (!metadata) return this.#check(key);
    const url = httpUrl(`${metadata[ENDPOINTS[key]]}`);
    if (url && (isSecureUrl(url) || url.origin === this.#check('discoveryUrl').origin)) return url;
    throw new CapsmithError(
      'misconfigured',
      `The provider's metadata has no https ${ENDPOINTS[key]}. Set ${key} under auth in the manifest.`,
    );
  }

  /** Entra ID may need the scope again, and Salesforce refuses it, so it is sent only if missed. */
  refresh(
    token: string,
    scope: string | undefined,
    options: GrantOptions,
    more = {},
  ): Promise<Tokens> {
    const form = { ...more, refresh_token: token };
    return this.grant('refresh_token', form, options).catch((error) => {
      const missesScope =
        error instanceof OAuthRefusal && /^invalid_(?:request|scope)$/.test(error.reason);
      if (!scope || !missesScope) throw error;
      return this.grant('refresh_token', { ...form, scope }, options);
    });
  }

  /** `advice` ends the message of a failure. The tokens are masked for `owner`, or for everyone. */
  async grant(
    type: string,
    parameters: Form,
    { advice, owner, repeatable }: GrantOptions,
  ): Promise<Tokens> {
    const askedAt = Date.now();
    const form = { grant_type: type, ...parameters };
    const url = await this.locate('tokenUrl');
    const reply = await this.post('The token endpoint', url, form, advice, repeatable);
    const fields = type === 'authorization_code' ? pickPersonalTokens(reply) : reply;
    // Issuers write null for what they lack, and some write the lifetime as text.
    const read = (name: string): string | undefined =>
      typeof fields[name] === 'string' ? fields[name] : undefined;
    const [accessToken, refreshToken] = [read('access_token'), read('refresh_token')];
    const seconds = Number(fields.expires_in ?? Number.NaN);
    if (!accessToken)
      throw new CapsmithError(
        'api_error',
        `The token endpoint's reply holds no access_token.\n${advice}`,
      );
    const tokens: Tokens = {
      accessToken,
      ...(refreshToken && { refreshToken }),
      ...(read('scope') && { scope: read('scope') }),
      idToken: read('id_token'),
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
    form: Form,
    advice: string,
    repeatable = false,
  ): Promise<Fields> {
    const ask = (usesForm: boolean): Promise<Answer> =>
      this.send(url, { ...this.#authenticate(form, usesForm), repeatable });
    let reply = await ask(this.#usesForm);
    let error = findError(reply);
    if (error && !isAboutGrant(error) && this.clientSecret && !this.#usesForm) {
      const second = await ask(true);
      // An issuer that takes only Basic has already said what is really wrong.
      if (findError(second) !== 'invalid_client') [reply, error] = [second, findError(second)];
      this.#usesForm = error ? isAboutGrant(error) : isSuccess(reply.status);
    }
    if (!error && isGood(reply)) return reply.fields;
    // The issuer's status is not the API's, so it is not passed on as one.
    const failure = createFailure(
      error && isSuccess(reply.status) ? { ...reply, status: 400, statusText: '' } : reply,
      advice,
      speaker,
    );
    throw error
      ? new OAuthRefusal(failure.message, error, reply.status)
      : failure.with({ apiStatus: undefined });
  }

  /** A POST of `form`, or else a GET. Redirects stay on the origin. */
  async send(url: URL, { authorization, form, repeatable = true }: Sending = {}): Promise<Answer> {
    const pairs = Object.entries(form ?? {}).map((pair) => pair.map(percentEncode).join('='));
    const content = form && { contentType: FORM_TYPE, data: pairs.join('&'), shown: '' };
    const request = createRequest(form ? 'POST' : 'GET', url, 'application/json', content);
    if (authorization) setHeader(request.headers, 'Authorization', authorization);
    const deadline = new Deadline(DEFAULT_TIMEOUT_MS);
    const reply = await this.parts.transport
      .deliver(request, deadline, keepToOrigin(url, repeatable))
      .finally(() => deadline.release());
    return { ...reply, fields: readFields(decodeReply(reply)) };
  }

  /** Secrets go only to an address that the user chose, to the API's own origin, or to loopback. */
  #check(key: EndpointKey | 'discoveryUrl'): URL {
    const url = this.resolve(this.credential[key] || undefined);
    // Only a browser goes to the authorization URL, and no document names the revocation URL.
    const isChosen =
      this.credential.tokenUrlChosen || key === 'authorizationUrl' || key === 'revocationUrl';
    if (url && (isChosen || isLoopback(url.hostname) || url.origin === this.parts.address.origin))
      return url;
    const why = url
      ? `the OAuth client's secrets would go to ${url.origin}, which only the document names`
      : `${key} is not an http or https address`;
    throw new CapsmithError(
      'misconfigured',
      `Nothing was sent: ${why}. Set ${url && key !== 'discoveryUrl' ? 'tokenUrl' : key} under auth in the manifest.`,
    );
  }

  /** RFC 6749, 2.3.1: says which client is asking, in the form or in a header. */
  #authenticate(form: Form, usesForm: boolean): Sending {
    const { clientId: id, clientSecret: secret } = this;
    if (!id) return { form };
    if (!secret) return { form: { ...form, client_id: id } };
    if (usesForm) return { form: { ...form, client_id: id, client_secret: secret } };
    const authorization = basic(`${percentEncode(id)}:${percentEncode(secret)}`);
    // Percent-encoded and then in base64, the secret has no form that is masked already.
    this.parts.secrets.add(authorization.slice('Basic '.length));
    return { form, authorization };
  }
}
