// Reads a request's JSON within the limits of size.
import { readEssence } from '../client/media-type.js';
import { concatBytes } from '../core/bytes.js';
import type { Config } from '../core/config/config.js';
import { CapsmithError } from '../core/error.js';
import { parseRequest, tooManyBytes } from '../mcp/request-limits.js';
import { type HttpRequest, Refusal } from './http.js';

/** All unanswered requests together may hold this many times what one may. */
const FULL_REQUESTS_AT_ONCE = 4;

function assertJson(request: HttpRequest): void {
  const isPlain = (request.header('content-encoding') ?? 'identity') === 'identity';
  if (isPlain && readEssence(request.header('content-type') ?? '') === 'application/json') return;
  throw new Refusal(
    'invalid_arguments',
    'Send the body as uncompressed JSON, with Content-Type: application/json.',
    { status: 415 },
  );
}

export function createBodyReader(config: Config): (request: HttpRequest) => Promise<unknown> {
  const max = config.MAX_REQUEST_BYTES;
  let held = 0;

  return async (request) => {
    assertJson(request);
    if (Number(request.header('content-length')) > max) throw tooManyBytes(max);
    const chunks: Uint8Array[] = [];
    let length = 0;
    try {
      await request.readBody((chunk) => {
        chunks.push(chunk);
        length += chunk.length;
        held += chunk.length;
        if (length > max) throw tooManyBytes(max);
        if (held > max * FULL_REQUESTS_AT_ONCE)
          throw new CapsmithError(
            'overloaded',
            'Too many large requests are in flight, so this one was not run. Try again shortly.',
          );
      });
      return parseRequest(chunks.length === 1 && chunks[0] ? chunks[0] : concatBytes(chunks));
    } finally {
      chunks.length = 0;
      request.onClose(() => {
        held -= length;
      });
    }
  };
}
