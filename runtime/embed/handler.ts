// The app as a fetch handler, for a team's own server or a Worker.
import type { App } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { withoutEndSlash } from '../core/http-syntax.js';
import type { Authenticate } from '../server/auth/authenticate.js';
import type { FetchHandler } from '../server/fetch.js';
import { openRuntime, type ServiceOptions } from './open.js';

export interface HandlerOptions extends ServiceOptions {
  /** The path below which `/mcp`, `/api` and `/healthz` lie, such as `/tools`. */
  basePath?: string;
  /** Says who sent a request. One that it does not know still needs a token, if any are set. */
  authenticate?: Authenticate;
}

async function open(app: App, options: HandlerOptions): Promise<FetchHandler> {
  const basePath = withoutEndSlash(options.basePath ?? '').replace(/^(?=[^/])/, '/');
  const [runtime, { serveFetch }] = await Promise.all([
    openRuntime(app, options),
    import('../server/fetch.js'),
  ]);
  try {
    return await serveFetch(runtime, { basePath, authenticate: options.authenticate });
  } catch (thrown) {
    await runtime.close();
    const { code, message } = CapsmithError.from(thrown);
    throw new CapsmithError(code, runtime.secrets.mask(message));
  }
}

/** It starts with its first request, since a Worker may do no I/O while its module loads. */
export function createAppHandler(app: App, options: HandlerOptions = {}): FetchHandler {
  let opened: Promise<FetchHandler> | undefined;
  const close = async (): Promise<void> => {
    const closing = opened;
    opened = undefined;
    await closing?.then(
      (handler) => handler.close(),
      () => {},
    );
  };
  return {
    close,
    async fetch(request) {
      opened ??= open(app, options);
      const handler = await opened.catch((error) => {
        opened = undefined;
        throw error;
      });
      const { signal } = options;
      if (!signal) return handler.fetch(request);
      return handler.fetch(
        new Request(request, { signal: AbortSignal.any([signal, request.signal]) }),
      );
    },
  };
}
