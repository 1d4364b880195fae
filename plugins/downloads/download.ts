// A reply as a file, for a call that has somewhere to save one.

import {
  BYTES_TYPE,
  createFailure,
  findEncoding,
  getContentType,
  isJsonType,
  percentDecode,
  type Reply,
  readEssence,
  readHeader,
  startsLikeJson,
} from '../../runtime/client/index.js';
import {
  CapsmithError,
  type Deadline,
  type Download,
  type FileSink,
  getData,
  type Result,
} from '../../runtime/core/index.js';

/** How much of a reply shows what it is. */
const START_BYTES = 256 * 1024;
const PARAMETER = /;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]*))/g;

/** RFC 6266. `filename*` wins, and is in UTF-8 wherever it matters. */
function readFilename(disposition: string): string | undefined {
  const values = new Map<string, string>();
  for (const [, name = '', quoted, bare = ''] of `;${disposition}`.matchAll(PARAMETER))
    values.set(name.toLowerCase(), quoted?.replace(/\\(["\\])/g, '$1') ?? bare.trim());
  const extended = /^utf-8'[^']*'(.+)/i.exec(values.get('filename*') ?? '')?.[1];
  return extended ? percentDecode(extended) : values.get('filename') || undefined;
}

function describeFile(reply: Reply): Omit<Download, 'size'> {
  const disposition = readHeader(reply, 'content-disposition');
  const named = readFilename(disposition);
  const isAttachment = /^\s*attachment/i.test(disposition);
  const [path = ''] = reply.request.target.split('?', 1);
  const lastSegment = percentDecode(path.slice(path.lastIndexOf('/') + 1));
  return {
    // Some frameworks put one of the two on all their JSON, to keep browsers from running it.
    isDeclared: isJsonType(getContentType(reply))
      ? isAttachment && Boolean(named)
      : isAttachment || Boolean(named),
    filename:
      named ?? (/.\.(?!php|aspx?|jsp|cgi)[a-z]\w*$/i.test(lastSegment) ? lastSegment : undefined),
    contentType: getContentType(reply) || BYTES_TYPE,
  };
}

/** Whether a large reply, of which `reply.body` is the start, goes to the sink. */
export function isSaved(reply: Reply, sink?: FileSink, charset?: string): boolean {
  if (!sink) return false;
  const type = getContentType(reply);
  const encoding = findEncoding(reply, /^text\//i.test(type) ? charset : undefined) ?? 'utf-8';
  // Secrets are looked for in the bytes, where UTF-16 would hide them.
  if (encoding.startsWith('utf-16') || sink.takes?.(reply.body.subarray(0, START_BYTES)) === false)
    return false;
  if (describeFile(reply).isDeclared) return true;
  return !isJsonType(type) && !startsLikeJson(reply.body) && encoding === 'utf-8';
}

export function withDownload(result: Result, reply: Reply): Result {
  const { body: bytes } = reply;
  return {
    ...result,
    download: { ...describeFile(reply), size: bytes.length, bytes, data: getData(result) },
  };
}

/** Writes a reply's start and its `chunks` to the sink, and fails unless they are all of it. */
export async function saveReply(reply: Reply, sink: FileSink, deadline: Deadline): Promise<Result> {
  let size = 0;
  function count(chunk: Uint8Array): Uint8Array {
    size += chunk.length;
    if (size <= sink.maxBytes) return chunk;
    throw new CapsmithError(
      'api_error',
      `The file is too large: over ${sink.maxBytes} bytes. Ask for less, or raise MAX_FILE_BYTES.`,
    );
  }
  async function* whole(): AsyncGenerator<Uint8Array> {
    for (const chunks of [[reply.body], reply.chunks ?? []])
      for await (const chunk of deadline.renewedBy(chunks)) yield count(chunk);
    if (reply.fault) throw createFailure(reply);
  }
  // A sink that fails before it reads anything would leave the connection waiting.
  await sink.write(whole()).catch((thrown) => {
    deadline.cancel();
    const { code, message } = CapsmithError.from(thrown);
    throw code === 'internal' ? new Error(`The file could not be saved: ${message}`) : thrown;
  });
  const download = { ...describeFile(reply), size };
  const contentType = readEssence(download.contentType);
  return { kind: 'bytes', bytes: new Uint8Array(), contentType, download };
}
