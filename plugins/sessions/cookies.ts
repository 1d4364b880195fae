// The cookies of one session.

import { getUrl, type Reply, setHeader } from '../../runtime/client/index.js';
import type { Secrets, WireRequest } from '../../runtime/core/index.js';
import { CookieJar } from './library.js';

/** Others hold a language or a user's name, and masking those would damage results. */
const SECRET_NAME = /sess|sid$|token|auth|[cx]srf|secret|key|ticket|jwt/i;
const MIN_SECRET_LENGTH = 16;

const readName = (pair: string): string => pair.split('=', 1)[0] ?? '';

export class Cookies {
  // An intranet's host has no public suffix.
  readonly #jar = new CookieJar(undefined, { rejectPublicSuffixes: false });
  readonly #secrets: Secrets;
  readonly #origin: string;
  /** By name, domain and path, which together tell one cookie from another. The latest is last. */
  readonly #live = new Map<string, { key: string; value: string }>();

  constructor(origin: string, secrets: Secrets) {
    this.#origin = origin;
    this.#secrets = secrets;
  }

  get isEmpty(): boolean {
    return this.#live.size === 0;
  }

  get(name: string): string | undefined {
    return [...this.#live.values()].findLast(({ key }) => key === name)?.value;
  }

  /** Keeps what a reply of the API's own origin sets. */
  takeFrom({ request, headers }: Reply): void {
    if (request.origin !== this.#origin) return;
    for (const line of [headers['set-cookie'] ?? []].flat()) {
      const cookie = this.#jar.setCookieSync(line, getUrl(request), { ignoreError: true });
      if (!cookie) continue;
      const { key, value, domain, path } = cookie;
      const id = `${key};${domain};${path}`;
      const old = this.#live.get(id)?.value;
      this.#live.delete(id);
      if (value && cookie.TTL() > 0) {
        this.#live.set(id, { key, value });
        if (SECRET_NAME.test(key) || value.length >= MIN_SECRET_LENGTH) this.#secrets.add(value);
      }
      if (old && ![...this.#live.values()].some((each) => each.value === old))
        this.#secrets.release(old);
    }
  }

  /** The session's cookies replace any of the same name that the request has. */
  addTo(request: WireRequest): WireRequest {
    const own = this.#jar.getCookiesSync(getUrl(request)).map((cookie) => cookie.cookieString());
    if (own.length === 0) return request;
    const names = own.map(readName);
    const given = request.headers.get('cookie')?.[1].split(/;\s*/) ?? [];
    const others = given.filter((pair) => !names.includes(readName(pair)));
    const headers = new Map(request.headers);
    setHeader(headers, 'Cookie', [...own, ...others].join('; '));
    return { ...request, headers };
  }

  release(): void {
    for (const { value } of this.#live.values()) this.#secrets.release(value);
  }
}
