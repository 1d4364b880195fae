// Reads JSON Lines, server-sent events and watches as lists.
import {
  getContentType,
  isJsonType,
  REPLY_READERS,
  type Reply,
  type ReplyContext,
  readSequence,
} from '../../runtime/client/index.js';
import { definePlugin, jsonResult, WANTS_ITEMS } from '../../runtime/core/index.js';

const WATCH_TYPE = /;\s*stream=watch/i;

/**
 * Kubernetes labels a watch as plain JSON, and with one event it is. So the request must tell: to an
 * operation that can watch, it has `watch` in its query or its path, or has no way to say it.
 */
function isWatch({ request }: Reply, { endpoint }: ReplyContext): boolean {
  const takes = (name: string): boolean =>
    endpoint.parameters.some((each) => each.in === 'query' && each.name === name);
  if (!WATCH_TYPE.test(endpoint.accept ?? '') && !(takes('watch') && takes('resourceVersion')))
    return false;
  const isAsked = /[?&]watch=(?!(?:false|0)(?:&|$))/i.test(request.target);
  return isAsked || endpoint.path.includes('/watch/') || !takes('watch');
}

function findSequence(reply: Reply, context: ReplyContext): 'values' | 'events' | undefined {
  const type = getContentType(reply);
  const format = context.endpoint.reply?.format;
  if (format === 'lines' || format === 'events') return format === 'lines' ? 'values' : format;
  if (reply.request.method === 'HEAD') return undefined;
  const isValues = isJsonType(type) && (WATCH_TYPE.test(type) || isWatch(reply, context));
  return isValues ? 'values' : readSequence(type);
}

/** A page of a list is read whole, to see whether another follows. A watch has no pages. */
const isPassedOn = (reply: Reply, context: ReplyContext): boolean =>
  Boolean(WANTS_ITEMS.get(context.call)) &&
  (!context.call.capability.paging || isWatch(reply, context));

export const streams = definePlugin({
  name: 'streams',
  setUp(context) {
    const load = () => import('./list.js');
    const maxBytes = context.config.MAX_REPLY_BYTES;
    context.provide(REPLY_READERS, {
      chooseStreaming: (reply, asked) =>
        findSequence(reply, asked) && (isPassedOn(reply, asked) ? 'passed on' : 'collected'),
      async read(reply, asked, next) {
        const sequence = reply.chunks && findSequence(reply, asked);
        if (sequence) {
          const { collectItems, passItems } = await load();
          if (!isPassedOn(reply, asked)) return collectItems(reply, sequence, asked, maxBytes);
          return { ...jsonResult([]), items: passItems(reply, sequence, asked, maxBytes) };
        }
        if (reply.chunks || !isJsonType(getContentType(reply))) return next();
        // What is labelled as JSON may turn out to be several values, or to go on after the first.
        const result = reply.fault?.code === 'timeout' ? undefined : await next();
        if (result && result.kind !== 'text') return result;
        return (await (await load()).readUnlabelled(reply, asked)) ?? result ?? next();
      },
    });
  },
});
