// Every web request passes here, in this order: Host and Origin, caller, route, body, scope.
import type { Authenticate, Caller } from '../core/call.js';
import type { Capability } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { INVALID_REQUEST, JsonRpcError, PARSE_ERROR } from '../mcp/json-rpc.js';
import type { McpApp } from '../mcp/mcp-app.js';
import { ACTION_PATH, actionRoutes } from './actions.js';
import { findSiteUrl, readPublicUrl } from './address.js';
import { createAuthenticator } from './auth/authenticate.js';
import { assertCallersAreChecked } from './auth/required.js';
import { createBodyReader } from './body.js';
import { OPEN_ROUTES, SITE_URL, TOKEN_ISSUERS, type WebServer } from './hooks.js';
import {
  errorResponse,
  type HttpHeaders,
  type HttpRequest,
  type HttpResponse,
  jsonResponse,
  type McpRoutes,
  Refusal,
  type Route,
  type Routes,
} from './http.js';
import { createOriginCheck, preflightResponse } from './origins.js';

const HEALTH_PATH = '/healthz';

export interface ServerOptions extends Omit<WebServer, 'publicUrl'> {
  transport: string;
  authenticate?: Authenticate;
}

export interface HttpServer {
  mcp: McpRoutes;
  /** It never rejects. */
  handle(request: HttpRequest): Promise<HttpResponse | undefined>;
}

function findRoute<Input>(routes: Routes<Input>, path: string, method: string): Route<Input> {
  const methods = Object.hasOwn(routes, path) ? routes[path] : undefined;
  if (!methods) {
    const known = Object.keys(routes).join(', ');
    throw new CapsmithError('not_found', `There is no such route. This server has ${known}.`);
  }
  const route = Object.hasOwn(methods, method) ? methods[method] : undefined;
  if (route) return route;
  const allow = Object.keys(methods).join(', ');
  throw new Refusal('not_found', `${path} takes only ${allow}.`, {
    status: 405,
    headers: { allow },
  });
}

const addHeaders = (response?: HttpResponse, more?: HttpHeaders): HttpResponse | undefined =>
  response && more ? { ...response, headers: { ...response.headers, ...more } } : response;

async function findCapability(
  { context, toolset }: McpApp,
  surface: 'http' | 'mcp',
  body: unknown,
  caller: Caller,
): Promise<Capability | undefined> {
  const { action, method, params } = Object(body);
  if (surface === 'http') return context.catalog.find(action, surface, caller);
  if (method !== 'tools/call') return undefined;
  const given = { arguments: params.arguments ?? {}, caller };
  const { call } = await toolset.resolve(params.name, given);
  return context.catalog.find(call.id, surface, caller);
}

function prefixRoutes<Input>(basePath: string, routes: Routes<Input>): Routes<Input> {
  return Object.fromEntries(Object.entries(routes).map(([path, each]) => [basePath + path, each]));
}

export async function createServer(app: McpApp, options: ServerOptions): Promise<HttpServer> {
  const { context } = app;
  const { basePath } = options;
  const mcp = await app.openTransport(options.transport);
  const server = { ...options, publicUrl: readPublicUrl(context.config, basePath + mcp.path) };
  assertCallersAreChecked(context, options);
  const issuer = await context.provided(TOKEN_ISSUERS)[0]?.(server);
  const authenticator = await createAuthenticator(context, options.authenticate, issuer);
  const openRoutes: Routes<HttpRequest> = {};
  for (const add of context.provided(OPEN_ROUTES))
    Object.assign(openRoutes, await add(server, authenticator));
  const checkOrigin = createOriginCheck(context.config, server);
  const readBody = createBodyReader(context.config);
  const mcpRoutes = prefixRoutes(basePath, mcp.routes);
  const routes = { ...mcpRoutes, ...prefixRoutes(basePath, actionRoutes(context)) };
  const [healthPath, actionPath] = [basePath + HEALTH_PATH, basePath + ACTION_PATH];

  async function handle(request: HttpRequest): Promise<HttpResponse | undefined> {
    const { method, path } = request;
    // Probes come by address and without a token, and learn nothing.
    if (path === healthPath) return jsonResponse(200, '{"ok":true}');
    const metadata = issuer?.metadata[path];
    if (metadata) {
      // OAuth metadata is public, so a page of any origin may read it.
      const response = preflightResponse(request) ?? jsonResponse(200, JSON.stringify(metadata));
      return addHeaders(response, { 'access-control-allow-origin': '*' });
    }
    const surface = path === actionPath ? 'http' : 'mcp';
    // What is known so far goes into the record of a refusal.
    let sharedHeaders: HttpHeaders | undefined;
    let caller: Caller | undefined;
    let id: string | undefined;
    let isReadingBody = false;
    try {
      sharedHeaders = checkOrigin(request);
      const open = [path, `${path.slice(0, path.lastIndexOf('/'))}/*`].find((key) =>
        Object.hasOwn(openRoutes, key),
      );
      const early =
        preflightResponse(request) ?? (open && findRoute(openRoutes, open, method)(request));
      if (early) return addHeaders(await early, sharedHeaders);

      const sender = await authenticator.identify(request);
      caller = SITE_URL.with(sender.caller, findSiteUrl(server, request));
      const route = findRoute(routes, path, method);
      isReadingBody = true;
      const body = method === 'POST' ? await readBody(request) : undefined;
      isReadingBody = false;
      const stepUp =
        issuer &&
        (await issuer.stepUp(sender.caller, async () => {
          // Whatever else is wrong with the call, the router says so.
          const found = await findCapability(app, surface, body, sender.caller).catch(
            () => undefined,
          );
          id = found?.id;
          return found;
        }));
      if (stepUp) throw stepUp;
      const exchange = { caller, token: sender.token, request, body, sharedHeaders };
      return addHeaders(await route(exchange), sharedHeaders);
    } catch (thrown) {
      const error = CapsmithError.from(thrown);
      error.message = context.secrets.mask(error.message);
      context.refuse({ caller, surface, id }, error);
      const code = isReadingBody && error.httpStatus === 400 ? PARSE_ERROR : INVALID_REQUEST;
      const body = Object.hasOwn(mcpRoutes, path)
        ? JSON.stringify(new JsonRpcError(code, error.message).toResponse())
        : undefined;
      return addHeaders(errorResponse(error, body), sharedHeaders);
    }
  }

  return { mcp, handle };
}
