// Signs what the server hands out and must know again: codes, tokens, client ids and consent forms.
// So a stranger's request stores nothing, and a made-up token is refused without a look-up.
import { base64url, errors, type JWTPayload, jwtVerify, SignJWT } from 'jose';
import { CapsmithError } from '../../../runtime/core/error.js';
import type { Runtime } from '../../../runtime/runtime.js';
import { Recent } from './recent.js';

/** It is the JWT's `typ`, so that one kind never passes for another. */
export type Kind = 'access' | 'refresh' | 'code' | 'client' | 'consent';

export const SIGNING_KEY = 'signing-key:v1';

export const randomText = (): string =>
  base64url.encode(crypto.getRandomValues(new Uint8Array(32)));

export class Signer {
  readonly #runtime: Runtime;
  readonly #audience: string;
  /** It is read again, so that replicas agree on a new one after the store was emptied. */
  readonly #recent = new Recent<Uint8Array>();

  constructor(runtime: Runtime, audience: string) {
    this.#runtime = runtime;
    this.#audience = audience;
  }

  /** Without `seconds`, it does not expire. */
  async sign(kind: Kind, claims: object, seconds?: number): Promise<string> {
    const jwt = new SignJWT({ ...claims })
      .setProtectedHeader({ alg: 'HS256', typ: kind })
      .setAudience(this.#audience);
    if (seconds) jwt.setExpirationTime(Math.ceil(Date.now() / 1000) + seconds);
    return jwt.sign(await this.key());
  }

  /** Resolves to nothing for a text that is not ours, is of another kind, or has expired. */
  async verify<Claims>(kind: Kind, text: string): Promise<(Claims & JWTPayload) | undefined> {
    const expected = { typ: kind, audience: this.#audience, algorithms: ['HS256'] };
    try {
      return (await jwtVerify<Claims>(text, () => this.key(), expected)).payload;
    } catch (error) {
      if (error instanceof errors.JOSEError) return undefined;
      throw error;
    }
  }

  key(): Promise<Uint8Array> {
    return this.#recent.get('', async () => {
      const store = await this.#runtime.secretStore();
      for (;;) {
        const text = await store.get(SIGNING_KEY).catch((error) => {
          if (CapsmithError.from(error).code !== 'misconfigured') throw error;
          throw new CapsmithError(
            'misconfigured',
            `The stored sign-ins cannot be decrypted, because STORE_KEY is not the one that they were written with. Restore it, or sign everyone out with "${this.#runtime.app.name} mcp revoke-all".`,
          );
        });
        if (text) return base64url.decode(text);
        await store.set(SIGNING_KEY, randomText(), { ifAbsent: true });
      }
    });
  }
}
