// The default export of a Worker, which is given its variables with each request.

import { CapsmithError } from '../core/error.js';
import type { App } from '../core/plugin.js';
import { createAppHandler } from '../embed/handler.js';
import type { FetchHandler } from '../embed/options.js';
import { host } from './host.js';

type Bindings = Record<string, unknown>;

/** Wrangler passes a variable that was written as a number or a boolean as one. */
function readVariables(bindings: Bindings): Record<string, string> {
  const plain = Object.entries(bindings).filter(([, value]) => Object(value) !== value);
  return Object.fromEntries(plain.map(([name, value]) => [name, String(value ?? '')]));
}

export function createWorker(app: App): {
  fetch(request: Request, env?: Bindings): Promise<Response>;
} {
  let handler: FetchHandler | undefined;
  return {
    async fetch(request, env = {}) {
      try {
        handler ??= createAppHandler(app, { env: readVariables(env) });
        return await handler.fetch(request);
      } catch (error) {
        host.log(`${app.name}: ${CapsmithError.from(error).message}`);
        const message = 'The Worker is not set up. Its log says why.';
        return Response.json(
          { ok: false, error: { code: 'misconfigured', message } },
          { status: 500 },
        );
      }
    },
  };
}
