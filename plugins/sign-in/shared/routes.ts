// The routes of a server that signs its callers in. They need no token.
import type { Caller } from '../../../runtime/core/call.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import { assertNothingIsShared } from './allow-list.js';
import { ApiSignIn, CALLBACK_PATH } from './api-sign-in.js';
import {
  AUTHORIZE_PATH,
  Authorization,
  type ClientRequest,
  FailedSignIn,
} from './authorization.js';
import { comeBack } from './browser.js';
import { ClientDocuments } from './client-documents.js';
import { AUTH_METHODS, GRANT_TYPES, register } from './clients.js';
import {
  CONNECT_PATH,
  Connection,
  IDENTIFY_PATH,
  type KnownCallers,
  type ProvenCaller,
} from './connection.js';
import { messagePage } from './pages.js';
import { Signer } from './signer.js';
import { TokenEndpoint } from './token-endpoint.js';
import {
  ceilingOf,
  jsonReply,
  OAuthFault,
  type Site,
  scopesAt,
  type WebResponse,
  type WebRoute,
} from './web.js';

export interface Endpoint {
  methods: Record<string, WebRoute>;
  /** Answers in the form that its reader expects: a page, or OAuth's JSON. */
  refuse(error: CapsmithError): WebResponse;
  /** Signed-in clients depend on it, so only its failures count towards the rate limit. */
  limitsOnlyFailures?: true;
}

export interface SignInRoutes {
  /** By their path below the issuer's. */
  endpoints: Record<string, Endpoint>;
  /** RFC 8414. Absent, like `callerOf`, where callers only connect accounts. */
  metadata?: object;
  callerOf?(token: string): Promise<Caller | undefined>;
}

const PATHS = { register: '/oauth/register', token: '/oauth/token', revoke: '/oauth/revoke' };

const page = (methods: Endpoint['methods']): Endpoint => ({
  methods,
  refuse: (error) =>
    messagePage(
      error.httpStatus,
      'This sign-in cannot go on',
      error.message,
      error instanceof FailedSignIn ? error.back : undefined,
    ),
});

function refuseInJson(error: CapsmithError): WebResponse {
  const status = error.httpStatus;
  // Clients throw their tokens away on `invalid_grant`, so no fault of ours may look like it.
  const otherwise = status >= 500 || status === 429 ? 'temporarily_unavailable' : 'invalid_request';
  const reason = error instanceof OAuthFault ? error.reason : otherwise;
  const reply = jsonReply(status, { error: reason, error_description: error.message });
  if (status === 401) reply.headers['www-authenticate'] = 'Basic realm="clients"';
  return reply;
}

const json = (POST: WebRoute): Endpoint => ({ methods: { POST }, refuse: refuseInJson });

function metadataOf(site: Site, takesDocuments: boolean): object {
  const { issuer } = site;
  return {
    issuer,
    authorization_endpoint: issuer + AUTHORIZE_PATH,
    token_endpoint: issuer + PATHS.token,
    registration_endpoint: issuer + PATHS.register,
    revocation_endpoint: issuer + PATHS.revoke,
    scopes_supported: scopesAt(ceilingOf(site), site),
    response_types_supported: ['code'],
    response_modes_supported: ['query'],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: AUTH_METHODS,
    revocation_endpoint_auth_methods_supported: AUTH_METHODS,
    authorization_response_iss_parameter_supported: true,
    client_id_metadata_document_supported: takesDocuments,
  };
}

/** Finds what would otherwise fail only once someone has tried to sign in. */
async function checkSetUp({
  runtime,
  accounts: { provider },
  signer,
  issuer,
}: Site): Promise<void> {
  const { clientIdVariable, clientSecretVariable } = provider.credential;
  if (!provider.read(clientIdVariable))
    throw new CapsmithError(
      'misconfigured',
      `MCP_SIGN_IN needs ${clientIdVariable}. Register this server at the API as an OAuth client with the callback ${issuer}${CALLBACK_PATH}, and set ${clientIdVariable} and ${clientSecretVariable}.`,
    );
  provider.urlOf('tokenUrl');
  provider.urlOf('authorizationUrl');
  await runtime.secretStore();
  // A store that is down may be back in a moment. Until then each request says so.
  await signer.key().catch((thrown) => {
    const error = CapsmithError.from(thrown);
    if (error.code !== 'unavailable') throw error;
    runtime.log(`Nobody can sign in yet. ${error.message}`);
  });
}

/** With `callers`, those connect their accounts. With `issuesTokens`, anyone else signs in. */
export async function openSignInRoutes(
  given: Omit<Site, 'signer'>,
  { callers, issuesTokens }: { callers: KnownCallers | undefined; issuesTokens: boolean },
): Promise<SignInRoutes> {
  const { runtime, accounts } = given;
  const site = { ...given, signer: new Signer(runtime, given.resource) };
  if (issuesTokens) assertNothingIsShared(runtime, accounts.provider.credential.variable);
  await checkSetUp(site);

  const api = new ApiSignIn(site);
  const documents = ClientDocuments.open(runtime.config);
  const authorization = new Authorization(site, api, documents);
  const connection = new Connection(site, api, callers ?? { ofToken: async () => undefined });
  const callback: WebRoute = (request) =>
    comeBack<ClientRequest | ProvenCaller>(site, request, api.redirectUri, (pending, content) =>
      content.purpose === 'client'
        ? authorization.finish(request.query, pending, content)
        : connection.finish(request.query, pending, content),
    );
  const endpoints: SignInRoutes['endpoints'] = { [CALLBACK_PATH]: page({ GET: callback }) };
  if (callers) {
    accounts.connectUrl = site.issuer + CONNECT_PATH;
    endpoints[CONNECT_PATH] = page({
      GET: (request) => connection.ask(request),
      POST: (request) => connection.prove(request),
    });
    endpoints[IDENTIFY_PATH] = page({ GET: (request) => connection.identify(request) });
  }
  if (!issuesTokens) return { endpoints };

  if (runtime.config.MCP_SIGN_IN_ALLOW.length === 0)
    runtime.log('Anyone with an account at the API may sign in. MCP_SIGN_IN_ALLOW restricts that.');
  const tokens = new TokenEndpoint(site);
  return {
    endpoints: {
      ...endpoints,
      [AUTHORIZE_PATH]: page({
        GET: (request) => authorization.ask(request),
        POST: (request) => authorization.decide(request),
      }),
      [PATHS.register]: json((request) => register(site, request)),
      [PATHS.token]: { ...json((request) => tokens.exchange(request)), limitsOnlyFailures: true },
      [PATHS.revoke]: { ...json((request) => tokens.revoke(request)), limitsOnlyFailures: true },
    },
    metadata: metadataOf(site, documents !== undefined),
    callerOf: (token) => tokens.callerOf(token),
  };
}
