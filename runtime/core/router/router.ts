// The one way to a capability. Every surface, handler and script calls it, so no rule can be
// skipped.

import {
  type AuditRecord,
  DEFAULT_TIMEOUT_MS,
  type Dispatch,
  ON_ANSWERED,
  type RoutedCall,
} from '../call.js';
import type { Context } from '../context.js';
import { Deadline } from '../deadline.js';
import type { Capability } from '../declarations.js';
import { CapsmithError } from '../error.js';
import type { Result } from '../result.js';
import { WANTS_ITEMS } from '../stream.js';
import type { Admission } from './admission.js';
import type { AuditLog } from './audit.js';

/**
 * Keeps a call open until its stream ends. If nobody reads it, the deadline still ends the call.
 */
function untilEnd(
  items: AsyncIterable<Result>,
  deadline: Deadline,
  finish: (error?: CapsmithError) => void,
): AsyncIterable<Result> {
  deadline.onEnd(() =>
    finish(new CapsmithError(deadline.ending ?? 'timeout', 'The stream was cut.')),
  );
  return (async function* () {
    try {
      yield* items;
    } catch (thrown) {
      finish(CapsmithError.from(thrown));
      throw thrown;
    } finally {
      finish();
    }
  })();
}

function findTimeout({ app, config }: Context, { timeoutMs, endpoint }: Capability): number {
  if (timeoutMs !== undefined) return timeoutMs;
  if (config.CALL_TIMEOUT_SECONDS) return config.CALL_TIMEOUT_SECONDS * 1000;
  return app.apis[endpoint?.api ?? 'main']?.timeoutMs ?? DEFAULT_TIMEOUT_MS;
}

/** `route` is the steps of a call, from its access check to its endpoint or handler. */
export function createRouter(
  context: Context,
  admission: Admission,
  audit: AuditLog,
  route: Dispatch,
): Context['call'] {
  return async (call) => {
    const caller = context.limit(call.caller);
    const record: AuditRecord = { request: call, openedAt: performance.now() };
    let leave: (() => void) | undefined;
    let deadline: Deadline | undefined;
    const releases: (() => void)[] = [];
    let mayStream = false;
    let hasEnded = false;
    const onAnswered =
      ON_ANSWERED.get(call) ??
      ((release: () => void) => (hasEnded ? release() : releases.push(release)));
    const finish = (error?: CapsmithError): void => {
      if (hasEnded) return;
      hasEnded = true;
      for (const release of releases) release();
      // This closes a stream that a later step has dropped.
      if (mayStream) deadline?.cancel();
      deadline?.release();
      audit.recordEnd(record, error);
      leave?.();
    };
    try {
      leave = admission.enter(call, record);
      if (context.config.MAX_CALLS_PER_MINUTE !== undefined) await admission.countTowardsRate(call);
      const capability =
        call.builtIn?.capability ?? (await context.catalog.find(call.id, call.surface, caller));
      deadline = new Deadline(findTimeout(context, capability), call.signal, call.parent?.deadline);
      mayStream = Boolean(WANTS_ITEMS.get(call) && capability.endpoint);
      // On Node 20, a spread that new keys follow takes fifteen times as long as this.
      const added = { caller, capability, deadline, record };
      const routed: RoutedCall = ON_ANSWERED.set(Object.assign({}, call, added), onAnswered);
      record.call = routed;
      const result = await route(routed);
      if (result.items) return { ...result, items: untilEnd(result.items, deadline, finish) };
      finish();
      return result;
    } catch (thrown) {
      const error = CapsmithError.from(thrown);
      finish(error);
      throw error;
    }
  };
}
