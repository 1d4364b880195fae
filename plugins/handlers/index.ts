// Runs the team's own code: the handlers in domains/, and their work in the background. Each domain
// is loaded on first use, and stopped at the end.
import {
  CapsmithError,
  CLOSERS,
  capabilityIdToServiceMethod,
  type DomainInstance,
  definePlugin,
  getDomain,
  HANDLERS,
  type Handler,
  STARTERS,
  type TypedDomainContext,
  toResult,
} from '../../runtime/core/index.js';
import { createDomainContext } from './domain-context.js';
import { HandlerRun } from './handler-run.js';

export const handlers = definePlugin({
  name: 'handlers',
  setUp(context) {
    const { domains } = context.catalog;
    const given = createDomainContext(context) as TypedDomainContext<unknown>;
    const instances = new Map<string, Promise<DomainInstance>>();
    const open = (name: string): Promise<DomainInstance> | undefined => {
      const load = domains.get(name)?.handlers;
      if (load && !instances.has(name)) {
        const instance = load().then((create) => create(given));
        instances.set(name, instance);
        // A store that was locked or missing may be there for the next call.
        instance.catch(() => instances.delete(name));
      }
      return instances.get(name);
    };

    context.provide(HANDLERS, async (call) => {
      const { id } = call;
      if (call.dryRun) return toResult({ handler: id, arguments: call.arguments });
      const [name, method] = [getDomain(id), capabilityIdToServiceMethod(id)];
      const methods = ((await open(name))?.handlers ?? {}) as Record<string, Handler<unknown>>;
      const handler = methods[method];
      if (handler) return new HandlerRun(call, context).run(handler.bind(methods));
      throw new CapsmithError('internal', `domains/${name} has no handler named ${method}.`);
    });
    context.provide(STARTERS, async () => {
      for (const name of domains.keys()) await (await open(name))?.start?.();
    });
    context.provide(CLOSERS, async () => {
      for (const [name, opening] of [...instances].reverse()) {
        instances.delete(name);
        // One that failed to open has told its caller, and has nothing to stop.
        const instance = await opening.catch(() => undefined);
        try {
          await instance?.stop?.();
        } catch (error) {
          context.log(`domains/${name} did not stop cleanly: ${error}`);
        }
      }
    });
  },
});
