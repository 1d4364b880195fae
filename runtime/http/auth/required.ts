// No web server runs open to everyone.
import type { Config } from '../../core/config/config.js';
import { CapsmithError } from '../../core/error.js';

export const takesTokens = (config: Config): boolean =>
  config.MCP_BEARER_TOKEN.length > 0 || config.MCP_OAUTH_ISSUER !== undefined;

export function assertCallersAreChecked(
  config: Config,
  { authenticate, listensOn }: { authenticate?: unknown; listensOn?: string },
): void {
  if (takesTokens(config) || authenticate || config.MCP_SIGN_IN === 'api') return;
  const option = listensOn ? '' : ', or give the option authenticate';
  throw new CapsmithError(
    'misconfigured',
    `A web transport does not start without a way to check callers. Set MCP_BEARER_TOKEN to a long random value, or MCP_OAUTH_ISSUER, or MCP_SIGN_IN=api${option}.`,
  );
}
