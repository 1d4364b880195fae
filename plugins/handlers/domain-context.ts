// What a domain's code is given: its way to other capabilities, which is always the router.
import {
  asCheck,
  type Call,
  type Caller,
  type Context,
  copyData,
  type DomainContext,
  findRights,
  isWithinAccess,
  type Result,
  readPages,
} from '../../runtime/core/index.js';
import { RUN } from './handler-run.js';

function createCall(id: string, input: object, caller: Caller): Call {
  const values = input as Call['arguments'];
  return { id, arguments: values, caller, surface: 'domain', ...RUN.get(caller)?.inherited };
}

export function createDomainContext(context: Context): DomainContext {
  const { catalog } = context;
  const send = async (call: Call): Promise<Result> => {
    const writes = call.parent && RUN.get(call.caller)?.writes;
    // Whatever is wrong with the id, the router says so.
    const found = writes && (await catalog.get(call.id, call.surface));
    return found?.mutates && writes
      ? writes.track(call.id, () => context.call(call))
      : context.call(call);
  };
  return {
    env: context.env,
    log: (message) => context.log(message),
    findRights: (caller) => findRights(context, caller),
    async accessOf(caller) {
      const rights = await findRights(context, caller);
      return typeof rights === 'string' ? rights : rights.access;
    },
    call: async (id, input, caller) => copyData(await send(createCall(id, input, caller))),
    async *iterate(id, input, caller) {
      for await (const page of readPages(context, createCall(id, input, caller))) yield* page;
    },
    async check(id, input, caller) {
      await context.call(asCheck(createCall(id, input, caller)));
    },
    async capabilities(caller) {
      const { access } = context.limit(caller);
      return (await catalog.onSurface('domain')).filter(
        (each) => isWithinAccess(each, access) && (each.risk !== 'high' || access === 'high'),
      );
    },
  };
}
