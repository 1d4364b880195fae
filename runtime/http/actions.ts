// The action API: POST /api with `{"action": ID, ...arguments}`.
import { utf8Bytes } from '../core/bytes.js';
import { CapsmithError } from '../core/error.js';
import { isRecord, stringifyJson } from '../core/json.js';
import { chain } from '../core/keys.js';
import { jsonOf, type Result } from '../core/result.js';
import { SLICE_LENGTH } from '../core/slices.js';
import { withoutHalfPair } from '../core/text.js';
import type { Runtime } from '../runtime.js';
import { ACTION_CALLS } from './hooks.js';
import {
  abortOnDrop,
  errorResponse,
  type HttpResponse,
  jsonResponse,
  type Routes,
} from './http.js';

export const ACTION_PATH = '/api';
const MAX_UNSLICED_LENGTH = 4 * SLICE_LENGTH;

/** Encoding a long answer in one step would copy it whole, and hold up the other calls. */
function* slicesOf(parts: string[]): Generator<Uint8Array> {
  for (const part of parts) {
    for (let start = 0; start < part.length; ) {
      const slice = part.slice(start, start + SLICE_LENGTH);
      const whole = slice.length === SLICE_LENGTH ? withoutHalfPair(slice) : slice;
      start += whole.length;
      yield utf8Bytes(whole);
    }
  }
}

function streamOf(parts: string[]): ReadableStream<Uint8Array> {
  const slices = slicesOf(parts);
  return new ReadableStream({
    pull(controller) {
      const { done, value } = slices.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
}

function successResponse(result: Result): HttpResponse {
  const meta = result.meta ? `,"meta":${stringifyJson(result.meta)}` : '';
  const data = jsonOf(result);
  if (data.length <= MAX_UNSLICED_LENGTH)
    return jsonResponse(200, `{"ok":true,"data":${data}${meta}}`);
  return { ...jsonResponse(200, ''), body: streamOf(['{"ok":true,"data":', data, `${meta}}`]) };
}

export function actionRoutes(runtime: Runtime): Routes {
  const run = chain(runtime.provided(ACTION_CALLS), (call) => runtime.call(call));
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
        return run(
          {
            id: action,
            arguments: input,
            caller,
            surface: 'http',
            signal: abortOnDrop(request).signal,
            acceptsIncomplete: true,
            onceAnswered: (release) => request.onClose(release),
          },
          exchange,
        ).then(successResponse, errorResponse);
      },
    },
  };
}
