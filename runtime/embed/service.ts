// The base of every generated service: typed methods, through the same router as the other
// surfaces.

import type { Call } from '../core/call.js';
import type { IdIn, InputOf, OutputOf } from '../core/call-types.js';
import { CapsmithError } from '../core/error.js';
import { parseJson, stringifyJson } from '../core/json.js';
import { readPages } from '../core/lists.js';
import { serviceNumber } from '../core/numbers.js';
import type { App } from '../core/plugin.js';
import { getData, type Result, toJsonData } from '../core/result.js';
import { WANTS_ITEMS } from '../core/stream.js';
import type { Runtime } from '../runtime.js';
import { eitherSignal, openRuntime } from './open.js';
import type { CallOptions, ServiceOptions } from './options.js';
import { Reopening } from './reopening.js';

const toServiceData = (data: unknown): unknown => parseJson(stringifyJson(data), serviceNumber);

/** For an operation that may stream, and this time answered in one piece. */
function listItems(result: Result): unknown[] {
  if (result.kind === 'json') return [toServiceData(result.data) ?? []].flat();
  throw new CapsmithError(
    'api_error',
    'The API accepted the call, but its reply is not labelled as a list or a stream. If it is one, set reply.format in the manifest.',
  );
}

/** The input may be left out where nothing in it is required. */
type Arguments<Input> =
  Record<never, never> extends Input
    ? [input?: Input, options?: CallOptions]
    : [input: Input, options?: CallOptions];

export class ServiceClient<Calls = unknown> {
  readonly #options: ServiceOptions;
  readonly #runtime: Reopening<Runtime>;

  constructor(app: App, options: ServiceOptions = {}) {
    this.#options = options;
    this.#runtime = new Reopening(() => openRuntime(app, options));
  }

  /**
   * Waits for the calls in flight, then releases connections and stores. A later call opens them
   * again.
   */
  close(): Promise<void> {
    return this.#runtime.close();
  }

  /** Calls a capability by its id, as its own method would. */
  call<Id extends string>(
    id: IdIn<Calls, Id>,
    ...[input, options]: Arguments<InputOf<Calls, Id>>
  ): Promise<OutputOf<Calls, Id>> {
    return this.send(id, input as object | undefined, options);
  }

  /** Rejects only with a CapsmithError. An integer past 2^53 comes back as a string of digits. */
  protected async send<Output>(
    id: string,
    input: object = {},
    options: CallOptions = {},
  ): Promise<Output> {
    const runtime = await this.#runtime.get();
    const result = await runtime.call(this.#makeCall(runtime, id, input, options));
    if (result.meta) options.onMeta?.(result.meta);
    return (result.kind === 'json' ? toServiceData(result.data) : getData(result)) as Output;
  }

  /** Every item of a stream or of every page. Little is read ahead of the items that are used. */
  protected async *items<Item>(
    id: string,
    input: object = {},
    options: CallOptions = {},
  ): AsyncGenerator<Item> {
    const runtime = await this.#runtime.get();
    const call = this.#makeCall(runtime, id, input, options);
    const capability = await runtime.catalog.get(id, 'service');
    const report = ({ meta }: Result): void => meta && options.onMeta?.(meta);
    if (!capability?.paging) {
      const result = await runtime.call(WANTS_ITEMS.with(call, true));
      report(result);
      if (!result.items) return yield* listItems(result) as Item[];
      for await (const item of result.items) {
        report(item);
        yield toServiceData(toJsonData(item)) as Item;
      }
      return;
    }
    for await (const page of readPages(runtime, call, { onResult: report }))
      yield* toServiceData(page) as Item[];
  }

  #makeCall(
    runtime: Runtime,
    id: string,
    input: object,
    { signal, confirmed, onProgress }: CallOptions,
  ): Call {
    return {
      id,
      arguments: input as Call['arguments'],
      caller: runtime.localCaller,
      surface: 'service',
      signal: eitherSignal(signal, this.#options.signal),
      confirmed: confirmed === true,
      onProgress,
    };
  }
}
