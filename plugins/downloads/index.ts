// Gives a reply as a file, and sends a large one straight to the call's sink.
import { REPLY_READERS, type ReplyContext } from '../../runtime/client/index.js';
import { definePlugin, FILE_SINK, type FileSink } from '../../runtime/core/index.js';
import { isSaved, saveReply, withDownload } from './download.js';

/** The call's sink, unless its reply is wanted as data. */
const findSink = ({ call, endpoint }: ReplyContext): FileSink | undefined =>
  call.capability.paging || endpoint.reply?.format ? undefined : FILE_SINK.get(call);

export const downloads = definePlugin({
  name: 'downloads',
  setUp(context) {
    context.provide(REPLY_READERS, {
      chooseStreaming: (reply, asked) =>
        reply.body.length > 0 && isSaved(reply, findSink(asked), asked.api.charset)
          ? 'passed on'
          : undefined,
      read(reply, asked, next) {
        const sink = findSink(asked);
        if (!sink) return next();
        return reply.chunks
          ? saveReply(reply, sink, asked.call.deadline)
          : next().then((result) => withDownload(result, reply));
      },
    });
  },
});
