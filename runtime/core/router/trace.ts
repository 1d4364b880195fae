import type { Dispatch, Interceptor, RoutedCall } from '../call.js';
import { CapsmithError } from '../error.js';
import { once } from '../once.js';
import type { Result } from '../result.js';

// Where version 1 of the OpenTelemetry API keeps a registered provider. Looking here spares loading
// the API when there is none.
const REGISTRY = Symbol.for('opentelemetry.js.api.1');

const loadApi = once(async () => (await import('@opentelemetry/api')).default);

/** One span for each call, with no argument values. */
async function trace(call: RoutedCall, next: Dispatch): Promise<Result> {
  const api = await loadApi();
  const attributes = {
    'capsmith.surface': call.surface,
    'capsmith.caller': call.caller.name,
    'capsmith.mutates': call.capability.mutates,
  };
  return api.trace.getTracer('capsmith').startActiveSpan(call.id, { attributes }, async (span) => {
    try {
      return await next(call);
    } catch (error) {
      span
        .setAttribute('error.type', CapsmithError.from(error).code)
        .setStatus({ code: api.SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
}

export const traceCalls: Interceptor = (next) => (call) =>
  REGISTRY in globalThis ? trace(call, next) : next(call);
