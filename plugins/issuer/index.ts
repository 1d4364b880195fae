// Accepts the access tokens of a company's OAuth issuer, and lets its people sign in on the pages.
import { definePlugin, RIGHTS } from '../../runtime/core/index.js';
import { TOKEN_ISSUERS, type WebServer } from '../../runtime/http/index.js';
import { PAGES } from '../pages/index.js';
import { ISSUER_CALLER, variables } from './settings.js';
import type { IssuerTokens } from './tokens.js';

export * from './protected-resource.js';
export { getIssuerSettings, ISSUER_CALLER } from './settings.js';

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

    let tokens: IssuerTokens | undefined;
    const open = async (server: WebServer): Promise<IssuerTokens> => {
      tokens ??= (await import('./tokens.js')).acceptTokens(context, server, address);
      return tokens;
    };
    context.provide(TOKEN_ISSUERS, open);
    if (!config.MCP_OAUTH_CLIENT_ID) return;
    context.secrets.add(config.MCP_OAUTH_CLIENT_SECRET ?? '');
    context.provide(PAGES, async (server) =>
      (await import('./proof.js')).createProofPages(await open(server), config),
    );
  },
});
