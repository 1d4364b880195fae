// Tells pages and items apart without keeping them. It guards against slips, not against attacks.
import { isRecord } from '../../runtime/core/json.js';

const ID = /^_?(?:id|uuid|guid|gid|sid|key)$/i;

/** Two 32-bit multiplicative hashes. Web Crypto has no digest that can be had without waiting. */
export function digestOf(text: string): string {
  let [one, other] = [0x811c9dc5, text.length];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    one = Math.imul(one ^ code, 0x01000193);
    other = Math.imul(other + code, 0x5bd1e995);
    other ^= other >>> 15;
  }
  return `${(one >>> 0).toString(36)}-${(other >>> 0).toString(36)}`;
}

export function idOf(item: unknown): unknown {
  return isRecord(item) ? Object.entries(item).find(([name]) => ID.test(name))?.[1] : undefined;
}
