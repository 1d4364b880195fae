// Web pages for people: their layout and forms, and who is at the browser.
import { definePlugin } from '../../runtime/core/index.js';
import { OPEN_ROUTES } from '../../runtime/http/index.js';
import { PAGES } from './hooks.js';

export * from './authorization-code.js';
export * from './hooks.js';
export * from './layout.js';
export type { Visit } from './visit.js';

export const loadBrowser = (): Promise<typeof import('./node/browser.js')> =>
  import('./node/browser.js');

export const loadPublicAddress = (): Promise<typeof import('./public-address.js')> =>
  import('./public-address.js');

export const pages = definePlugin({
  name: 'pages',
  setUp(context) {
    context.provide(OPEN_ROUTES, async (server, callers) => {
      const added = await Promise.all(context.provided(PAGES).map((list) => list(server)));
      if (added.length === 0) return {};
      const { createRoutes } = await import('./routes.js');
      return createRoutes(context, server, callers, Object.assign({}, ...added));
    });
  },
});
