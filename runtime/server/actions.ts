// The action API: POST /api with `{"action": ID, ...arguments}`.
import { CapsmithError } from '../core/error.js';
import { isRecord, stringifyJson } from '../core/json.js';
import { jsonOf, type Result } from '../core/result.js';
import type { Runtime } from '../runtime.js';
import { onDropped, type Routes, sendError, sendJson } from './reply.js';

export const ACTION_PATH = '/api';

function successText(result: Result): string {
  const meta = result.meta ? `,"meta":${stringifyJson(result.meta)}` : '';
  return `{"ok":true,"data":${jsonOf(result)}${meta}}`;
}

export function actionRoutes(runtime: Runtime): Routes {
  return {
    [ACTION_PATH]: {
      async POST({ response, authenticated: { caller }, body }) {
        const { action, ...input } = isRecord(body) ? body : { action: undefined };
        if (typeof action !== 'string')
          throw new CapsmithError(
            'invalid_arguments',
            'Send an object with a capability\'s id in "action", and its arguments beside it.',
          );
        const dropped = new AbortController();
        onDropped(response, () => dropped.abort());
        // The router has audited its own refusals, so they are answered here.
        await runtime
          .call({ id: action, arguments: input, caller, surface: 'http', signal: dropped.signal })
          .then(
            (result) => sendJson(response, 200, successText(result)),
            (error) => sendError(response, error),
          );
      },
    },
  };
}
