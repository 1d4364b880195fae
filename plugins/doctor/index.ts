// Finds what is wrong with an app's set-up.
import { OWN_COMMANDS } from '../../runtime/cli/index.js';
import { definePlugin } from '../../runtime/core/index.js';

export const doctor = definePlugin({
  name: 'doctor',
  setUp(context) {
    context.provide(OWN_COMMANDS, {
      path: 'doctor',
      summary: 'Check the variables, the subscription, the API and the credential.',
      example: '--output json',
      run: async ({ own }) => (await import('./node/doctor.js')).doctor(context, own),
    });
  },
});
