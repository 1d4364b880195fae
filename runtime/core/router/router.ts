// The one way to a capability. Every surface, handler and script calls it, so no rule can be
// skipped.

import type { AppDeclarations } from '../app.js';
import {
  type Call,
  type Caller,
  DEFAULT_TIMEOUT_MS,
  type Dispatch,
  lowerAccess,
  ON_ANSWERED,
  type RoutedCall,
} from '../call.js';
import type { Catalog } from '../catalog.js';
import type { Config } from '../config/config.js';
import { Deadline } from '../deadline.js';
import type { Capability } from '../declarations.js';
import { CapsmithError } from '../error.js';
import type { Result } from '../result.js';
import { WANTS_ITEMS } from '../stream.js';
import type { Admission } from './admission.js';
import type { AuditLog, RefusedRequest } from './audit.js';

export interface RouterParts {
  app: AppDeclarations;
  config: Config;
  catalog: Catalog;
  admission: Admission;
  audit: AuditLog;
  listBarred(caller: Caller): Promise<ReadonlySet<string>>;
  /** The steps of a call, from its access check to its endpoint or handler. */
  route: Dispatch;
}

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

export class Router {
  readonly #parts: RouterParts;

  constructor(parts: RouterParts) {
    this.#parts = parts;
  }

  /** Rejects only with a CapsmithError. Results and messages are already masked. */
  async call(call: Call): Promise<Result> {
    const { admission, audit, route } = this.#parts;
    const caller = this.limit(call.caller);
    const record = audit.open(call);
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
      record.close(error);
      leave?.();
    };
    try {
      leave = admission.enter(call);
      if (admission.limitsRate) await admission.countTowardsRate(call);
      const capability = call.builtIn?.capability ?? (await this.#find(call, caller));
      deadline = new Deadline(this.#findTimeout(capability), call.signal, call.parent?.deadline);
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
  }

  /** Only the hint for an unknown id needs to know what is barred. */
  #find({ id, surface }: Call, caller: Caller): Promise<Capability> {
    const { catalog, listBarred } = this.#parts;
    return catalog
      .find(id, surface, caller.access)
      .catch(async () =>
        catalog.find(id, surface, caller.access, { barred: await listBarred(caller) }),
      );
  }

  /** Records a request that was turned away before it became a call, as for a wrong token. */
  refuse(request: RefusedRequest, error: CapsmithError): void {
    this.#parts.audit.open(request).close(error);
  }

  /** The caller, with no more access than MCP_ACCESS gives. */
  limit(caller: Caller): Caller {
    const access = lowerAccess(caller.access, this.#parts.config.MCP_ACCESS);
    return access === caller.access ? caller : { ...caller, access };
  }

  #findTimeout({ timeoutMs, endpoint }: Capability): number {
    const { app, config } = this.#parts;
    if (timeoutMs !== undefined) return timeoutMs;
    if (config.CALL_TIMEOUT_SECONDS) return config.CALL_TIMEOUT_SECONDS * 1000;
    return app.apis[endpoint?.api ?? 'main']?.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  }
}
