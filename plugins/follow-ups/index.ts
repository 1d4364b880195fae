// Names the capability and arguments that read what a 202 or a Location points to.
import {
  getAddressHeader,
  REPLY_READERS,
  type Reply,
  type ReplyContext,
} from '../../runtime/client/index.js';
import {
  type Context,
  definePlugin,
  isRecord,
  type Result,
  withMeta,
} from '../../runtime/core/index.js';
import { findFollowUp } from './follow-up.js';

/** Where a job or a new thing is, best first. */
const HEADERS = ['operation-location', 'azure-asyncoperation', 'location', 'odata-entityid'];
/** A 202 with no such header often gives the job's address in its body. */
const JOB_FIELD =
  /^(?:(?:status|poll(?:ing)?|monitor|job|task|operation)[-_]?(?:ur[il]|link|href)|location)$/i;

async function addFollowUp(
  context: Context,
  result: Result,
  reply: Reply,
  asked: ReplyContext,
): Promise<Result> {
  const data = reply.status === 202 && result.kind === 'json' && result.data;
  const fields = Object.entries(isRecord(data) ? data : {}).filter(([key]) => JOB_FIELD.test(key));
  const inHeaders = HEADERS.map((name) => getAddressHeader(reply, name));
  for (const link of [...inHeaders, ...fields.map(([, value]) => value)]) {
    const followUp = typeof link === 'string' && (await findFollowUp(context, link, reply, asked));
    if (followUp) return withMeta(result, { followUp });
  }
  return result;
}

export const followUps = definePlugin({
  name: 'follow-ups',
  setUp(context) {
    context.provide(REPLY_READERS, {
      read(reply, asked, next) {
        const leadsOn = reply.status === 202 || HEADERS.some((name) => reply.headers[name]);
        if (!leadsOn || !asked.call.capability.endpoint) return next();
        return next().then((result) => addFollowUp(context, result, reply, asked));
      },
    });
  },
});
