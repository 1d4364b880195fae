// The globals of a script. This function's source runs inside QuickJS, so it may name nothing
// outside itself. It is no barrier: the runtime checks whatever comes out of it.
import type { ScriptEvent, ScriptFailure, Settlement } from '../sandbox.js';

type StandIn = { name: string; known?: object; status?: number };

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
  const findLine = (stack: unknown): number | undefined =>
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
  JSON.parse = (text, reviver) => {
    function revive(this: unknown, key: string, value: unknown, context = {}): unknown {
      const exact = keepDigits(key, value, context);
      return reviver ? Reflect.apply(reviver, this, [key, exact, context]) : exact;
    }
    return parse(text, /[\d.]{16}|\de\+?\d{3}\b/i.test(text) ? revive : reviver);
  };

  /** Whether JSON is being made for the model to read, and not for the API. */
  let isPrinting = false;
  function print(value: unknown): string {
    isPrinting = true;
    try {
      return stringify(value, toData);
    } finally {
      isPrinting = false;
    }
  }

  /**
   * Stands for the result of a call that was not sent, or for a part of it. In an argument it
   * becomes a placeholder, such as ‹result 3.id›. `known` has the fields that can be foreseen.
   */
  function makeStandIn(name: string, onUse: () => void, known: object = {}): unknown {
    const use = <Value>(value: Value): Value => {
      onUse();
      return value;
    };
    const text = (): string => use(`‹${name}›`);
    return new Proxy(() => {}, {
      get(_, key) {
        if (key === 'then') return undefined;
        if (key === 'toJSON') return () => (isPrinting ? '(not sent)' : text());
        if (key === Symbol.toPrimitive || key === 'toString') return text;
        if (typeof key === 'symbol') return use(undefined);
        return use(
          Object.hasOwn(known, key)
            ? Reflect.get(known, key)
            : makeStandIn(`${name}.${key}`, onUse),
        );
      },
      apply: () => makeStandIn(`${name}()`, onUse),
      getPrototypeOf: () => null,
      has: () => use(true),
      ownKeys: () => use([]),
    });
  }

  /** With a `status`, it is the result of `withMeta`. */
  function makeResult({ name, known, status }: StandIn, onUse: () => void): unknown {
    if (!status) return makeStandIn(name, onUse, known);
    return makeStandIn(name, onUse, { status, data: makeStandIn(`${name}.data`, onUse, known) });
  }

  /** A download that has a string's methods, and keeps its bytes when it is uploaded. */
  function makeTextFile({ text, ...handle }: { text: string }): object {
    const asText = Object.create(String.prototype, { length: { value: text.length } });
    const toJSON = (): unknown => (isPrinting ? text : handle);
    Object.assign(asText, { toString: () => text, valueOf: () => text, toJSON });
    return Object.assign(Object.create(asText), handle);
  }

  /** JSON would write each of these as `{}`. */
  function toData(key: string, value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Promise)
      throw new TypeError(`${key || 'The value'} is a promise. Put await before the call.`);
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Error) return { ...value, message: value.message };
    return value instanceof Set || value instanceof Uint8Array ? [...value] : value;
  }

  function toArgument(key: string, value: unknown): unknown {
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
    /** A list's pages so far. They are kept in here, under the sandbox's limit of memory. */
    pages: unknown[];
  }
  const waiting = new Map<number, Waiting>();
  let count = 0;

  function request<Value>(path: string, details: () => object): Promise<Value> {
    const error = new Error();
    return new Promise((resolve, reject) => {
      const event = { ...details(), number: ++count, line: findLine(error.stack) };
      waiting.set(event.number, { resolve: resolve as never, reject, error, path, pages: [] });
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

  function makeApi(path: string): unknown {
    // Making a proxy is the dearest part of a call, so each is made once.
    const below: Record<string, unknown> = Object.create(null);
    return new Proxy(() => {}, {
      get(_, key) {
        if (typeof key !== 'string' || key === 'then' || key === 'toJSON') return undefined;
        below[key] ??= makeApi(path ? `${path}.${key}` : key);
        return below[key];
      },
      apply: (_, __, [given]) => call(path, given),
    });
  }

  const toBase64 = (text: string): string => btoa(unescape(encodeURIComponent(text)));
  const fromBase64 = (base64: string): string => decodeURIComponent(escape(atob(base64)));
  function toFile(content: unknown): object {
    if (content instanceof Uint8Array)
      return { base64: btoa(Array.from(content, (byte) => String.fromCharCode(byte)).join('')) };
    if (typeof content === 'string') return { base64: toBase64(content) };
    return Object.hasOwn(Object(content), '$file')
      ? Object(content)
      : toFile(stringify(content, toData));
  }
  const printLine = (...values: unknown[]): void =>
    log(values.map((each) => (typeof each === 'string' ? each : String(print(each)))).join(' '));
  const sleep = (ms: number): Promise<void> =>
    request('', () => ({ type: 'sleep', ms: Number(ms) || 0 }));

  const api = makeApi('');
  Object.assign(globalThis, {
    api,
    sleep,
    setTimeout(then: (...values: unknown[]) => void, ms: number, ...values: unknown[]): number {
      sleep(ms).then(() => then(...values));
      return count;
    },
    clearTimeout(number: number): void {
      if (waiting.delete(number)) emit({ type: 'clearTimer', number });
    },
    console: {
      log: printLine,
      info: printLine,
      warn: printLine,
      error: printLine,
      debug: printLine,
      table: printLine,
    },
    decimal: (digits: string): Decimal => new Decimal(digits),
    toBase64,
    fromBase64,
    file: (content: unknown, filename?: string, contentType?: string): object => ({
      ...toFile(content),
      ...(filename !== undefined && { filename }),
      ...(contentType !== undefined && { contentType }),
    }),
    readBase64: ({ $file: handle }: { $file: string }): Promise<string> =>
      request('', () => ({ type: 'read', handle })),
  });

  const HINTS = new Map([
    ['Buffer', 'Use toBase64(text), fromBase64(text), file(text) or TextEncoder.'],
    ['structuredClone', 'Use JSON.parse(JSON.stringify(data)), which keeps long numbers.'],
    ['require', 'A script has no modules.'],
    ['module', 'Give the body of a function, with a return statement.'],
    ['fetch', 'A script reaches the API only through `api`.'],
  ]);
  function describeFailure(thrown: unknown): ScriptFailure {
    if (!(thrown instanceof Error)) return { message: String(print(thrown)) };
    const { name, message, stack, code } = thrown as Error & { code?: string };
    const hint = name === 'ReferenceError' && HINTS.get(message.split(' ')[0] ?? '');
    const cause = hint ? `${message}. ${hint}` : `${message}`;
    return { message: name === 'Error' ? cause : `${name}: ${cause}`, line: findLine(stack), code };
  }

  let hasUsedStandIn = false;
  function reportUse(path: string): void {
    if (!hasUsedStandIn) emit({ type: 'useStandIn', path, line: findLine(new Error().stack) });
    hasUsedStandIn = true;
  }

  return {
    run(script) {
      script()
        // Code that is a function is meant to be called.
        .then((value) =>
          value instanceof Function ? value(value.length ? api : undefined) : value,
        )
        .then((value) => emit({ type: 'return', json: print(value) }))
        .catch((thrown) => emit({ type: 'throw', failure: describeFailure(thrown) }));
    },
    settle(number, kind, json, hasLongNumbers) {
      const asked = waiting.get(number);
      if (!asked) return;
      const { resolve, reject, error, path, pages } = asked;
      const value = parse(json, hasLongNumbers ? (keepDigits as never) : undefined);
      if (kind === 'page') return void pages.push(value);
      waiting.delete(number);
      if (kind === 'error') reject(Object.assign(error, value));
      else if (kind === 'list') resolve(pages.flat());
      else if (kind === 'standIn') resolve(makeResult(value, () => reportUse(path)));
      else resolve(kind === 'textFile' ? makeTextFile(value) : value);
    },
    describe: (thrown) => stringify(describeFailure(thrown)),
  };
}
