// The addresses by which callers know the server.
import type { Config } from '../core/config/config.js';
import { CapsmithError } from '../core/error.js';
import { httpUrl, withoutEndSlash } from '../core/http-syntax.js';
import type { WebServer } from './hooks.js';
import type { HttpRequest } from './http.js';

export function webUrl(variable: string, text: string, example: string): URL {
  const url = httpUrl(text);
  if (url && url.href === url.origin + url.pathname) return url;
  throw new CapsmithError(
    'misconfigured',
    `${variable} must hold an http or https address with no query or password, such as ${example}.`,
  );
}

/**
 * The MCP endpoint as clients reach it. An address with no path stands for the one at `mcpPath`.
 */
export function readPublicUrl({ MCP_PUBLIC_URL: text }: Config, mcpPath: string): URL | undefined {
  if (!text) return undefined;
  const url = webUrl('MCP_PUBLIC_URL', text, `https://tools.example.com${mcpPath}`);
  if (url.pathname === '/') url.pathname = mcpPath;
  return url;
}

/** The address below which the routes lie, with no slash at the end. */
export const toSiteUrl = ({ origin, pathname }: URL): string =>
  origin + withoutEndSlash(pathname).replace(/\/[^/]*$/, '');

/** Without MCP_PUBLIC_URL, it is the address that this request was sent to. */
export function findSiteUrl(server: WebServer, request: HttpRequest): string {
  if (server.publicUrl) return toSiteUrl(server.publicUrl);
  const isSecure =
    request.header('x-forwarded-proto')?.startsWith('https') ||
    (server.listensOn === undefined && request.toRequest().url.startsWith('https:'));
  return `${isSecure ? 'https' : 'http'}://${request.header('host')}${server.basePath}`;
}
