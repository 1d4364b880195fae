// Reads a request's JSON within the limits of size.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isJsonContentType } from '@modelcontextprotocol/server';
import type { Config } from '../core/config/config.js';
import { CapsmithError } from '../core/error.js';
import { parseRequest, tooManyBytes } from './mcp/request-limits.js';
import { Refusal } from './reply.js';

/** All unanswered requests together may hold this many times what one may. */
const FULL_REQUESTS_AT_ONCE = 4;

export function createBodyReader(
  config: Config,
): (request: IncomingMessage, response: ServerResponse) => Promise<unknown> {
  const most = config.MAX_REQUEST_BYTES;
  let held = 0;

  const collect = (request: IncomingMessage, response: ServerResponse): Promise<Buffer> =>
    new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let length = 0;
      const fail = (error: CapsmithError): void => {
        request.off('data', keep);
        chunks.length = 0;
        reject(error);
      };
      const keep = (chunk: Buffer): void => {
        chunks.push(chunk);
        length += chunk.length;
        held += chunk.length;
        if (length > most) fail(tooManyBytes(most));
        else if (held > most * FULL_REQUESTS_AT_ONCE)
          fail(
            new CapsmithError(
              'overloaded',
              'Too many large requests are in flight, so this one was not run. Try again shortly.',
            ),
          );
      };
      const cutOff = (): void => fail(new CapsmithError('cancelled', 'The request was cut off.'));
      if (request.destroyed) return cutOff();
      request.on('data', keep).on('error', cutOff);
      request.on('end', () =>
        resolve(chunks.length === 1 ? (chunks.pop() as Buffer) : Buffer.concat(chunks.splice(0))),
      );
      response.on('close', () => {
        request.off('data', keep);
        held -= length;
      });
    });

  return async (request, response) => {
    const {
      'content-type': type,
      'content-length': length,
      'content-encoding': encoding = 'identity',
    } = request.headers;
    if ((type !== 'application/json' && !isJsonContentType(type)) || encoding !== 'identity')
      throw new Refusal(
        'invalid_arguments',
        'Send the body as uncompressed JSON, with Content-Type: application/json.',
        { status: 415 },
      );
    if (Number(length) > most) throw tooManyBytes(most);
    return parseRequest(await collect(request, response));
  };
}
