// The result that a call makes of its successful reply.
import { CapsmithError } from '../../core/error.js';
import { jsonResult, type Result, withMeta } from '../../core/result.js';
import { mapItems } from '../../core/stream.js';
import type { ReplyContext, ReplyReader } from '../hooks.js';
import { DEFAULT_ACCEPT } from '../media-type.js';
import { REPLY_HEAD } from '../state.js';
import { getHeader, getUrl, isSuccess, type Reply } from '../transport/reply.js';
import { readBody } from './body.js';
import { addWriteOutcome, createFailure } from './failure.js';
import { describeHead, readHeaders } from './head.js';

const NOT_MODIFIED = 'It has not changed since the version that you named, so no data was sent.';

/** RFC 9110, 15.4.5: to a read with a condition, 304 is an answer too. */
export const isAnswer = ({ status, request: { headers } }: Reply, mutates: boolean): boolean =>
  isSuccess(status) ||
  (status === 304 &&
    !mutates &&
    (headers.has('if-none-match') || headers.has('if-modified-since')));

export async function receive(
  reply: Reply,
  context: ReplyContext,
  readers: readonly ReplyReader[],
): Promise<Result> {
  const { call, api, endpoint } = context;
  const fail = (thrown: unknown): CapsmithError => {
    const error = CapsmithError.from(thrown);
    return call.capability.mutates ? addWriteOutcome(error, reply) : error;
  };
  const read = (index: number): Promise<Result> =>
    readers[index]?.read(reply, context, () => read(index + 1)) ??
    (reply.fault
      ? Promise.reject(createFailure(reply))
      : readBody(reply, endpoint.accept ?? DEFAULT_ACCEPT, api.charset));
  try {
    const body =
      reply.status === 304 ? withMeta(jsonResult(null), { notes: [NOT_MODIFIED] }) : await read(0);
    const meta = describeHead(reply, endpoint.reply?.headers);
    const result = meta ? withMeta({ ...body, meta }, body.meta ?? {}) : body;
    return REPLY_HEAD.set(
      mapItems(result, (item) => item, fail),
      {
        status: reply.status,
        url: () => getUrl(reply.request),
        header: (name) => getHeader(reply, name.toLowerCase()),
        headers: () => readHeaders(reply),
      },
    );
  } catch (thrown) {
    throw fail(thrown);
  }
}
