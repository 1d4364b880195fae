// Signs what the server hands out and must know again: codes, tokens and client ids. So a
// stranger's request stores nothing, and a made-up token is refused without a look-up.
import { base64url, errors, type JWTPayload, jwtVerify, SignJWT } from 'jose';
import { CapsmithError, type Context } from '../../../runtime/core/index.js';
import { makeSecret } from '../../pages/index.js';
import { Recent } from '../recent.js';

/** It is the JWT's `typ`, so that one kind never passes for another. */
export type Kind = 'access' | 'refresh' | 'code' | 'client';

export const SIGNING_KEY = 'signing-key:v1';

export class Signer {
  readonly #context: Context;
  readonly #audience: string;
  /** It is read again, so that replicas agree on a new one after the store was emptied. */
  readonly #recent = new Recent<Uint8Array>();

  constructor(context: Context, audience: string) {
    this.#context = context;
    this.#audience = audience;
  }

  /** Without `seconds`, it does not expire. */
  async sign(kind: Kind, claims: object, seconds?: number): Promise<string> {
    const jwt = new SignJWT({ ...claims })
      .setProtectedHeader({ alg: 'HS256', typ: kind })
      .setAudience(this.#audience);
    if (seconds) jwt.setExpirationTime(Math.ceil(Date.now() / 1000) + seconds);
    return jwt.sign(await this.readKey());
  }

  /** Resolves to nothing for a text that is not ours, is of another kind, or has expired. */
  async verify<Claims>(kind: Kind, text: string): Promise<(Claims & JWTPayload) | undefined> {
    const expected = { typ: kind, audience: this.#audience, algorithms: ['HS256'] };
    try {
      return (await jwtVerify<Claims>(text, () => this.readKey(), expected)).payload;
    } catch (error) {
      if (error instanceof errors.JOSEError) return undefined;
      throw error;
    }
  }

  readKey(): Promise<Uint8Array> {
    return this.#recent.read('', async () => {
      const store = await this.#context.secretStore();
      for (;;) {
        const text = await store.get(SIGNING_KEY).catch((error) => {
          if (CapsmithError.from(error).code !== 'misconfigured') throw error;
          throw new CapsmithError(
            'misconfigured',
            `The stored sign-ins cannot be decrypted, because STORE_KEY is not the one that they were written with. Restore it, or sign everyone out with "${this.#context.app.name} mcp revoke-all".`,
          );
        });
        if (text) return base64url.decode(text);
        await store.set(SIGNING_KEY, makeSecret(), { ifAbsent: true });
      }
    });
  }
}
