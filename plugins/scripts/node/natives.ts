// The parts of the standard library that QuickJS lacks, done by Node. `library.ts` calls them with
// JSON. They only compute, and reach no network, file or variable.
import { createHash } from 'node:crypto';

type Options = Record<string, unknown> | null;
type Locale = string | string[] | null;

/** Neither the machine's language nor its time zone may show through. */
const DEFAULT_LOCALE = 'en-US';
const inUtc = (options: Options): object => ({ timeZone: 'UTC', ...options });
const URL_PARTS = 'href origin protocol username password host hostname port pathname search hash';
const RANDOM_BYTES = 1536;

/** The sandbox is not trusted, so it may name only the methods of an object's own class. */
function invoke(target: object, method: string, values: unknown[]): unknown {
  if (method === 'constructor' || !Object.hasOwn(Object.getPrototypeOf(target), method))
    throw new TypeError(`${method} is not a function.`);
  return Reflect.apply(Reflect.get(target, method), target, values);
}

/** A sort asks for the same collator many times in a row. */
let last: { key: string; formatter: object } | undefined;

let [seed, draws] = ['', 0];

export function seedRandom(given: string): void {
  [seed, draws] = [given, 0];
}

export const natives = {
  url(text: string, base: string | null, part?: string, value?: string): object {
    const parts = URL_PARTS.split(' ');
    const url = new URL(text, base ?? undefined);
    if (part && parts.includes(part)) Reflect.set(url, part, value);
    return Object.fromEntries(parts.map((name) => [name, Reflect.get(url, name)]));
  },
  /** Gives the method's result, and the query after it. */
  query(init: string, method: string, values: unknown[]): [unknown, string] {
    const query = new URLSearchParams(init);
    const result = invoke(query, method, values);
    return [result instanceof Object ? [...(result as unknown[])] : result, `${query}`];
  },
  decode: (bytes: number[], encoding: string, options: Options): string =>
    new TextDecoder(encoding, options ?? {}).decode(Uint8Array.from(bytes)),
  intl(kind: 'Collator', locale: Locale, options: Options, method: string, values: unknown[]) {
    const key = JSON.stringify([kind, locale, options]);
    if (!Object.hasOwn(Intl, kind)) throw new TypeError(`There is no Intl.${kind}.`);
    if (last?.key !== key)
      last = { key, formatter: new Intl[kind](locale ?? DEFAULT_LOCALE, inUtc(options)) };
    return invoke(last.formatter, method, values);
  },
  formatDate: (time: string, method: string, locale: Locale, options: Options): unknown =>
    invoke(new Date(Number(time)), method, [locale ?? DEFAULT_LOCALE, inUtc(options)]),
  changeCase: (text: string, isUpper: boolean, locale: Locale): string =>
    text[isUpper ? 'toLocaleUpperCase' : 'toLocaleLowerCase'](locale ?? DEFAULT_LOCALE),
  random: (): number[] => [
    ...createHash('shake256', { outputLength: RANDOM_BYTES }).update(`${seed} ${draws++}`).digest(),
  ],
};

export function callNative(json: string): string {
  const [name, ...values]: [keyof typeof natives, ...unknown[]] = JSON.parse(json);
  try {
    return JSON.stringify({ value: Reflect.apply(natives[name], undefined, values) });
  } catch (error) {
    // Thrown from here, it would have this thread's stack in place of the script's line.
    return JSON.stringify({ fault: (error as Error).message });
  }
}
