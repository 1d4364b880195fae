// The domains' own code: each is loaded on first use, and stopped at the end.
import type { Domain } from '../app.js';
import { CapsmithError } from '../error.js';
import type { DomainContext, DomainInstance, Handler, TypedDomainContext } from '../handler.js';
import { capabilityIdToServiceMethod, domainOf } from '../names.js';

export class Domains {
  readonly #instances = new Map<string, Promise<DomainInstance>>();
  readonly #domains: ReadonlyMap<string, Domain>;
  readonly #context: DomainContext;

  constructor(domains: ReadonlyMap<string, Domain>, context: DomainContext) {
    this.#domains = domains;
    this.#context = context;
  }

  async handlerOf(id: string): Promise<Handler<unknown>> {
    const { handlers } = await this.#instance(domainOf(id));
    const method = capabilityIdToServiceMethod(id);
    const handler = (handlers as Record<string, Handler<unknown> | undefined>)[method];
    if (handler) return handler.bind(handlers);
    throw new CapsmithError('internal', `domains/${domainOf(id)} has no handler named ${method}.`);
  }

  async start(): Promise<void> {
    for (const [name, domain] of this.#domains)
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
      const load = this.#domains.get(name)?.handlers;
      instance = load
        ? load().then((create) => create(this.#context as TypedDomainContext<unknown>))
        : Promise.resolve({ handlers: {} });
      this.#instances.set(name, instance);
      // A store that was locked or missing may be there for the next call.
      instance.catch(() => this.#instances.delete(name));
    }
    return instance;
  }
}
