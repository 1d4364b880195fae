// Shell completion for the CLI.
import { OWN_COMMANDS } from '../../runtime/cli/index.js';
import { definePlugin } from '../../runtime/core/index.js';

export const completion = definePlugin({
  name: 'completion',
  setUp(context) {
    const { name } = context.app;
    context.provide(OWN_COMMANDS, {
      path: 'completion',
      summary: `Print the completion script for bash, zsh or fish. In ~/.bashrc or ~/.zshrc, write: eval "$(${name} completion bash)"`,
      example: 'fish | source',
      choices: ['bash', 'zsh', 'fish'],
      run: async ({ operands: [shell = ''] }) =>
        (await import('./node/completion.js')).printScript(shell, name),
    });
    context.provide(OWN_COMMANDS, {
      path: '__complete',
      run: async ({ menu, operands }) =>
        (await import('./node/completion.js')).printCandidates(menu, operands),
    });
  },
});
