// A reply as a file, for a call that has somewhere to save one.
import { CapsmithError } from '../../core/error.js';
import type { Download, FileSink } from '../../core/files.js';
import { dataOf, type Result } from '../../core/result.js';
import { BYTES_TYPE, essenceOf, isJsonType } from '../media-type.js';
import { percentDecode } from '../request/percent.js';
import { headerOf, type Reply } from '../transport/exchange.js';
import { failureOf } from './failure.js';
import { headerText } from './head.js';
import type { Receiving } from './receive.js';
import { startsLikeJson } from './reply.js';
import { contentTypeOf, declaredEncoding } from './text.js';

const PARAMETER = /;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]*))/g;

/** RFC 6266. `filename*` wins, and is in UTF-8 wherever it matters. */
function filenameIn(disposition: string): string | undefined {
  const values = new Map<string, string>();
  for (const [, name = '', quoted, bare = ''] of `;${disposition}`.matchAll(PARAMETER))
    values.set(name.toLowerCase(), quoted?.replace(/\\(["\\])/g, '$1') ?? bare.trim());
  const extended = /^utf-8'[^']*'(.+)/i.exec(values.get('filename*') ?? '')?.[1];
  return extended ? percentDecode(extended) : values.get('filename') || undefined;
}

function describe(reply: Reply, isJson: boolean): Omit<Download, 'size'> {
  const disposition = headerText(headerOf(reply, 'content-disposition') ?? '');
  const named = filenameIn(disposition);
  const isAttachment = /^\s*attachment/i.test(disposition);
  const [path = ''] = reply.request.target.split('?', 1);
  const lastSegment = percentDecode(path.slice(path.lastIndexOf('/') + 1));
  return {
    // Some frameworks put one of the two on all their JSON, to keep browsers from running it.
    isDeclared: isJson ? isAttachment && Boolean(named) : isAttachment || Boolean(named),
    filename:
      named ?? (/.\.(?!php|aspx?|jsp|cgi)[a-z]\w*$/i.test(lastSegment) ? lastSegment : undefined),
    contentType: contentTypeOf(reply) || BYTES_TYPE,
  };
}

/** The call's sink, unless its reply is wanted as data. */
export function sinkOf({ call, plan }: Receiving): FileSink | undefined {
  return call.needsData || call.capability.paging || plan.endpoint.reply?.format
    ? undefined
    : call.sink;
}

/** Whether a large reply, of which `reply.body` is the start, goes to the sink. */
export function isSaved(reply: Reply, sink: FileSink, charset?: string): boolean {
  const type = contentTypeOf(reply);
  const isLabelledJson = isJsonType(type);
  const encoding = declaredEncoding(reply, /^text\//i.test(type) ? charset : undefined) ?? 'utf-8';
  // Secrets are looked for in the bytes, where UTF-16 would hide them.
  if (encoding.startsWith('utf-16') || sink.takes?.(reply.body) === false) return false;
  if (describe(reply, isLabelledJson).isDeclared) return true;
  return !isLabelledJson && !startsLikeJson(reply.body) && encoding === 'utf-8';
}

export function withDownload(result: Result, reply: Reply): Result {
  const { body: bytes } = reply;
  const described = describe(reply, isJsonType(contentTypeOf(reply)));
  return { ...result, download: { ...described, size: bytes.length, bytes, data: dataOf(result) } };
}

/** Writes a reply's `chunks` to the sink, and fails unless they are all of it. */
export async function saveReply(
  reply: Reply,
  sink: FileSink,
  receiving: Receiving,
): Promise<Result> {
  const { call } = receiving;
  let size = 0;
  async function* whole(): AsyncGenerator<Uint8Array> {
    for await (const chunk of call.deadline.renewedBy(reply.chunks ?? [])) {
      size += chunk.length;
      if (size > sink.maxBytes)
        throw new CapsmithError(
          'api_error',
          `The file is too large: over ${sink.maxBytes} bytes. Ask for less, or raise MAX_FILE_BYTES.`,
        );
      yield chunk;
    }
    if (reply.fault) throw failureOf(reply);
  }
  // A sink that fails before it reads anything would leave the connection waiting.
  await sink.write(whole()).catch((thrown) => {
    call.deadline.cancel();
    const { code, message } = CapsmithError.from(thrown);
    throw code === 'internal' ? new Error(`The file could not be saved: ${message}`) : thrown;
  });
  const download = { ...describe(reply, isJsonType(contentTypeOf(reply))), size };
  const contentType = essenceOf(download.contentType);
  return { kind: 'bytes', bytes: new Uint8Array(), contentType, download };
}
