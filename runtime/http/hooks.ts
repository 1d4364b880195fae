// What plug-ins may add to the web server.

import type { AuthenticatedCaller, Call, Caller } from '../core/call.js';
import type { Capability } from '../core/declarations.js';
import { type Around, Hook, StateKey } from '../core/keys.js';
import type { Result } from '../core/result.js';
import type { Exchange, HttpRequest, Refusal, Routes } from './http.js';

/** Around the action API's call to the router. A thrown error's `details` are shown. */
export const ACTION_CALLS = new Hook<Around<(call: Call, exchange: Exchange) => Promise<Result>>>();

/** Where a web server is. */
export interface WebServer {
  /** The MCP endpoint as clients reach it, if MCP_PUBLIC_URL says so. */
  publicUrl: URL | undefined;
  /** The address that the server listens on. It is absent inside another program's server. */
  listensOn?: string;
  /** The path below which the routes lie, with no slash at the end. */
  basePath: string;
}

/** The server's ways to know a caller, for a route that asks by itself. */
export interface KnownCallers {
  /** Who would be calling with this bearer token at `url`. */
  findByToken(token: string, url: string): Promise<Caller | undefined>;
  /** The embedding program's word, as from a cookie of its own. */
  findByRequest(request: Request): Promise<Caller | undefined>;
}

/** Checks the OAuth tokens that MCP_BEARER_TOKEN does not list. */
export interface TokenIssuer {
  /** The documents that lead a client to a token, by their whole path. Anyone may read them. */
  metadata: Record<string, object>;
  /** Its `token` is what a confirmation is bound to. It may throw a challenge of its own. */
  identify(token: string): Promise<AuthenticatedCaller | undefined>;
  /** `error` is a code of RFC 6750, such as `invalid_token`. */
  challenge(code: 'unauthenticated' | 'forbidden', message: string, error?: string): Refusal;
  /** The 403 that makes a client ask for a wider scope, if one would allow the call. */
  stepUp(
    caller: Caller,
    findCapability: () => Promise<Capability | undefined>,
  ): Promise<Refusal | undefined>;
}

/** A server uses the first. */
export const TOKEN_ISSUERS = new Hook<(server: WebServer) => Promise<TokenIssuer>>();

/** Routes that need no token, by their whole path. One that ends in `/*` takes one more segment. */
export const OPEN_ROUTES = new Hook<
  (server: WebServer, callers: KnownCallers) => Promise<Routes<HttpRequest>>
>();

/** On a web caller: the address below which it finds the routes, for links that it is given. */
export const SITE_URL = new StateKey<string>('site URL');
