// Where the server listens, and the address that its callers know it by.
import type { Config } from '../core/config/config.js';
import { CapsmithError } from '../core/error.js';
import { httpUrl } from '../core/http-syntax.js';

export interface Address {
  host: string;
  port: number;
  /** MCP_PUBLIC_URL: the MCP endpoint as clients reach it, through any balancer. */
  publicUrl?: URL;
}

export function webUrl(variable: string, text: string, example: string): URL {
  const url = httpUrl(text);
  if (url && url.href === url.origin + url.pathname) return url;
  throw new CapsmithError(
    'misconfigured',
    `${variable} must hold an http or https address with no query or password, such as ${example}.`,
  );
}

/** A public address with no path stands for the endpoint at `mcpPath`. */
export function readAddress(config: Config, mcpPath: string): Address {
  const text = config.MCP_PUBLIC_URL;
  const publicUrl = text
    ? webUrl('MCP_PUBLIC_URL', text, `https://tools.example.com${mcpPath}`)
    : undefined;
  if (publicUrl?.pathname === '/') publicUrl.pathname = mcpPath;
  return {
    host: config.HOST,
    port: config.PORT,
    publicUrl,
  };
}
