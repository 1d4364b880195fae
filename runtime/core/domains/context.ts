// What a domain's code is given: its way to other capabilities, which is always the router.

import type { Call, Caller } from '../call.js';
import { type Catalog, isWithinAccess } from '../catalog.js';
import type { DomainContext } from '../handler.js';
import { copyData, type Result } from '../result.js';
import type { Router } from '../router/router.js';
import { asCheck } from '../router/verdict.js';
import { runOf } from './handler-run.js';

export interface ContextParts extends Pick<DomainContext, 'env' | 'log' | 'findRights'> {
  router: Router;
  catalog: Catalog;
  readPages(call: Call): AsyncIterable<unknown[]>;
}

function callOf(id: string, input: object, caller: Caller): Call {
  const values = input as Call['arguments'];
  return { id, arguments: values, caller, surface: 'domain', ...runOf(caller)?.inherited };
}

export function createDomainContext({
  router,
  catalog,
  readPages,
  ...given
}: ContextParts): DomainContext {
  const send = async (call: Call): Promise<Result> => {
    const writes = call.parent && runOf(call.caller)?.writes;
    // Whatever is wrong with the id, the router says so.
    const found = writes && (await catalog.find(call.id, call.surface, 'high').catch(() => {}));
    return found?.mutates && writes
      ? writes.track(call.id, () => router.call(call))
      : router.call(call);
  };
  return {
    ...given,
    async accessOf(caller) {
      const rights = await given.findRights(caller);
      return typeof rights === 'string' ? rights : rights.access;
    },
    call: async (id, input, caller) => copyData(await send(callOf(id, input, caller))),
    async *iterate(id, input, caller) {
      for await (const page of readPages(callOf(id, input, caller))) yield* page;
    },
    async check(id, input, caller) {
      await router.call(asCheck(callOf(id, input, caller)));
    },
    async capabilities(caller) {
      const { access } = router.limit(caller);
      return (await catalog.onSurface('domain')).filter(
        (each) => isWithinAccess(each, access) && (each.risk !== 'high' || access === 'high'),
      );
    },
  };
}
