// Teaches an agent with a shell to use the CLI.
import { OWN_COMMANDS } from '../../runtime/cli/index.js';
import { definePlugin } from '../../runtime/core/index.js';

export const skill = definePlugin({
  name: 'skill',
  setUp(context) {
    context.provide(OWN_COMMANDS, {
      path: 'skill',
      summary: 'Print a SKILL.md that teaches an agent to use these commands.',
      example: '--output-file SKILL.md',
      run: async (invocation) => (await import('./node/skill.js')).printSkill(invocation),
    });
  },
});
