// Signs people in to the API: one on their own machine, or each caller of a shared server.
import { type Flag, OWN_COMMANDS } from '../../runtime/cli/index.js';
import { CREDENTIAL_SOURCES } from '../../runtime/client/index.js';
import {
  CLOSERS,
  type Context,
  definePlugin,
  LOCAL_CALLER,
  once,
  RIGHTS,
} from '../../runtime/core/index.js';
import { TOKEN_ISSUERS, type WebServer } from '../../runtime/http/index.js';
import { TOOL_REQUESTS } from '../../runtime/mcp/index.js';
import { getIssuerSettings } from '../issuer/index.js';
import { PAGES } from '../pages/index.js';
import { addLocalSignIn } from './local.js';
import { GRANT_CALLER, type Settings, variables } from './settings.js';
import type { SignInServer } from './shared/server.js';

const loadShared = (): Promise<typeof import('./shared/server.js')> => import('./shared/server.js');

function addCommands(context: Context, settings: Settings): void {
  const api: Flag = {
    argument: 'api',
    flag: 'api',
    types: ['string'],
    placeholder: 'name',
    description: 'Another API than the main one.',
  };
  const declareSwitch = (flag: string, description: string): Flag => ({
    argument: flag,
    flag,
    types: ['boolean'],
    description,
  });
  context.provide(OWN_COMMANDS, {
    path: 'login',
    summary: 'Sign in to the API on this machine.',
    flags: [
      declareSwitch('device', 'Sign in with a code, on another device.'),
      declareSwitch('no-browser', 'Print the address, and do not open it.'),
      declareSwitch('token', 'Ask for a token, or read it from a pipe.'),
      api,
    ],
    run: async ({ values }) => (await import('./node/login.js')).login(context, values),
  });
  context.provide(OWN_COMMANDS, {
    path: 'logout',
    summary: 'Revoke and forget that sign-in.',
    flags: [api],
    run: async ({ values }) => (await import('./node/login.js')).logout(context, values),
  });
  for (const [action, summary] of Object.entries({
    'sign-ins': 'List who is signed in to the shared server.',
    revoke: 'End sign-ins: "mcp revoke WHO" takes an id, a caller, a user or an email.',
    'revoke-all': 'Sign everyone out of the shared server.',
  }))
    context.provide(OWN_COMMANDS, {
      path: `mcp ${action}`,
      summary,
      maxOperands: action === 'revoke' ? 1 : 0,
      run: async (invocation) =>
        (await import('./node/commands.js')).manageSignIns(invocation, settings, action),
    });
}

/** Gives each caller of a shared server their own API account. */
function addAccounts(context: Context, settings: Settings): void {
  const openAccounts = once(async () => {
    const accounts = new (await loadShared()).Accounts(context, settings);
    context.provide(CLOSERS, () => accounts.signIns.close());
    return accounts;
  });
  context.provide(CREDENTIAL_SOURCES, {
    async get(request) {
      if (request.caller.name === LOCAL_CALLER && !request.caller.id) return undefined;
      return (await openAccounts()).supply(request);
    },
  });
  context.provide(RIGHTS, async (caller) =>
    caller.id?.startsWith(GRANT_CALLER) ? (await openAccounts()).findRights(caller) : undefined,
  );
  context.provide(TOOL_REQUESTS, (next) => async (request) => {
    if (request.clientCapabilities?.elicitation?.url === undefined) return next(request);
    return (await loadShared()).runOrConnect(await openAccounts(), request, () => next(request));
  });

  const issuesTokens =
    settings.MCP_SIGN_IN === 'api' && !getIssuerSettings(context).MCP_OAUTH_ISSUER;
  let server: SignInServer | undefined;
  const openServer = async (web: WebServer): Promise<SignInServer> => {
    server ??= await (await loadShared()).openServer(await openAccounts(), web, issuesTokens);
    return server;
  };
  context.provide(PAGES, async (web) => (await openServer(web)).pages);
  if (issuesTokens) context.provide(TOKEN_ISSUERS, async (web) => (await openServer(web)).issuer);
}

export const signIn = definePlugin({
  name: 'sign-in',
  variables,
  setUp(context, settings) {
    if (settings.MCP_SIGN_IN) addAccounts(context, settings);
    for (const [key, api] of Object.entries(context.app.apis)) addLocalSignIn(context, key, api);
    addCommands(context, settings);
  },
});
