// Signs people in to the API: one on their own machine, or each caller of a shared server.
import { OWN_COMMANDS } from '../../runtime/cli/hooks.js';
import { definePlugin } from '../../runtime/core/plugin.js';
import { TOOL_REQUESTS } from '../../runtime/mcp/hooks.js';

export const signIn = definePlugin({
  name: 'sign-in',
  setUp(context) {
    const runtime = context as never;
    if (context.config.MCP_SIGN_IN)
      context.provide(TOOL_REQUESTS, (next) => async (request) => {
        if (request.clientCapabilities?.elicitation?.url === undefined) return next(request);
        const { runOrConnect } = await import('./shared/connect-account.js');
        return runOrConnect(runtime, request, () => next(request));
      });
    const api: [string, string] = ['--api <name>', 'Another API than the main one.'];
    context.provide(OWN_COMMANDS, {
      path: 'login',
      summary: 'Sign in to the API on this machine.',
      flags: [
        ['--device', 'Sign in with a code, on another device.'],
        ['--no-browser', 'Print the address, and do not open it.'],
        ['--token', 'Ask for a token, or read it from a pipe.'],
        api,
      ],
      run: async ({ operands }) => (await import('./node/login.js')).login(runtime, operands),
    });
    context.provide(OWN_COMMANDS, {
      path: 'logout',
      summary: 'Revoke and forget that sign-in.',
      flags: [api],
      run: async ({ operands }) => (await import('./node/login.js')).logout(runtime, operands),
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
        run: async ({ operands, own }) =>
          (await import('./node/commands.js')).manageSignIns(runtime, [action, ...operands], own),
      });
  },
});
