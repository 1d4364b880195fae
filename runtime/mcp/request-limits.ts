import { CapsmithError } from '../core/error.js';
import { parseJson } from '../core/json.js';
import { exactNumber } from '../core/numbers.js';
import { assertJsonLimits } from '../core/read-json.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function tooManyBytes(most: number): CapsmithError {
  return new CapsmithError(
    'too_large',
    `The request is over ${most} bytes. Send less, or have the operator raise MAX_REQUEST_BYTES.`,
  );
}

/** An integer that spells a double may have been rounded by the client, so the router gets that. */
function readNumber(digits: string): unknown {
  const [exact, double] = [exactNumber(digits), Number(digits)];
  const mayBeRounded =
    typeof exact === 'bigint' &&
    Number.isFinite(double) &&
    (String(double) === digits || BigInt(double) === exact);
  return mayBeRounded ? double : exact;
}

/** Numbers keep every digit. */
export function parseRequest(bytes: Uint8Array): unknown {
  try {
    const text = utf8.decode(bytes);
    assertJsonLimits(text);
    return parseJson(text, readNumber);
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
