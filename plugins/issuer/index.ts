// Accepts the access tokens of a company's OAuth issuer, and lets its people sign in on the pages.
import { definePlugin, RIGHTS } from '../../runtime/core/index.js';
import { TOKEN_ISSUERS } from '../../runtime/http/index.js';
import { PAGES, PROOFS } from '../pages/index.js';
import { ISSUER_CALLER, variables } from './settings.js';
import type { IssuerTokens } from './tokens.js';

export type { ProtectedResource } from './protected-resource.js';
export { getIssuerSettings, ISSUER_CALLER } from './settings.js';

/** For a plug-in that issues tokens itself. */
export const loadProtectedResource = (): Promise<typeof import('./protected-resource.js')> =>
  import('./protected-resource.js');

export const issuer = definePlugin({
  name: 'issuer',
  variables,
  setUp(context, config) {
    const address = config.MCP_OAUTH_ISSUER;
    if (!address) return;
    // The token's own end is checked for every caller. One with no issuer was recorded without it.
    context.provide(RIGHTS, async ({ name, issuer: recorded }) => {
      if (!name.startsWith(ISSUER_CALLER)) return undefined;
      return recorded === address ? {} : 'revoked';
    });

    let tokens: IssuerTokens;
    context.provide(TOKEN_ISSUERS, async (server) => {
      tokens = (await import('./tokens.js')).acceptTokens(context, server, address);
      return tokens;
    });

    if (!config.MCP_OAUTH_CLIENT_ID) return;
    context.secrets.add(config.MCP_OAUTH_CLIENT_SECRET ?? '');
    context.provide(PAGES, async () => {
      const { CALLBACK_PATH, finishProof } = await import('./proof.js');
      return { [CALLBACK_PATH]: { GET: (visit) => finishProof(tokens, visit) } };
    });
    context.provide(PROOFS, {
      prefix: ISSUER_CALLER,
      label: `Sign in at ${URL.canParse(address) ? new URL(address).host : address}`,
      start: async (visit, returnTo) =>
        (await import('./proof.js')).startProof(tokens, visit, returnTo),
    });
  },
});
