// Every web request passes here, in this order: Host and Origin, caller, route, body, scope.
import type { Authenticate, AuthenticatedCaller, Caller } from '../core/call.js';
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

/** What is known of a request so far, for the record of its refusal. */
interface RequestFacts {
  sharedHeaders?: HttpHeaders;
  sender?: AuthenticatedCaller;
  isReadingBody?: boolean;
  capability?: string;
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

/** OAuth metadata is public, so a page of any origin may read it. */
function answerPublicly(request: HttpRequest, metadata: object): HttpResponse {
  const response = preflightResponse(request) ?? jsonResponse(200, JSON.stringify(metadata));
  return { ...response, headers: { ...response.headers, 'access-control-allow-origin': '*' } };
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
  const findSurface = ({ path }: HttpRequest): 'http' | 'mcp' =>
    path === basePath + ACTION_PATH ? 'http' : 'mcp';

  const findCapability = async (
    request: HttpRequest,
    body: unknown,
    caller: Caller,
  ): Promise<Capability | undefined> => {
    const { action, method, params } = Object(body);
    if (findSurface(request) === 'http') return context.catalog.find(action, 'http', caller);
    if (method !== 'tools/call') return undefined;
    const given = { arguments: params.arguments ?? {}, caller };
    const { call } = await app.toolset.resolve(params.name, given);
    return context.catalog.find(call.id, 'mcp', caller);
  };

  const answer = async (
    request: HttpRequest,
    known: RequestFacts,
  ): Promise<HttpResponse | undefined> => {
    const { method, path } = request;
    const sharedHeaders = checkOrigin(request);
    known.sharedHeaders = sharedHeaders;
    const preflight = preflightResponse(request);
    if (preflight) return preflight;
    const open = [path, path.replace(/[^/]+$/, '*')].find((key) => Object.hasOwn(openRoutes, key));
    if (open) return findRoute(openRoutes, open, method)(request);

    const sender = await authenticator.identify(request);
    known.sender = sender;
    const route = findRoute(routes, path, method);
    known.isReadingBody = true;
    const body = method === 'POST' ? await readBody(request) : undefined;
    known.isReadingBody = false;
    const stepUp = await issuer?.stepUp(sender.caller, async () => {
      // Whatever else is wrong with the call, the router says so.
      const found = await findCapability(request, body, sender.caller).catch(() => undefined);
      known.capability = found?.id;
      return found;
    });
    if (stepUp) throw stepUp;
    const caller = SITE_URL.with(sender.caller, findSiteUrl(server, request));
    return route({ caller, token: sender.token, request, body, sharedHeaders });
  };

  const refuse = (request: HttpRequest, known: RequestFacts, thrown: unknown): HttpResponse => {
    const error = CapsmithError.from(thrown);
    error.message = context.secrets.mask(error.message);
    const { sender, capability: id, isReadingBody } = known;
    context.refuse({ caller: sender?.caller, surface: findSurface(request), id }, error);
    if (!Object.hasOwn(mcpRoutes, request.path)) return errorResponse(error);
    const code = isReadingBody && error.httpStatus === 400 ? PARSE_ERROR : INVALID_REQUEST;
    return errorResponse(error, JSON.stringify(new JsonRpcError(code, error.message).toResponse()));
  };

  return {
    mcp,
    async handle(request) {
      // Probes come by address and without a token, and learn nothing.
      if (request.path === basePath + HEALTH_PATH) return jsonResponse(200, '{"ok":true}');
      const metadata = issuer?.metadata[request.path];
      if (metadata) return answerPublicly(request, metadata);
      const known: RequestFacts = {};
      const response = await answer(request, known).catch((thrown) =>
        refuse(request, known, thrown),
      );
      return response && known.sharedHeaders
        ? { ...response, headers: { ...response.headers, ...known.sharedHeaders } }
        : response;
    },
  };
}
