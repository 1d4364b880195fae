// MCP_SIGN_IN: puts the routes of sign-in/shared/ on the server, within limits of size and rate.
import { concatBytes } from '../../../runtime/core/bytes.js';
import type { Caller } from '../../../runtime/core/call.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import { withoutEndSlash } from '../../../runtime/core/http-syntax.js';
import { isSecure, issuerMetadata } from '../../../runtime/http/auth/issuer.js';
import { ProtectedResource, readScopes } from '../../../runtime/http/auth/protected-resource.js';
import {
  type HttpRequest,
  jsonResponse,
  Refusal,
  type Route,
  type Routes,
} from '../../../runtime/http/http.js';
import type { ServerOptions } from '../../../runtime/http/server.js';
import type { Runtime } from '../../../runtime/runtime.js';
import { SIGNED_IN_NAME } from './authorization.js';
import type { KnownCallers } from './connection.js';
import { createRateLimit } from './rate-limit.js';
import { type Endpoint, openSignInRoutes } from './routes.js';
import type { WebRoute } from './web.js';

export interface SignInServer {
  routes: Routes<HttpRequest>;
  /** Absent, like `callerOf`, where callers only connect accounts. */
  resource?: ProtectedResource;
  callerOf?(token: string): Promise<Caller | undefined>;
}

const METADATA_PATH = '/.well-known/oauth-authorization-server';
const MAX_BYTES = 32 * 1024;

const tooLarge = (): CapsmithError =>
  new CapsmithError('too_large', `A request to sign in may have ${MAX_BYTES} bytes.`);

async function textOf(request: HttpRequest): Promise<string> {
  if (request.query.length > MAX_BYTES) throw tooLarge();
  if (request.method !== 'POST') return '';
  const chunks: Uint8Array[] = [];
  let length = 0;
  await request.readBody((chunk) => {
    length += chunk.length;
    if (length > MAX_BYTES) throw tooLarge();
    chunks.push(chunk);
  });
  return new TextDecoder().decode(concatBytes(chunks));
}

function createGuard(
  runtime: Runtime,
): (endpoint: Endpoint, route: WebRoute) => Route<HttpRequest> {
  const count = createRateLimit();
  return ({ refuse, limitsOnlyFailures }, route) => {
    const answer = async (request: HttpRequest): ReturnType<WebRoute> => {
      if (!limitsOnlyFailures) count(request);
      try {
        return await route({
          query: new URLSearchParams(request.query),
          body: await textOf(request),
          header: (name) => request.header(name),
          toRequest: () => request.toRequest(),
        });
      } catch (error) {
        if (limitsOnlyFailures && CapsmithError.from(error).httpStatus < 500) count(request);
        throw error;
      }
    };
    return async (request) => {
      // A server that stops must first store the tokens that the API has just given.
      const release = runtime.hold();
      try {
        return await answer(request);
      } catch (thrown) {
        const error = CapsmithError.from(thrown);
        error.message = runtime.secrets.mask(error.message);
        if (error.code !== 'overloaded')
          runtime.refuse({ surface: 'http', id: request.path }, error);
        if (error.httpStatus >= 500) runtime.log(`A sign-in failed. ${error.message}`);
        const response = refuse(error);
        const more = error instanceof Refusal && error.headers;
        return { ...response, headers: { ...response.headers, ...more } };
      } finally {
        release();
      }
    };
  };
}

/** Lets a browser get a token of MCP_OAUTH_ISSUER, as its owner's MCP client does. */
function issuerLogin(runtime: Runtime, publicUrl: URL): KnownCallers['issuer'] {
  const { MCP_OAUTH_ISSUER: issuer, MCP_OAUTH_CLIENT_ID, MCP_OAUTH_AUDIENCE } = runtime.config;
  if (!issuer) return undefined;
  if (!MCP_OAUTH_CLIENT_ID) {
    runtime.log(
      'MCP_OAUTH_CLIENT_ID is not set, so callers must paste their access token to connect an account.',
    );
    return undefined;
  }
  return async () => {
    const { authorization_endpoint, token_endpoint } = await issuerMetadata(issuer);
    return (await runtime.accounts()).providerFor({
      type: 'oauth2',
      variable: '',
      authorizationUrl: `${authorization_endpoint}`,
      tokenUrl: `${token_endpoint}`,
      tokenUrlChosen: true,
      scopes: [readScopes(runtime).read],
      params: {
        resource: publicUrl.href,
        ...(MCP_OAUTH_AUDIENCE && { audience: MCP_OAUTH_AUDIENCE }),
      },
      clientIdVariable: 'MCP_OAUTH_CLIENT_ID',
      clientSecretVariable: 'MCP_OAUTH_CLIENT_SECRET',
    });
  };
}

export async function openSignIn(
  runtime: Runtime,
  { toolset, publicUrl, basePath = '' }: ServerOptions,
  known: KnownCallers | undefined,
): Promise<SignInServer> {
  if (!publicUrl || !isSecure(publicUrl))
    throw new CapsmithError(
      'misconfigured',
      'MCP_SIGN_IN needs MCP_PUBLIC_URL: the address that clients use, such as https://tools.example.com/mcp. It must be https, unless it is on this machine.',
    );
  const publicPath = withoutEndSlash(publicUrl.pathname).replace(/\/[^/]*$/, '');
  const issuer = publicUrl.origin + publicPath;
  const { MCP_SIGN_IN, MCP_OAUTH_ISSUER } = runtime.config;
  const { endpoints, metadata, callerOf } = await openSignInRoutes(
    {
      runtime,
      accounts: await runtime.accounts(),
      issuer,
      resource: publicUrl.href,
      scopes: readScopes(runtime),
    },
    {
      callers: known && { ...known, issuer: issuerLogin(runtime, publicUrl) },
      issuesTokens: MCP_SIGN_IN === 'api' && !MCP_OAUTH_ISSUER,
    },
  );

  const guard = createGuard(runtime);
  const routes: Routes<HttpRequest> = {};
  for (const [path, endpoint] of Object.entries(endpoints))
    routes[basePath + path] = Object.fromEntries(
      Object.entries(endpoint.methods).map(([method, route]) => [method, guard(endpoint, route)]),
    );
  if (!metadata) return { routes };
  const text = JSON.stringify(metadata);
  for (const path of [METADATA_PATH + publicPath, basePath + METADATA_PATH])
    routes[path] = { GET: () => jsonResponse(200, text) };
  const resource = new ProtectedResource(runtime, toolset, {
    issuer,
    publicUrl,
    namePrefix: SIGNED_IN_NAME,
  });
  return { routes, resource, callerOf };
}
