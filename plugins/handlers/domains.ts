// The domains' own code: each is loaded on first use, and stopped at the end.
import {
  CapsmithError,
  type Context,
  capabilityIdToServiceMethod,
  type DomainContext,
  type DomainInstance,
  getDomain,
  type Handler,
  type Result,
  type RoutedCall,
  type TypedDomainContext,
  toResult,
} from '../../runtime/core/index.js';
import { createDomainContext } from './domain-context.js';
import { HandlerRun } from './handler-run.js';

export class Domains {
  readonly #instances = new Map<string, Promise<DomainInstance>>();
  readonly #context: Context;
  readonly #given: DomainContext;

  constructor(context: Context) {
    this.#context = context;
    this.#given = createDomainContext(context);
  }

  async run(call: RoutedCall): Promise<Result> {
    const { id } = call;
    if (call.dryRun) return toResult({ handler: id, arguments: call.arguments });
    const { handlers } = await this.#instance(getDomain(id));
    const method = capabilityIdToServiceMethod(id);
    const handler = (handlers as Record<string, Handler<unknown> | undefined>)[method];
    if (handler) return new HandlerRun(call, this.#context).run(handler.bind(handlers));
    throw new CapsmithError('internal', `domains/${getDomain(id)} has no handler named ${method}.`);
  }

  async start(): Promise<void> {
    for (const [name, domain] of this.#context.catalog.domains)
      if (domain.handlers) await (await this.#instance(name)).start?.();
  }

  async stop(): Promise<void> {
    const outcomes = await Promise.allSettled(this.#instances.values());
    this.#instances.clear();
    for (const outcome of outcomes.reverse())
      if (outcome.status === 'fulfilled') await outcome.value.stop?.();
  }

  #instance(name: string): Promise<DomainInstance> {
    let instance = this.#instances.get(name);
    if (!instance) {
      const load = this.#context.catalog.domains.get(name)?.handlers;
      instance = load
        ? load().then((create) => create(this.#given as TypedDomainContext<unknown>))
        : Promise.resolve({ handlers: {} });
      this.#instances.set(name, instance);
      // A store that was locked or missing may be there for the next call.
      instance.catch(() => this.#instances.delete(name));
    }
    return instance;
  }
}
