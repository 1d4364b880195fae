// The base of every generated service: typed methods, through the same router as the other surfaces.
import type { Call, Progress } from '../core/call.js';
import type { App } from '../core/declarations.js';
import { parseJson, stringifyJson } from '../core/json.js';
import { serviceNumber } from '../core/numbers.js';
import { dataOf, type Meta } from '../core/result.js';
import type { Runtime } from '../runtime.js';
import { openRuntime, type ServiceOptions } from './open.js';

export interface CallOptions {
  signal?: AbortSignal;
  /** Agrees to this one high-risk call. */
  confirmed?: boolean;
  /** Is given what there is to know beside the data, if anything. */
  onMeta?: (meta: Meta) => void;
  /** Is given what a handler reports while it works. */
  onProgress?: (progress: Progress) => void;
}

export class ServiceClient {
  readonly #options: ServiceOptions;
  readonly #open: () => Promise<Runtime>;
  #runtime: Promise<Runtime> | undefined;

  constructor(app: App, options: ServiceOptions = {}) {
    this.#options = options;
    this.#open = () => openRuntime(app, options);
  }

  /** Waits for the calls in flight, then releases connections and stores. A later call opens them again. */
  async close(): Promise<void> {
    const opened = this.#runtime;
    this.#runtime = undefined;
    await opened?.then(
      (runtime) => runtime.close(),
      // The call that failed to open it has already been told why.
      () => {},
    );
  }

  /** Rejects only with a CapsmithError. An integer past 2^53 comes back as a string of digits. */
  protected async call<Output>(
    id: string,
    input: object = {},
    options: CallOptions = {},
  ): Promise<Output> {
    this.#runtime ??= this.#open();
    const runtime = await this.#runtime;
    const result = await runtime.call(this.#callOf(runtime, id, input, options));
    if (result.meta) options.onMeta?.(result.meta);
    return (
      result.kind === 'json' ? parseJson(result.text, serviceNumber) : dataOf(result)
    ) as Output;
  }

  /** Every item of every page. A page is fetched only once the one before it is used up. */
  protected async *items<Item>(
    id: string,
    input: object = {},
    options: CallOptions = {},
  ): AsyncGenerator<Item> {
    this.#runtime ??= this.#open();
    const runtime = await this.#runtime;
    for await (const page of runtime.pagesOf(this.#callOf(runtime, id, input, options))) {
      yield* parseJson(stringifyJson(page), serviceNumber) as Item[];
    }
  }

  #callOf(
    runtime: Runtime,
    id: string,
    input: object,
    { signal, confirmed, onProgress }: CallOptions,
  ): Call {
    const shared = this.#options.signal;
    return {
      id,
      arguments: input as Call['arguments'],
      caller: runtime.localCaller,
      surface: 'service',
      signal: signal && shared ? AbortSignal.any([signal, shared]) : (signal ?? shared),
      confirmed: confirmed === true,
      onProgress,
    };
  }
}
