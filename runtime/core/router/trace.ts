import type { Interceptor } from '../call.js';
import { CapsmithError } from '../error.js';
import { once } from '../once.js';

// Where version 1 of the OpenTelemetry API keeps a registered provider. Looking here spares loading
// the API when there is none.
const REGISTRY = Symbol.for('opentelemetry.js.api.1');

const loadApi = once(async () => (await import('@opentelemetry/api')).default);

/** One span for each call, with no argument values. */
export const traceCalls: Interceptor = (next) => async (call) => {
  if (!(REGISTRY in globalThis)) return next(call);
  const { trace, SpanStatusCode } = await loadApi();
  const attributes = {
    'capsmith.surface': call.surface,
    'capsmith.caller': call.caller.name,
    'capsmith.mutates': call.capability.mutates,
  };
  return trace.getTracer('capsmith').startActiveSpan(call.id, { attributes }, async (span) => {
    try {
      return await next(call);
    } catch (error) {
      span
        .setAttribute('error.type', CapsmithError.from(error).code)
        .setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
};
