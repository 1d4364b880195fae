// The app as a fetch handler, for a team's own server or a Worker.

import { checkFeatures, listVariables, readConfig } from '../core/config/config.js';
import { CapsmithError } from '../core/error.js';
import { withoutEndSlash } from '../core/http-syntax.js';
import type { App } from '../core/plugin.js';
import { host } from '../current-host.js';
import { assertCallersAreChecked } from '../http/auth/required.js';
import { answerFetch } from '../http/fetch.js';
import { createServer } from '../http/server.js';
import { McpApp } from '../mcp/mcp-app.js';
import { openRuntime } from './open.js';
import type { FetchHandler, HandlerOptions } from './options.js';
import { Reopening } from './reopening.js';

async function open(app: App, options: HandlerOptions): Promise<FetchHandler> {
  const basePath = withoutEndSlash(options.basePath ?? '').replace(/^(?=[^/])/, '/');
  const runtime = await openRuntime(app, options);
  try {
    const mcp = new McpApp(runtime);
    const { authenticate } = options;
    const server = await createServer(mcp, {
      transport: 'streamable-http',
      basePath,
      authenticate,
    });
    await runtime.check();
    await runtime.startServing();
    return {
      fetch: (request) => answerFetch(server, request),
      close() {
        mcp.stopAsking();
        return runtime.close();
      },
    };
  } catch (thrown) {
    await runtime.close();
    const error = CapsmithError.from(thrown);
    throw error.with({ message: runtime.secrets.mask(error.message) });
  }
}

/** It starts with its first request, since a Worker may do no I/O while its module loads. */
export function createAppHandler(app: App, options: HandlerOptions = {}): FetchHandler {
  const { env, signal } = options;
  if (env) {
    const variables = listVariables(app.plugins);
    checkFeatures(env, app.omittedFeatures);
    readConfig(env, variables);
    assertCallersAreChecked({ env, variables }, options);
  }
  const handler = new Reopening(() => open(app, options));
  return {
    close: () => handler.close(),
    fetch(request) {
      const cancellable =
        signal && new Request(request, { signal: AbortSignal.any([signal, request.signal]) });
      const response = handler.get().then((opened) => opened.fetch(cancellable ?? request));
      host.keepAlive?.(response);
      return response;
    },
  };
}
