// Keeps secrets, such as sign-ins, in a store that must not be able to read or exchange them.
//
// A stored value is `v1:` and a flattened JWE (`dir`, A256GCM). Its additional data is the entry's
// key, which is left out of the stored text, so a value decrypts only under the key that it was
// written to. The AES key is derived by HKDF-SHA-256 from the secret and the app's name.
import * as base64url from 'jose/base64url';
import { flattenedDecrypt } from 'jose/jwe/flattened/decrypt';
import { FlattenedEncrypt } from 'jose/jwe/flattened/encrypt';
import { CapsmithError } from '../error.js';
import type { Store } from './store.js';

/** Keys are not encrypted, so hash one that is itself a secret. */
export type SecretStore = Pick<Store, 'get' | 'set' | 'delete' | 'keys'>;

type AesKey = Awaited<ReturnType<typeof crypto.subtle.deriveKey>>;

const VERSION = 'v1:';
const PREFIX = 'secret:';
/** Where a private store keeps the secret that stands in for STORE_KEY. */
const OWN_SECRET = 'store-key';
const MIN_SECRET_LENGTH = 32;

const encode = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);

function refuse(message: string): never {
  throw new CapsmithError('misconfigured', message);
}

async function deriveKey(secret: string, appName: string): Promise<AesKey> {
  const material = await crypto.subtle.importKey('raw', encode(secret), 'HKDF', false, [
    'deriveKey',
  ]);
  return crypto.subtle.deriveKey(
    { name: 'HKDF', hash: 'SHA-256', salt: encode('capsmith store v1'), info: encode(appName) },
    material,
    { name: 'AES-GCM', length: 256 },
    false,
    ['encrypt', 'decrypt'],
  );
}

/** `storeKey` is STORE_KEY. Throws at once if the store needs one and it is missing or short. */
export function encryptedStore(store: Store, appName: string, storeKey?: string): SecretStore {
  if (storeKey ? storeKey.length < MIN_SECRET_LENGTH : !store.isPrivate)
    refuse(
      `STORE_KEY ${storeKey ? `must have at least ${MIN_SECRET_LENGTH} characters` : 'is not set, and a shared store needs it to encrypt secrets'}. Make one with \`openssl rand -base64 32\`, and give every replica the same.`,
    );

  let derived: { secret: string; key: Promise<AesKey> } | undefined;
  const findKey = (secret: string): Promise<AesKey> => {
    if (derived?.secret !== secret) derived = { secret, key: deriveKey(secret, appName) };
    return derived.key;
  };
  // The store's own secret is read each time, since a user may delete the folder to start afresh.
  const findSecret = async (): Promise<string | undefined> => storeKey || store.get(OWN_SECRET);
  const makeSecret = async (): Promise<string> => {
    const fresh = base64url.encode(crypto.getRandomValues(new Uint8Array(32)));
    await store.set(OWN_SECRET, fresh, { ifAbsent: true });
    return (await findSecret()) ?? makeSecret();
  };

  const encrypt = async (key: string, value: string): Promise<string> => {
    const { aad, ...jwe } = await new FlattenedEncrypt(encode(value))
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setAdditionalAuthenticatedData(encode(PREFIX + key))
      .encrypt(await findKey((await findSecret()) ?? (await makeSecret())));
    return VERSION + JSON.stringify(jwe);
  };

  const decrypt = async (key: string, stored: string): Promise<string> => {
    if (/^v\d+:/.test(stored) && !stored.startsWith(VERSION))
      refuse('A stored secret was written by a newer version of this app. Upgrade it.');
    const secret = await findSecret();
    try {
      if (!secret) throw new Error('There is no key.');
      const { plaintext } = await flattenedDecrypt(
        { ...JSON.parse(stored.slice(VERSION.length)), aad: base64url.encode(PREFIX + key) },
        await findKey(secret),
        { keyManagementAlgorithms: ['dir'], contentEncryptionAlgorithms: ['A256GCM'] },
      );
      return new TextDecoder('utf-8', { ignoreBOM: true }).decode(plaintext);
    } catch {
      return refuse(
        'A stored secret cannot be decrypted: STORE_KEY is not the one that it was written with, or the entry was changed. Restore STORE_KEY, or sign in again.',
      );
    }
  };

  /** One value never encrypts to the same text twice, so a condition names the stored text. */
  const ifHolding = async (
    key: string,
    expected: string | undefined,
    change: (stored?: string) => Promise<boolean>,
  ): Promise<boolean> => {
    if (expected === undefined) return change();
    const stored = await store.get(PREFIX + key);
    return stored !== undefined && (await decrypt(key, stored)) === expected && change(stored);
  };

  return {
    async get(key) {
      const stored = await store.get(PREFIX + key);
      return stored === undefined ? undefined : decrypt(key, stored);
    },
    set: (key, value, options) =>
      ifHolding(key, options?.ifValue, async (ifValue) =>
        store.set(PREFIX + key, await encrypt(key, value), { ...options, ifValue }),
      ),
    delete: (key, expected) => ifHolding(key, expected, (text) => store.delete(PREFIX + key, text)),
    keys: async (prefix) =>
      (await store.keys(PREFIX + prefix)).map((key) => key.slice(PREFIX.length)),
  };
}
