// URLs, text encodings, languages and random numbers for a script. This function's source runs
// inside QuickJS, so it may name nothing outside itself.
import type { natives } from './natives.js';

export function setUpLibrary(callHost: (json: string) => string): void {
  const { parse, stringify } = JSON;
  function native<Value>(name: keyof typeof natives, ...values: unknown[]): Value {
    const { value, fault } = parse(callHost(stringify([name, ...values])));
    if (fault) throw new TypeError(fault);
    return value;
  }
  const define = (target: object, name: string, value: unknown): unknown =>
    Object.defineProperty(target, name, { value, writable: true, configurable: true });

  class URLSearchParams {
    /** Holds the query as text. For a URL's own parameters, it is that URL. */
    declare holder: { search: string };
    constructor(init: string | object = '') {
      const given = Symbol.iterator in Object(init) ? [...(init as [])] : Object.entries(init);
      const pairs = typeof init === 'string' ? init : given.map((pair) => pair.map(String));
      define(this, 'holder', { search: native<string[]>('query', pairs, 'toString', [])[1] });
    }
    toJSON(): string {
      return `${this}`;
    }
    get size(): number {
      return [...this].length;
    }
    forEach(visit: (value: string, name: string) => void): void {
      for (const [name, value] of this) visit(value, name);
    }
    [Symbol.iterator](): Iterator<[string, string]> {
      return native<[[]]>('query', this.holder.search, 'entries', [])[0].values();
    }
  }
  const queryMethods = 'get getAll has toString keys values entries set append delete sort';
  for (const method of queryMethods.split(' '))
    define(URLSearchParams.prototype, method, function (this: URLSearchParams, ...values: []) {
      const { holder } = this;
      const given = values.map(String);
      const [result, query] = native<[[], string]>('query', holder.search, method, given);
      if (/^(?:set|append|delete|sort)$/.test(method)) holder.search = query;
      return /^(?:keys|values|entries)$/.test(method) ? result.values() : result;
    });

  function URL(text: unknown, base?: unknown): object {
    let parts = native<Record<string, string>>('url', `${text}`, base && `${base}`);
    const url = Object.create(URL.prototype);
    for (const part of Object.keys(parts))
      Object.defineProperty(url, part, {
        get: () => parts[part],
        set(value) {
          parts = native('url', parts.href, null, part, `${value}`);
        },
      });
    for (const name of ['toString', 'toJSON']) define(url, name, () => parts.href);
    define(url, 'searchParams', Object.assign(new URLSearchParams(), { holder: url }));
    return url;
  }

  class TextEncoder {
    encode(text = ''): Uint8Array {
      const whole = `${text}`.replace(/\p{Surrogate}/gu, '\ufffd');
      return Uint8Array.from(unescape(encodeURIComponent(whole)), (byte) => byte.charCodeAt(0));
    }
  }
  function TextDecoder(encoding = 'utf-8', options?: object): object {
    const decode = (given: Uint8Array): string => {
      const bytes = new Uint8Array(given.buffer ?? given, given.byteOffset, given.byteLength);
      return native('decode', [...bytes], encoding, options);
    };
    return { decode };
  }

  const formatters: Record<string, unknown> = {};
  const methods = 'compare format formatToParts formatRange select resolvedOptions'.split(' ');
  const kinds = 'Collator DateTimeFormat NumberFormat PluralRules ListFormat RelativeTimeFormat';
  for (const kind of kinds.split(' ')) {
    // As text, a number keeps all its digits. JSON has no form for NaN.
    const toPlain = (value: unknown): unknown =>
      Array.isArray(value) ? value : String(kind === 'DateTimeFormat' ? Number(value) : value);
    const bind =
      (method: string, locale: unknown, options: unknown) =>
      (...values: unknown[]) =>
        native('intl', kind, locale, options, method, values.map(toPlain));
    // biome-ignore lint/complexity/useArrowFunction: it is called with `new` too
    formatters[kind] = function (locale: unknown, options: unknown): object {
      return Object.fromEntries(methods.map((name) => [name, bind(name, locale, options)]));
    };
  }
  // QuickJS has each of these, and ignores the language and the time zone that they are given.
  String.prototype.localeCompare = function (other: string, locale?: unknown, options?: unknown) {
    return native('intl', 'Collator', locale, options, 'compare', [`${this}`, `${other}`]);
  };
  for (const name of ['toLocaleUpperCase', 'toLocaleLowerCase'])
    define(String.prototype, name, function (this: string, locale: unknown) {
      return native('changeCase', `${this}`, name === 'toLocaleUpperCase', locale);
    });
  for (const { prototype } of [Number, BigInt])
    define(prototype, 'toLocaleString', function (this: number, locale: unknown, options: unknown) {
      return native('intl', 'NumberFormat', locale, options, 'format', [this.toString()]);
    });
  for (const name of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'])
    define(Date.prototype, name, function (this: Date, locale: unknown, options: unknown) {
      return native('formatDate', `${this.getTime()}`, name, locale, options);
    });
  define(Array.prototype, 'toLocaleString', function (this: Date[], ...given: []) {
    return this.map((item) => item?.toLocaleString(...given)).join();
  });

  let pool: number[] = [];
  function drawBytes(count: number): number[] {
    if (pool.length < count) pool = native('random');
    return pool.splice(-count);
  }
  Math.random = () => drawBytes(6).reduce((fraction, byte) => (fraction + byte) / 256, 0);
  const randomUUID = (): string =>
    'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (place) => {
      const [byte = 0] = drawBytes(1);
      return (place === 'x' ? byte % 16 : 8 + (byte % 4)).toString(16);
    });

  Object.assign(globalThis, { URL, URLSearchParams, TextEncoder, TextDecoder });
  Object.assign(globalThis, { Intl: formatters, crypto: { randomUUID } });
}
