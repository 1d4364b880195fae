// Turns a result into MCP content that fits a model's context.

import { readEssence } from '../client/media-type.js';
import { toBase64 } from '../core/bytes.js';
import type { Capability } from '../core/declarations.js';
import { WRITE_NOTES } from '../core/error.js';
import { stringifyJson } from '../core/json.js';
import { getData, type Meta, type Result } from '../core/result.js';
import { stringifyWithin } from '../core/write-json.js';
import { type Cut, cutData, type Omission } from './cut.js';
import { RESOURCE } from './hooks.js';

type Content =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType: string; blob: string } }
  | { type: 'resource_link'; uri: string; name: string; mimeType: string; size: number };

export type ToolResult = { content: Content[] };

type Subject = Pick<Capability, 'mutates'> & { cutAdvice?: string };

/** The same call with these arguments laid over its own gives what comes next. */
export interface NextPage {
  url?: string | undefined;
  arguments: Record<string, unknown>;
}

/** How a list goes on from a result that is shown whole, and from one that is cut. */
export interface Continuation {
  next: NextPage | undefined;
  afterCut(cut: Cut): Promise<{
    cut: Cut;
    next?: NextPage | undefined;
    hidesHeader?: (name: string) => boolean;
  }>;
}

/** Clients refuse a whole result that holds an image of any other type. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
/** The strictest client takes 1,048,576 characters in all. Some are left for what stands beside. */
const MAX_MEDIA_BYTES = ((1_048_576 - 8192) * 3) / 4;
const MAX_LISTED_OMISSIONS = 8;

const text = (value: string): Content => ({ type: 'text', text: value });

function writeAdvice(
  kind: Result['kind'],
  { mutates, cutAdvice }: Subject,
  goesOn: boolean,
  first?: Omission,
): string {
  if (cutAdvice) return cutAdvice;
  if (mutates) return `${WRITE_NOTES.done} To see the rest, call a capability that reads it.`;
  if (kind !== 'json') return 'Ask for less, or use the CLI, which never cuts.';
  const filter = 'jmespath, which sees the whole reply, to pick fields or a part';
  if (goesOn)
    return `For the next items, call again with nextPage's arguments. Or start again with ${filter}.`;
  const slice =
    first?.unit === 'items'
      ? `, such as ${first.path.replace('@', '')}[${first.kept}:${first.kept * 2}] for the next items`
      : '';
  return `Call again with ${filter}${slice}.`;
}

function withoutHeaders(
  meta: Meta | undefined,
  hides?: (name: string) => boolean,
): Meta | undefined {
  if (!meta?.headers || !hides) return meta;
  const shown = Object.entries(meta.headers).filter(([name]) => !hides(name));
  return { ...meta, headers: Object.fromEntries(shown) };
}

async function cutResult(
  result: Exclude<Result, { kind: 'bytes' }>,
  subject: Subject,
  limit: number,
  continuation?: Continuation,
): Promise<string> {
  // The note's own length depends on the cut, so make room for it until both fit.
  for (let room = limit - 500; ; ) {
    const plain = cutData(getData(result), room);
    const { cut, next, hidesHeader } = (await continuation?.afterCut(plain)) ?? { cut: plain };
    const leftOut = cut.omissions
      .slice(0, MAX_LISTED_OMISSIONS)
      .map((omission) => ({ ...omission, path: omission.path.slice(0, 100) }));
    const unlisted = cut.omissions.length - leftOut.length;
    const more = unlisted > 0 ? ` ${unlisted} more values were shortened.` : '';
    const advice = writeAdvice(result.kind, subject, Boolean(next), leftOut[0]);
    const note = `The reply is over ${limit} characters, so part of it was left out.${more} ${advice}`;
    const meta = withoutHeaders(result.meta, hidesHeader);
    const reply = stringifyJson({
      truncated: { note, leftOut },
      ...meta,
      nextPage: next,
      data: cut.data,
    });
    if (reply.length <= limit) return reply;
    if (room <= 0) {
      const brief = `The reply is over ${limit} characters, so it was left out.`;
      return stringifyJson({
        truncated: { note: `${brief} ${writeAdvice(result.kind, subject, false)}` },
      });
    }
    room = Math.max(0, room - Math.max(reply.length - limit, Math.ceil(limit / 40)));
  }
}

/** Of a file that was saved, only what a model can look at or listen to is shown too. */
function presentBytes(
  result: Extract<Result, { kind: 'bytes' }>,
  subject: Subject,
  limit: number,
): Content | undefined {
  const { bytes, contentType } = result;
  const resource = RESOURCE.get(result);
  const mimeType = readEssence(contentType).replace(/^image\/jpg$/, 'image/jpeg');
  const isAudio = mimeType.startsWith('audio/');
  const type = IMAGE_TYPES.includes(mimeType) ? 'image' : isAudio ? 'audio' : undefined;
  const isWhole = bytes.length === resource?.size;
  if (resource && !(type && isWhole && bytes.length <= MAX_MEDIA_BYTES)) return undefined;
  if (bytes.length > (type ? MAX_MEDIA_BYTES : (limit * 3) / 4)) {
    const advice = subject.mutates
      ? WRITE_NOTES.done
      : 'The CLI can save it to a file, and so can this server if MCP_FILES_DIR is set.';
    return text(
      JSON.stringify({
        truncated: {
          note: `The reply, ${bytes.length} bytes of ${mimeType}, is too large and was left out. ${advice}`,
        },
      }),
    );
  }
  const base64 = toBase64(bytes);
  if (type) return { type, data: base64, mimeType };
  return { type: 'resource', resource: { uri: 'capsmith:reply', mimeType, blob: base64 } };
}

/** The data comes first. What the model should know beside it is a second block. */
export async function presentResult(
  result: Result,
  subject: Subject,
  limit: number,
  continuation?: Continuation,
): Promise<ToolResult> {
  const nextPage = continuation?.next;
  const meta = result.meta || nextPage ? { ...result.meta, nextPage } : undefined;
  const metaText = meta ? stringifyJson(meta) : '';
  const beside = meta ? [text(metaText)] : [];
  const resource = RESOURCE.get(result);
  const link: Content[] = resource ? [{ type: 'resource_link', ...resource }] : [];
  if (result.kind === 'bytes') {
    const shown = presentBytes(result, subject, limit);
    return { content: [...(shown ? [shown] : []), ...link, ...beside] };
  }
  const whole = result.kind === 'text' ? result.text : stringifyWithin(result.data, limit);
  if (whole === undefined || whole.length + metaText.length >= limit)
    return { content: [text(await cutResult(result, subject, limit, continuation)), ...link] };
  return { content: [text(whole), ...beside, ...link] };
}
