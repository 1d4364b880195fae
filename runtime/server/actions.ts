// The action API: POST /api with `{"action": ID, ...arguments}`.
import { CapsmithError } from '../core/error.js';
import { isRecord, stringifyJson } from '../core/json.js';
import { jsonOf, type Result } from '../core/result.js';
import type { Runtime } from '../runtime.js';
import {
  abortOnDrop,
  errorResponse,
  type HttpResponse,
  jsonResponse,
  type Routes,
} from './http.js';

export const ACTION_PATH = '/api';

function successResponse(result: Result): HttpResponse {
  const meta = result.meta ? `,"meta":${stringifyJson(result.meta)}` : '';
  return jsonResponse(200, `{"ok":true,"data":${jsonOf(result)}${meta}}`);
}

export function actionRoutes(runtime: Runtime): Routes {
  return {
    [ACTION_PATH]: {
      POST({ request, caller, body }) {
        const { action, ...input } = isRecord(body) ? body : { action: undefined };
        if (typeof action !== 'string')
          throw new CapsmithError(
            'invalid_arguments',
            'Send an object with a capability\'s id in "action", and its arguments beside it.',
          );
        // The router has recorded its own refusals, so they are answered here.
        return runtime
          .call({
            id: action,
            arguments: input,
            caller,
            surface: 'http',
            signal: abortOnDrop(request).signal,
            acceptsIncomplete: true,
            onceAnswered: (release) => request.onClose(release),
          })
          .then(successResponse, errorResponse);
      },
    },
  };
}
