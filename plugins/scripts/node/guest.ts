// The globals of a script. This function's source runs inside QuickJS, so it may name nothing
// outside itself. It is no barrier: the runtime checks whatever comes out of it.
import type { ScriptEvent, ScriptFailure, Settlement } from '../sandbox.js';

export interface Guest {
  run(script: () => Promise<unknown>): void;
  settle(number: number, kind: Settlement['kind'], json: string, hasLongNumbers: boolean): void;
  /** Gives a ScriptFailure as JSON. */
  describe(thrown: unknown): string;
}

export function setUpGuest(send: (json: string) => void, log: (text: string) => void): Guest {
  const { parse, stringify, rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };
  const emit = (event: ScriptEvent): void => send(stringify(event));
  // The script's own line lies below the frames of the functions here.
  Error.stackTraceLimit = 20;
  const lineIn = (stack: unknown): number | undefined =>
    Number(/script:(\d+)/.exec(String(stack))?.[1]) || undefined;

  /** A number with more digits than a double holds. Arithmetic sees the nearest double. */
  class Decimal extends Number {
    readonly #digits: string;
    constructor(digits: string) {
      super(digits);
      this.#digits = digits;
    }
    override toString(): string {
      return this.#digits;
    }
    toJSON(): unknown {
      return rawJSON(this.#digits);
    }
  }
  Object.assign(BigInt.prototype, {
    toJSON(this: bigint): unknown {
      return rawJSON(String(this));
    },
  });

  function keepDigits(_: string, value: unknown, { source = '' }: { source?: string }): unknown {
    if (typeof value !== 'number') return value;
    if (/^-?\d+$/.test(source)) return Number.isSafeInteger(value) ? value : BigInt(source);
    const significant = source.replace(/e.*|[-.]/gi, '').replace(/^0+|0+$/g, '');
    const isKept = String(value) === source || (significant.length <= 15 && Number.isFinite(value));
    return isKept ? value : new Decimal(source);
  }

  // Scripts copy data with JSON.parse(JSON.stringify(data)), and parse JSON that a field holds.
  JSON.parse = (text, reviver) =>
    parse(text, reviver ?? (/[\d.]{16}/.test(text) ? (keepDigits as never) : undefined));

  /** What stands for the result of a write in a preview, by the write's id. */
  const unsent = new WeakMap<object, string>();
  function halt(path: string): never {
    emit({ type: 'halt', path, line: lineIn(new Error().stack) });
    throw new Error(`A preview does not know the result of ${path}.`);
  }
  function unsentResult(path: string): object {
    const stop = (): never => halt(path);
    const get = (_: object, key: string | symbol): undefined =>
      key === 'then' || key === 'toJSON' ? undefined : stop();
    const result = new Proxy({}, { get, has: stop, ownKeys: stop });
    unsent.set(result, path);
    return result;
  }

  /** JSON would write each of these as `{}`. */
  function toData(key: string, value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (unsent.has(value)) return '(not sent)';
    if (value instanceof Promise)
      throw new TypeError(`${key || 'The value'} is a promise. Put await before the call.`);
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Error) return { ...value, message: value.message };
    return value instanceof Set ? [...value] : value;
  }

  function toArgument(key: string, value: unknown): unknown {
    const path = unsent.get(value as object);
    if (path) halt(path);
    if (typeof value === 'function') throw new TypeError(`The argument ${key} is a function.`);
    if (typeof value !== 'number') return toData(key, value);
    if (!Number.isFinite(value)) throw new TypeError(`The argument ${key} is ${value}.`);
    if (Number.isInteger(value) && !Number.isSafeInteger(value) && Math.abs(value) <= 2 ** 64)
      throw new TypeError(`The argument ${key} is past 2^53, so it was rounded. Write it as 123n.`);
    return value;
  }

  interface Waiting {
    resolve(value: unknown): void;
    reject(error: unknown): void;
    /** Made where the script made the request, so that its stack has that line. */
    error: Error;
    path: string;
  }
  const waiting = new Map<number, Waiting>();
  let count = 0;

  function request<Value>(path: string, details: () => object): Promise<Value> {
    const error = new Error();
    return new Promise((resolve, reject) => {
      const event = { ...details(), number: ++count, line: lineIn(error.stack) };
      waiting.set(event.number, { resolve: resolve as Waiting['resolve'], reject, error, path });
      emit(event as ScriptEvent);
    });
  }

  const call = (path: string, given: unknown = {}): Promise<unknown> =>
    request(path, () => {
      const unset: string[] = [];
      const prefixes = new Map<unknown, string>();
      function noteUnset(this: unknown, key: string, value: unknown): unknown {
        const data = toArgument(key, value);
        const place = (prefixes.get(this) ?? '') + key;
        if (data === undefined) unset.push(place);
        else if (typeof data === 'object') prefixes.set(data, place && `${place}.`);
        return data;
      }
      return { type: 'call', path, arguments: stringify(given, noteUnset), unset };
    });

  const apiAt = (path: string): unknown =>
    new Proxy(() => {}, {
      get: (_, key) =>
        typeof key === 'string' && key !== 'then' && key !== 'toJSON'
          ? apiAt(path ? `${path}.${key}` : key)
          : undefined,
      apply: (_, __, [given]) => call(path, given),
    });

  const toBase64 = (text: string): string => btoa(unescape(encodeURIComponent(text)));
  const fromBase64 = (base64: string): string => decodeURIComponent(escape(atob(base64)));
  const print = (...values: unknown[]): void =>
    log(
      values
        .map((each) => (typeof each === 'string' ? each : String(stringify(each, toData))))
        .join(' '),
    );
  const sleep = (ms: number): Promise<void> =>
    request('', () => ({ type: 'sleep', ms: Number(ms) || 0 }));

  Object.assign(globalThis, {
    api: apiAt(''),
    sleep,
    setTimeout: (then: () => void, ms: number): void => void sleep(ms).then(() => then()),
    console: { log: print, info: print, warn: print, error: print, debug: print },
    decimal: (digits: string): Decimal => new Decimal(digits),
    toBase64,
    fromBase64,
    file: (text: string, filename?: string, contentType?: string): object => ({
      base64: toBase64(typeof text === 'string' ? text : stringify(text, toData)),
      ...(filename !== undefined && { filename }),
      ...(contentType !== undefined && { contentType }),
    }),
    readBase64: ({ $file: handle }: { $file: string }): Promise<string> =>
      request('', () => ({ type: 'read', handle })),
  });

  function failureOf(thrown: unknown): ScriptFailure {
    if (!(thrown instanceof Error)) return { message: String(stringify(thrown, toData)) };
    const { name, message, stack, code } = thrown as Error & { code?: string };
    return {
      message: name === 'Error' ? message : `${name}: ${message}`,
      line: lineIn(stack),
      code,
    };
  }

  return {
    run(script) {
      script()
        .then((value) => emit({ type: 'return', json: stringify(value, toData) }))
        .catch((thrown) => emit({ type: 'throw', failure: failureOf(thrown) }));
    },
    settle(number, kind, json, hasLongNumbers) {
      const { resolve, reject, error, path } = waiting.get(number) as Waiting;
      waiting.delete(number);
      const value = parse(json, hasLongNumbers ? (keepDigits as never) : undefined);
      if (kind === 'error') reject(Object.assign(error, value));
      else resolve(kind === 'unsent' ? unsentResult(path) : value);
    },
    describe: (thrown) => stringify(failureOf(thrown)),
  };
}
