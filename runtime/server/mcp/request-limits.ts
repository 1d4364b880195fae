// How large and how deep a request may be, on every transport.
import { constants } from 'node:buffer';
import type { Environment } from '../../core/call.js';
import { integerSetting } from '../../core/config/settings.js';
import { CapsmithError } from '../../core/error.js';
import { assertJsonLimits } from '../../core/json-limits.js';

/** Room for a file of 70 MB in base64. */
const DEFAULT_MAX_BYTES = 100 * 1024 * 1024;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function maxRequestBytes(env: Environment): number {
  return integerSetting(
    env,
    'MAX_REQUEST_BYTES',
    DEFAULT_MAX_BYTES,
    1,
    constants.MAX_STRING_LENGTH,
  );
}

export function tooManyBytes(most: number): CapsmithError {
  return new CapsmithError(
    'too_large',
    `The request is over ${most} bytes. Send less, or have the operator raise MAX_REQUEST_BYTES.`,
  );
}

/** A bare integer past 2^53 comes out rounded, and the router refuses it. */
export function parseRequest(bytes: Uint8Array): unknown {
  try {
    const text = utf8.decode(bytes);
    assertJsonLimits(text);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof CapsmithError) throw error;
    // The parser's own words quote a piece of the text, which could be half of a secret.
    const position = / at position \d+/.exec(String(error))?.[0] ?? '';
    throw new CapsmithError(
      'invalid_arguments',
      `The request is not valid JSON${position}. Send one JSON object, in UTF-8.`,
    );
  }
}
