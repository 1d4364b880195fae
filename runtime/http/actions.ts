// The action API: POST /api with `{"action": ID, ...arguments}`.

import { utf8Bytes } from '../core/bytes.js';
import { type Call, ON_ANSWERED } from '../core/call.js';
import type { Context } from '../core/context.js';
import { CapsmithError } from '../core/error.js';
import { isRecord } from '../core/json.js';
import { chain } from '../core/keys.js';
import { type Result, toJsonData } from '../core/result.js';
import { sleep } from '../core/sleep.js';
import { SLICE_LENGTH } from '../core/slices.js';
import { stringifyWithin, writeJson } from '../core/write-json.js';
import { ACTION_CALLS } from './hooks.js';
import {
  abortOnDrop,
  errorResponse,
  type HttpResponse,
  jsonResponse,
  type Routes,
} from './http.js';

export const ACTION_PATH = '/api';

/** A long answer is written as it is read, so that it is never copied whole. */
function successResponse(result: Result): HttpResponse {
  const answer = { ok: true, data: toJsonData(result), ...(result.meta && { meta: result.meta }) };
  const whole = stringifyWithin(answer, 4 * SLICE_LENGTH);
  if (whole !== undefined) return jsonResponse(200, whole);
  const pieces = writeJson(answer);
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      // A fast reader would otherwise keep other calls waiting.
      await sleep();
      const { done, value } = pieces.next();
      if (done) controller.close();
      else controller.enqueue(utf8Bytes(value));
    },
  });
  return { ...jsonResponse(200, ''), body };
}

export function actionRoutes(context: Context): Routes {
  const run = chain(context.provided(ACTION_CALLS), (call) => context.call(call));
  return {
    [ACTION_PATH]: {
      POST(exchange) {
        const { request, caller, body } = exchange;
        const { action, ...input } = isRecord(body) ? body : { action: undefined };
        if (typeof action !== 'string')
          throw new CapsmithError(
            'invalid_arguments',
            'Send an object with a capability\'s id in "action", and its arguments beside it.',
          );
        // The router has recorded its own refusals, so they are answered here.
        const { signal } = abortOnDrop(request);
        const call: Call = { id: action, arguments: input, caller, surface: 'http', signal };
        return run(
          ON_ANSWERED.with(call, (release) => request.onClose(release)),
          exchange,
        ).then(successResponse, errorResponse);
      },
    },
  };
}
