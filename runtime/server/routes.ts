// Every web request passes here, in this order: Host and Origin, token, route, body, scope.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { INVALID_REQUEST, PARSE_ERROR } from '@modelcontextprotocol/server';
import type { AuthenticatedCaller } from '../core/call.js';
import { CapsmithError } from '../core/error.js';
import type { Runtime } from '../runtime.js';
import type { Toolset } from '../tools/toolset.js';
import { ACTION_PATH, actionRoutes } from './actions.js';
import type { Address } from './address.js';
import { createIdentifier } from './auth/authenticate.js';
import { createBodyReader } from './body.js';
import { answerPreflight, createOriginCheck } from './origins.js';
import { type McpRoutes, Refusal, type Routes, sendError, sendJson } from './reply.js';

const HEALTH_PATH = '/healthz';

type Handle = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

function findRoute(routes: Routes, path: string, method: string): Routes[string][string] {
  const methods = path.startsWith('/') ? routes[path] : undefined;
  if (!methods)
    throw new CapsmithError(
      'not_found',
      `There is no such route. This server has ${Object.keys(routes).join(', ')}.`,
    );
  const route = methods[method];
  if (route) return route;
  const allow = Object.keys(methods).join(', ');
  throw new Refusal('not_found', `${path} takes only ${allow}.`, {
    status: 405,
    headers: { allow },
  });
}

function jsonRpcError({ message, httpStatus }: CapsmithError, cameFromBody: boolean): string {
  const code = cameFromBody && httpStatus === 400 ? PARSE_ERROR : INVALID_REQUEST;
  return JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } });
}

export async function createHandler(
  runtime: Runtime,
  toolset: Toolset,
  address: Address,
  mcp: McpRoutes,
): Promise<Handle> {
  const issuer = runtime.config.MCP_OAUTH_ISSUER;
  const oauth = issuer
    ? new (await import('./auth/oauth.js')).ResourceServer(
        runtime,
        toolset,
        issuer,
        address.publicUrl,
      )
    : undefined;
  const identify = await createIdentifier(runtime, oauth);
  const checkOrigin = createOriginCheck(runtime.config, address);
  const readBody = createBodyReader(runtime.config);
  const routes = { ...mcp.routes, ...actionRoutes(runtime) };

  return async (request, response) => {
    const { method = '', url = '' } = request;
    const path = url.split('?', 1)[0]?.replace(/(?<=.)\/$/, '') ?? '';
    // Probes come by address and without a token, and learn nothing.
    if (path === HEALTH_PATH) return sendJson(response, 200, '{"ok":true}');

    const surface = path === ACTION_PATH ? 'http' : 'mcp';
    let authenticated: AuthenticatedCaller | undefined;
    let capability: string | undefined;
    let body: unknown;
    try {
      checkOrigin(request, response);
      if (answerPreflight(request, response)) return;
      const document = method === 'GET' && oauth?.documents.get(path);
      if (document) return sendJson(response, 200, document);
      authenticated = await identify(request);
      const route = findRoute(routes, path, method);
      if (method === 'POST') body = await readBody(request, response);
      const stepUp = oauth && (await oauth.stepUp(authenticated.caller, body, surface));
      capability = stepUp?.capability;
      if (stepUp) throw stepUp.refusal;
      await route({ request, response, authenticated, body });
    } catch (thrown) {
      const error = CapsmithError.from(thrown);
      error.message = runtime.secrets.mask(error.message);
      runtime.router.refuse({ caller: authenticated?.caller, surface, id: capability }, error);
      const rpcText = Object.hasOwn(mcp.routes, path)
        ? jsonRpcError(error, authenticated !== undefined && body === undefined)
        : undefined;
      if (response.headersSent) response.destroy();
      else sendError(response, error, rpcText);
    }
  };
}
