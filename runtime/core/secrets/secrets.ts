// The secrets that an app knows: those of its variables, and the tokens that it obtains as it runs.
import { Cache } from '../cache.js';
import type { Caller } from '../call.js';
import { FormIndex } from './form-index.js';
import { type Form, listForms, type Sending } from './forms.js';
import { Masker } from './masker.js';

export { MASK } from './masker.js';

export interface Secret extends Sending {
  value: string;
}

export interface SecretOptions {
  /** In milliseconds since 1970. Without it, the secret is masked until it is released. */
  expiresAt?: number;
  /** The name of the caller that it belongs to. Others' results are not searched for it. */
  owner?: string;
}

interface Entry {
  forms: Form[];
  /** Those that hold its forms. */
  indexes: FormIndex[];
  forgetAt: number;
}

/** Clocks differ, and a call in flight may still echo a token that has just been replaced. */
const GRACE_MS = 10 * 60_000;
const SWEEP_INTERVAL_MS = 60_000;
/** This only spares work: a caller's credentials come with each of its calls. */
const MAX_CACHED_CREDENTIALS = 1024;

const createKey = (secret: string, owner = ''): string => `${owner}\n${secret}`;

/** As a masker it knows every caller's secrets, which is what a log needs. */
export class Secrets extends Masker {
  readonly #shared: FormIndex;
  readonly #ofAllOwners: FormIndex;
  readonly #byOwner = new Map<string, FormIndex>();
  readonly #entries = new Map<string, Entry>();
  readonly #ofCredentials = new Cache<FormIndex>(MAX_CACHED_CREDENTIALS);
  /** A caller's own credential is sent as the app's would be. */
  readonly #sending: Sending;
  #sweepAt = 0;

  constructor(secrets: (Secret | string | undefined)[]) {
    const shared = new FormIndex(
      secrets.flatMap((secret = '') =>
        typeof secret === 'string' ? listForms(secret) : listForms(secret.value, secret),
      ),
    );
    const all: [FormIndex, FormIndex] = [shared, new FormIndex()];
    super(() => all);
    [this.#shared, this.#ofAllOwners] = all;
    const described = secrets.filter((secret) => typeof secret === 'object');
    this.#sending = {
      name: described.find(({ name }) => name)?.name,
      inPath: described.some(({ inPath }) => inPath),
    };
  }

  /** Adding a secret again is cheap, and can only lengthen its life. */
  add(secret: string, { expiresAt = Number.POSITIVE_INFINITY, owner }: SecretOptions = {}): void {
    const now = Date.now();
    const forgetAt = Math.max(expiresAt, now) + GRACE_MS;
    const known = this.#entries.get(createKey(secret, owner));
    if (known) {
      known.forgetAt = Math.max(known.forgetAt, forgetAt);
      return;
    }
    if (now >= this.#sweepAt) this.#sweep(now);
    const forms = listForms(secret);
    if (owner !== undefined && !this.#byOwner.has(owner)) this.#byOwner.set(owner, new FormIndex());
    const own = owner !== undefined && this.#byOwner.get(owner);
    const indexes = own ? [own, this.#ofAllOwners] : [this.#shared];
    this.#entries.set(createKey(secret, owner), { forms, indexes, forgetAt });
    for (const index of indexes) for (const form of forms) index.add(form);
  }

  /** Says that a secret no longer works. It is forgotten a little later. */
  release(secret: string, { owner }: Pick<SecretOptions, 'owner'> = {}): void {
    const known = this.#entries.get(createKey(secret, owner));
    if (known) known.forgetAt = Math.min(known.forgetAt, Date.now() + GRACE_MS);
  }

  /** Masks the app's secrets and this caller's own, including those that are added later. */
  of({ name, credentials }: Pick<Caller, 'name' | 'credentials'>): Masker {
    const fixed = [
      this.#shared,
      ...Object.values(credentials ?? {}).map((secret) => this.#indexCredential(secret)),
    ];
    return new Masker(() => {
      const own = this.#byOwner.get(name);
      return own ? [...fixed, own] : fixed;
    });
  }

  #indexCredential(secret: string): FormIndex {
    const known = this.#ofCredentials.get(secret);
    return (
      known ?? this.#ofCredentials.set(secret, new FormIndex(listForms(secret, this.#sending)))
    );
  }

  #sweep(now: number): void {
    this.#sweepAt = now + SWEEP_INTERVAL_MS;
    for (const [key, { forms, indexes, forgetAt }] of this.#entries) {
      if (forgetAt > now) continue;
      this.#entries.delete(key);
      for (const index of indexes) for (const form of forms) index.delete(form);
    }
    for (const [owner, index] of this.#byOwner) if (index.isEmpty) this.#byOwner.delete(owner);
  }
}
