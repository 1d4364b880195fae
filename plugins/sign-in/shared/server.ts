// MCP_SIGN_IN: the routes of a server that signs its callers in. They need no token.
import { CapsmithError, isSecureUrl, lowerAccess } from '../../../runtime/core/index.js';
import {
  type HttpResponse,
  type TokenIssuer,
  toSiteUrl,
  type WebServer,
} from '../../../runtime/http/index.js';
import { describeResource } from '../../issuer/index.js';
import type { PageHandler, Pages, Proof } from '../../pages/index.js';
import { SIGNED_IN_NAME } from '../settings.js';
import { type Accounts, CONNECT_PATH } from './accounts.js';
import { assertNothingIsShared } from './allow-list.js';
import { CALLBACK_PATH, comeBack, goToApi } from './api-sign-in.js';
import { AUTHORIZE_PATH, createConsentPage, FOR_CLIENT } from './authorization.js';
import { openDocuments } from './client-documents.js';
import { AUTH_METHODS, GRANT_TYPES, register } from './clients.js';
import { FOR_CONNECTION, FOR_PROOF, showConnection } from './connection.js';
import { Signer } from './signer.js';
import { OAuthFault, replyInJson, type Site } from './site.js';
import { createIdentifier, exchange, revoke } from './token-endpoint.js';

export { Accounts } from './accounts.js';
export { runOrConnect } from './connect-account.js';

export interface SignInServer {
  pages: Pages;
  issuer: TokenIssuer;
}

const METADATA_PATH = '/.well-known/oauth-authorization-server';
const PATHS = { register: '/oauth/register', token: '/oauth/token', revoke: '/oauth/revoke' };
const PURPOSES = [FOR_CLIENT, FOR_CONNECTION, FOR_PROOF];

function refuse(error: CapsmithError): HttpResponse {
  const status = error.httpStatus;
  // Clients throw their tokens away on `invalid_grant`, so no fault of ours may look like it.
  const otherwise = status >= 500 || status === 429 ? 'temporarily_unavailable' : 'invalid_request';
  const reason = error instanceof OAuthFault ? error.reason : otherwise;
  const challenge = status === 401 ? { 'www-authenticate': 'Basic realm="clients"' } : {};
  return replyInJson(status, { error: reason, error_description: error.message }, challenge);
}

function createPages(site: Site, issuesTokens: boolean): Pages {
  const callback: PageHandler = (visit) => comeBack(site, visit, PURPOSES);
  const connect: PageHandler = (visit) => showConnection(site, visit);
  const pages = {
    [CALLBACK_PATH]: { GET: callback },
    [CONNECT_PATH]: { GET: connect, POST: connect },
  };
  if (!issuesTokens) return pages;
  const proof: Proof = {
    prefix: SIGNED_IN_NAME,
    label: 'Sign in',
    start: (visit, returnTo) => goToApi(site, visit, FOR_PROOF, { access: site.ceiling, returnTo }),
  };
  const forPrograms = { refuse, limitsOnlyFailures: true };
  return {
    ...pages,
    [CALLBACK_PATH]: { GET: callback, proof },
    [AUTHORIZE_PATH]: createConsentPage(site),
    [PATHS.register]: { POST: (visit) => register(site, visit), forPrograms: { refuse } },
    [PATHS.token]: { POST: (visit) => exchange(site, visit), forPrograms },
    [PATHS.revoke]: { POST: (visit) => revoke(site, visit), forPrograms },
  };
}

/** RFC 8414. */
const describeServer = ({ issuer, resource, findDocument }: Site): object => ({
  issuer,
  authorization_endpoint: issuer + AUTHORIZE_PATH,
  token_endpoint: issuer + PATHS.token,
  registration_endpoint: issuer + PATHS.register,
  revocation_endpoint: issuer + PATHS.revoke,
  scopes_supported: resource.listScopes(),
  response_types_supported: ['code'],
  response_modes_supported: ['query'],
  grant_types_supported: GRANT_TYPES,
  code_challenge_methods_supported: ['S256'],
  token_endpoint_auth_methods_supported: AUTH_METHODS,
  revocation_endpoint_auth_methods_supported: AUTH_METHODS,
  authorization_response_iss_parameter_supported: true,
  client_id_metadata_document_supported: findDocument !== undefined,
});

/** Finds what would otherwise fail only once someone has tried to sign in. */
async function checkSetUp({ accounts, signer, issuer }: Site): Promise<void> {
  const { context, provider } = accounts;
  const [id, secret] = Object.keys(provider.clientVariables);
  if (!provider.clientId)
    throw new CapsmithError(
      'misconfigured',
      `MCP_SIGN_IN needs ${id}. Register this server at the API as an OAuth client with the callback ${issuer}${CALLBACK_PATH}, and set ${id} and ${secret}.`,
    );
  // A store or a provider that is down may be back in a moment. Until then each request says so.
  for (const check of [() => provider.startAuthorization(issuer), () => signer.readKey()])
    await check().catch((thrown) => {
      const error = CapsmithError.from(thrown);
      if (error.code === 'misconfigured') throw error;
      context.log(`Nobody can sign in yet. ${error.message}`);
    });
}

/** Callers that the server knows connect their accounts. With `issuesTokens`, others sign in. */
export async function openServer(
  accounts: Accounts,
  { publicUrl, basePath }: WebServer,
  issuesTokens: boolean,
): Promise<SignInServer> {
  const { context, settings } = accounts;
  if (!publicUrl || !isSecureUrl(publicUrl))
    throw new CapsmithError(
      'misconfigured',
      'MCP_SIGN_IN needs MCP_PUBLIC_URL: the address that clients use, such as https://tools.example.com/mcp. It must be https, unless it is on this machine.',
    );
  const issuer = toSiteUrl(publicUrl);
  const resource = describeResource(context, issuer, publicUrl, SIGNED_IN_NAME);
  const site: Site = {
    accounts,
    signer: new Signer(context, publicUrl.href),
    issuer,
    apiHost: new URL(accounts.signIns.address).host,
    resource,
    ceiling: lowerAccess(context.config.MCP_ACCESS, 'write'),
    findDocument: await openDocuments(accounts),
  };
  if (issuesTokens) assertNothingIsShared(accounts);
  await checkSetUp(site);
  if (issuesTokens && settings.MCP_SIGN_IN_ALLOW.length === 0)
    context.log('Anyone with an account at the API may sign in. MCP_SIGN_IN_ALLOW restricts that.');

  accounts.siteUrl = issuer;
  const metadata = describeServer(site);
  return {
    pages: createPages(site, issuesTokens),
    issuer: {
      ...resource,
      metadata: {
        ...resource.metadata,
        [METADATA_PATH + issuer.slice(publicUrl.origin.length)]: metadata,
        [basePath + METADATA_PATH]: metadata,
      },
      identify: createIdentifier(site),
    },
  };
}
