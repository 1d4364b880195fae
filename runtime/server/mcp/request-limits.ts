import { CapsmithError } from '../../core/error.js';
import { assertJsonLimits } from '../../core/json-limits.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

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
