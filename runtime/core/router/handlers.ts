// Runs the domains' own code, and reduces what it returns to a Result.
import { DEFAULT_TIMEOUT_MS, type RoutedCall } from '../call.js';
import type { Domain } from '../declarations.js';
import { CapsmithError } from '../error.js';
import type { ApiRequest, DomainContext, DomainInstance, Handler } from '../handler.js';
import { isRecord, stringifyJson } from '../json.js';
import { capabilityIdToServiceMethod, domainOf } from '../names.js';
import { dataOf, type Result } from '../result.js';

type Request = (request: ApiRequest, call: RoutedCall) => Promise<Result>;

function normalise(value: unknown): Result {
  if (value instanceof Uint8Array)
    return { kind: 'bytes', bytes: value, contentType: 'application/octet-stream' };
  if (isRecord(value) && value.bytes instanceof Uint8Array)
    return { kind: 'bytes', bytes: value.bytes, contentType: String(value.contentType) };
  return { kind: 'json', text: stringifyJson(value) };
}

export class Handlers {
  readonly #instances = new Map<string, Promise<DomainInstance>>();
  readonly #domains: ReadonlyMap<string, Domain>;
  readonly #context: DomainContext;
  readonly #request: Request;

  constructor(domains: ReadonlyMap<string, Domain>, context: DomainContext, request: Request) {
    this.#domains = domains;
    this.#context = context;
    this.#request = request;
  }

  async run(call: RoutedCall): Promise<Result> {
    if (call.dryRun) return normalise({ handler: call.id, arguments: call.arguments });
    const { handlers } = await this.#instance(domainOf(call.id));
    const method = capabilityIdToServiceMethod(call.id);
    const handler = (handlers as Record<string, Handler<unknown> | undefined>)[method];
    if (!handler)
      throw new CapsmithError(
        'internal',
        `domains/${domainOf(call.id)} has no handler named ${method}.`,
      );
    return this.#withDeadline(call, async (signal) => {
      const request = async (wanted: ApiRequest): Promise<unknown> =>
        dataOf(await this.#request(wanted, { ...call, signal }));
      return normalise(
        await handler.call(handlers, call.arguments, { caller: call.caller, signal, request }),
      );
    });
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
        ? load().then((create) => create(this.#context))
        : Promise.resolve({ handlers: {} });
      this.#instances.set(name, instance);
      // A store that was locked or missing may be there for the next call.
      instance.catch(() => this.#instances.delete(name));
    }
    return instance;
  }

  async #withDeadline(
    { capability, signal: cancelled }: RoutedCall,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    if (cancelled?.aborted)
      throw new CapsmithError('cancelled', 'The call was cancelled before it began.');
    const controller = new AbortController();
    const timeoutMs = capability.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const doubt = capability.mutates ? ' Its outcome is unknown: check before repeating it.' : '';
    const cancel = (): void =>
      controller.abort(new CapsmithError('cancelled', `The call was cancelled.${doubt}`));
    const timer = setTimeout(
      () =>
        controller.abort(
          new CapsmithError(
            'timeout',
            `${capability.id} did not finish within ${timeoutMs / 1000} s.${doubt}`,
          ),
        ),
      timeoutMs,
    );
    cancelled?.addEventListener('abort', cancel);
    const aborted = new Promise<never>((_, reject) =>
      controller.signal.addEventListener('abort', () => reject(controller.signal.reason)),
    );
    try {
      return await Promise.race([aborted, work(controller.signal)]);
    } finally {
      clearTimeout(timer);
      cancelled?.removeEventListener('abort', cancel);
    }
  }
}
