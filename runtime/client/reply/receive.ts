// How one call takes in its successful reply, and the result that it makes of it.

import type { RoutedCall } from '../../core/call.js';
import type { Catalog } from '../../core/catalog.js';
import type { Api } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { type Result, withMeta } from '../../core/result.js';
import { mapItems } from '../../core/stream.js';
import type { ReplyFormat } from '../hooks.js';
import { type Sequence, sequenceOf } from '../media-type.js';
import type { Plan } from '../request/plan.js';
import { REPLY_HEAD } from '../state.js';
import { headerOf, type Intake, type Reply, urlOf } from '../transport/exchange.js';
import { isSaved, saveReply, sinkOf, withDownload } from './download.js';
import { allHeadersOf, headOf, LEADING_HEADERS } from './head.js';
import { resultOfBody } from './reply.js';
import { contentTypeOf } from './text.js';

export interface Receiving {
  call: RoutedCall;
  plan: Plan;
  api: Api;
  maxBytes: number;
  formats: readonly ReplyFormat[];
  /** Gives every header, for a handler that asked. */
  withHeaders?: boolean;
}

function sequenceIn(reply: Reply, { endpoint }: Plan): Sequence | undefined {
  const format = endpoint.reply?.format;
  if (format === 'lines' || format === 'events') return format;
  return reply.request.method === 'HEAD' ? undefined : sequenceOf(contentTypeOf(reply));
}

export function intakeOf(receiving: Receiving): Intake {
  const { call, plan, api } = receiving;
  const sink = sinkOf(receiving);
  return {
    caller: call.caller.name,
    isStreamed: (reply) => sequenceIn(reply, plan) !== undefined,
    isPassedOn: call.stream,
    isSaved: sink && ((reply) => isSaved(reply, sink, api.charset)),
    hold: call.onceAnswered,
  };
}

async function bodyOf(reply: Reply, receiving: Receiving): Promise<Result> {
  const { call, plan, api } = receiving;
  const sequence = reply.chunks && sequenceIn(reply, plan);
  if (sequence) {
    const { collectItems, streamItems } = await import('./list.js');
    if (!call.stream) return collectItems(reply, sequence, receiving);
    return mapItems(
      { kind: 'json', data: [], items: streamItems(reply, sequence, receiving) },
      (item) => item,
      (thrown) => failureAfterSuccess(thrown, call),
    );
  }
  const sink = sinkOf(receiving);
  if (sink && reply.chunks) return saveReply(reply, sink, receiving);
  const result = await resultOfBody(reply, {
    accept: plan.accept,
    charset: api.charset,
    settings: plan.endpoint.reply,
    format: receiving.formats.find(({ format }) => format === plan.endpoint.reply?.format),
  });
  return sink ? withDownload(result, reply) : result;
}

/** The API has accepted the request, so a write that fails from here on was still done. */
function failureAfterSuccess(thrown: unknown, { capability }: RoutedCall): CapsmithError {
  const error = CapsmithError.from(thrown);
  return capability.mutates ? error.afterWrite('done') : error;
}

/** The reply with its status and headers. With a catalog, it also names its follow-up. */
export async function receive(
  reply: Reply,
  receiving: Receiving,
  catalog?: Catalog,
): Promise<Result> {
  const { call, plan } = receiving;
  try {
    const result = REPLY_HEAD.with(await bodyOf(reply, receiving), {
      status: reply.status,
      url: () => urlOf(reply.request),
      header: (name) => headerOf(reply, name.toLowerCase()),
    });
    const head = receiving.withHeaders
      ? { status: reply.status, headers: allHeadersOf(reply) }
      : headOf(reply, plan.endpoint.reply?.headers);
    if (!head) return result;
    const leadsOn = reply.status === 202 || LEADING_HEADERS.some((name) => head.headers?.[name]);
    if (!catalog || !leadsOn) return withMeta(result, head);
    const { followUpOf } = await import('./follow-up.js');
    const followUp = await followUpOf(reply, result, receiving, catalog);
    return withMeta(result, followUp ? { ...head, followUp } : head);
  } catch (thrown) {
    throw failureAfterSuccess(thrown, call);
  }
}
