// The base of every generated service: typed methods, through the same router as the other surfaces.
import type { Call, Progress } from '../core/call.js';
import type { App } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { parseJson, stringifyJson } from '../core/json.js';
import { serviceNumber } from '../core/numbers.js';
import { dataOf, jsonOf, type Meta, type Result } from '../core/result.js';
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

/** For an operation that may stream, and this time answered in one piece. */
function itemsIn(result: Result): unknown[] {
  if (result.kind === 'json') return [parseJson(result.text, serviceNumber) ?? []].flat();
  throw new CapsmithError(
    'api_error',
    'The API accepted the call, but its reply is not labelled as a list or a stream. If it is one, set reply.format in the manifest.',
  );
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

  /** Every item of a stream or of every page. Little is read ahead of the items that are used. */
  protected async *items<Item>(
    id: string,
    input: object = {},
    options: CallOptions = {},
  ): AsyncGenerator<Item> {
    this.#runtime ??= this.#open();
    const runtime = await this.#runtime;
    const call = this.#callOf(runtime, id, input, options);
    const capability = await runtime.catalog.find(id, 'service', 'high').catch(() => undefined);
    const report = ({ meta }: Result): void => meta && options.onMeta?.(meta);
    if (!capability?.paging) {
      const result = await runtime.call({ ...call, stream: true });
      report(result);
      if (!result.items) return yield* itemsIn(result) as Item[];
      for await (const item of result.items) {
        report(item);
        yield parseJson(jsonOf(item), serviceNumber) as Item;
      }
      return;
    }
    for await (const page of runtime.pagesOf(call, report)) {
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
