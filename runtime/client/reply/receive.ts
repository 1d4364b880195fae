// The result that a call makes of its successful reply.
import { CapsmithError } from '../../core/error.js';
import { FILE_SINK, type FileSink } from '../../core/files.js';
import { jsonResult, type Result, withMeta } from '../../core/result.js';
import { mapItems } from '../../core/stream.js';
import type { ReplyContext, ReplyReader } from '../hooks.js';
import { DEFAULT_ACCEPT } from '../request/request.js';
import { REPLY_HEAD } from '../state.js';
import { headerOf, type Reply, urlOf } from '../transport/reply.js';
import { readBody } from './body.js';
import { saveReply, withDownload } from './download.js';
import { addWriteOutcome, failureOf } from './failure.js';
import { assertNoWebPage } from './web-page.js';

const NOT_MODIFIED = 'It has not changed since the version that you named, so no data was sent.';

/** The call's sink, unless its reply is wanted as data. */
export const findSink = ({ call, endpoint }: ReplyContext): FileSink | undefined =>
  call.capability.paging || endpoint.reply?.format ? undefined : FILE_SINK.get(call);

/** RFC 9110, 15.4.5: to a read with a condition, 304 is an answer. */
export const isNotModified = (
  { status, request: { headers } }: Reply,
  { call }: ReplyContext,
): boolean =>
  status === 304 &&
  !call.capability.mutates &&
  (headers.has('if-none-match') || headers.has('if-modified-since'));

async function readPlainly(reply: Reply, context: ReplyContext): Promise<Result> {
  const { call, api, endpoint } = context;
  const sink = findSink(context);
  if (sink && reply.chunks) return saveReply(reply, sink, call.deadline);
  if (reply.fault) throw failureOf(reply);
  const result = await readBody(reply, endpoint.accept ?? DEFAULT_ACCEPT, api.charset);
  if (result.kind === 'text') assertNoWebPage(reply, result.text, context);
  return sink ? withDownload(result, reply) : result;
}

export async function receive(
  reply: Reply,
  context: ReplyContext,
  readers: readonly ReplyReader[],
): Promise<Result> {
  const fail = (thrown: unknown): CapsmithError => {
    const error = CapsmithError.from(thrown);
    return context.call.capability.mutates ? addWriteOutcome(error, reply) : error;
  };
  const read = async (index: number): Promise<Result> =>
    readers[index]?.read(reply, context, () => read(index + 1)) ?? readPlainly(reply, context);
  try {
    const result =
      reply.status === 304 ? withMeta(jsonResult(null), { notes: [NOT_MODIFIED] }) : await read(0);
    return REPLY_HEAD.with(
      mapItems(result, (item) => item, fail),
      {
        status: reply.status,
        url: () => urlOf(reply.request),
        header: (name) => headerOf(reply, name.toLowerCase()),
      },
    );
  } catch (thrown) {
    throw fail(thrown);
  }
}
