// The addresses that the API has given to each caller. No other can be downloaded.
import {
  type Caller,
  type Capability,
  type Change,
  type Context,
  httpUrl,
  mapJson,
  type Result,
  type RoutedCall,
  runAtOnce,
} from '../../runtime/core/index.js';
import { tryAddress } from '../routes/index.js';

/** A whole JSON string that is an address or a path. One inside prose is somebody's own words. */
const ADDRESS = /^(?:https?:|\/).{1,4096}$/;
/** Only under such a name is a bare path taken for an address. */
const ADDRESS_KEY = /(?:ur[il]|href|link|download|location|src)\w*$/i;
const MAX_PER_REPLY = 10_000;
const MAX_REMEMBERED_CHARACTERS = 8_000_000;

const makeKey = ({ name }: Caller, url: URL): string =>
  `${url.origin}${url.pathname}${url.search} ${name}`;

function listAddresses(result: Result): string[] {
  const { location, 'content-location': own } = result.meta?.headers ?? {};
  const found = [location, own].filter((address) => address !== undefined);
  if (result.kind === 'text' && /^https?:\S{1,4096}\s*$/.test(result.text)) found.push(result.text);
  const collect: Change = (value, { key = '' }) => {
    const isAddress = typeof value === 'string' && ADDRESS.test(value);
    if (isAddress && (value.startsWith('http') || ADDRESS_KEY.test(key))) found.push(value);
    return value;
  };
  if (result.kind === 'json') runAtOnce(mapJson(result.data, collect));
  return found;
}

export class ReturnedAddresses {
  readonly #context: Context;
  /** The capability that gave each, oldest first. */
  readonly #sources = new Map<string, Capability>();
  #characters = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  remember({ capability, caller }: RoutedCall, result: Result): void {
    const keys: string[] = [];
    let origin: string | undefined;
    for (const address of listAddresses(result)) {
      origin ??= this.#findOrigin(capability);
      const url = origin ? httpUrl(address, origin) : undefined;
      if (url?.origin === origin && url && keys.push(makeKey(caller, url)) >= MAX_PER_REPLY) break;
    }
    // A model reads the start of a long reply, so that is forgotten last.
    for (const key of keys.reverse()) {
      if (!this.#sources.delete(key)) this.#characters += key.length;
      this.#sources.set(key, capability);
    }
    for (const key of this.#sources.keys()) {
      if (this.#characters <= MAX_REMEMBERED_CHARACTERS) break;
      this.#sources.delete(key);
      this.#characters -= key.length;
    }
  }

  /** The address in full, and the capability that gave it to this caller. */
  find(caller: Caller, address: string): { url: URL; source: Capability } | undefined {
    const apis = Object.keys(this.#context.app.apis);
    for (const origin of new Set(apis.map((api) => this.#findOrigin({ endpoint: { api } })))) {
      const url = httpUrl(address, origin || undefined);
      const source = url && this.#sources.get(makeKey(caller, url));
      if (source) return { url, source };
    }
    return undefined;
  }

  /** Empty for a handler of an app whose API has no address. */
  #findOrigin({ endpoint }: { endpoint?: { api: string; server?: string } }): string {
    const api = this.#context.app.apis[endpoint?.api ?? 'main'];
    return (api && tryAddress(api, this.#context.env, endpoint?.server)?.origin) ?? '';
  }
}
