// Runs the team's own code: the handlers in domains/, and their work in the background.
import { CLOSERS, definePlugin, HANDLERS, once, STARTERS } from '../../runtime/core/index.js';
import type { Domains } from './domains.js';

export const handlers = definePlugin({
  name: 'handlers',
  setUp(context) {
    let domains: Domains | undefined;
    const open = once(async () => {
      domains = new (await import('./domains.js')).Domains(context);
      return domains;
    });
    context.provide(HANDLERS, async (call) => (await open()).run(call));
    context.provide(STARTERS, async () => (await open()).start());
    context.provide(CLOSERS, () => domains?.stop());
  },
});
