// The addresses by which callers know the server.
import type { Config } from '../core/config/config.js';
import { CapsmithError } from '../core/error.js';
import { httpUrl } from '../core/http-syntax.js';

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
export function publicUrlOf({ MCP_PUBLIC_URL: text }: Config, mcpPath: string): URL | undefined {
  if (!text) return undefined;
  const url = webUrl('MCP_PUBLIC_URL', text, `https://tools.example.com${mcpPath}`);
  if (url.pathname === '/') url.pathname = mcpPath;
  return url;
}
