// Turns a result into MCP content that fits a model's context.

import { essenceOf } from '../client/media-type.js';
import { toBase64 } from '../core/bytes.js';
import type { Capability, JsonSchema } from '../core/declarations.js';
import { stringifyJson } from '../core/json.js';
import { dataOf, type Result, WRITE_WAS_DONE } from '../core/result.js';
import { typesOf } from '../core/schema/walk.js';
import { cutToFit, type Omission } from './cut.js';

type Content =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType: string; blob: string } };

export type ToolResult = { content: Content[] };

type Subject = Pick<Capability, 'mutates' | 'paging' | 'endpoint'> & {
  input?: Capability['input'];
};

/** Clients hand images and audio to the model as media, not as text, and refuse larger ones. */
const MAX_MEDIA_BYTES = 5_000_000;
const MAX_LISTED_OMISSIONS = 8;
const MAX_SHOWN_ADDRESS_LENGTH = 1000;

const text = (value: string): Content => ({ type: 'text', text: value });

/** The next page's address, and the arguments that ask for it. */
function nextPageOf(url: string, { endpoint, input }: Subject): object {
  const query = new URLSearchParams(url.split('#')[0]?.split('?')[1]);
  const named = (endpoint?.parameters ?? []).filter(
    ({ in: location, name, argument }) => location === 'query' && argument && query.has(name),
  );
  const typed = (value: string, schema: JsonSchema = {}): unknown => {
    const types = typesOf(schema, () => undefined);
    if (types.has('string')) return value;
    if (types.has('boolean') && /^(?:true|false)$/.test(value)) return value === 'true';
    return String(Number(value)) === value ? Number(value) : value;
  };
  const values = named.map(({ name, argument = '' }) => {
    const schema = input?.properties?.[argument];
    return [
      argument,
      schema?.items
        ? query.getAll(name).map((value) => typed(value, schema.items))
        : typed(query.get(name) ?? '', schema),
    ];
  });
  return {
    url: url.length > MAX_SHOWN_ADDRESS_LENGTH ? undefined : url,
    arguments: values.length > 0 ? Object.fromEntries(values) : undefined,
  };
}

function adviceFor(kind: Result['kind'], { mutates, paging }: Subject, first?: Omission): string {
  if (mutates) return `${WRITE_WAS_DONE} To see the rest, call a capability that reads it.`;
  if (kind !== 'json') return 'Ask for less, or use the CLI, which never cuts.';
  const slice =
    first?.unit === 'items'
      ? `, such as ${first.path.replace('@', '')}[${first.kept}:${first.kept * 2}] for the next items`
      : '';
  const pages = !paging
    ? ''
    : 'argument' in paging
      ? ` Or ask for smaller pages, and go on with "${paging.argument}".`
      : ' Or ask for smaller pages.';
  return `Call again with jmespath, which sees the whole reply, to pick fields or a part${slice}.${pages}`;
}

function cutResult(
  result: Result,
  subject: Subject,
  meta: object | undefined,
  limit: number,
): string {
  const whole = dataOf(result);
  // The note's own length depends on the cut, so make room for it until both fit.
  for (let room = limit - 500; ; ) {
    const { data, omissions } = cutToFit(whole, room);
    const leftOut = omissions
      .slice(0, MAX_LISTED_OMISSIONS)
      .map((omission) => ({ ...omission, path: omission.path.slice(0, 100) }));
    const more =
      omissions.length > leftOut.length
        ? ` ${omissions.length - leftOut.length} more values were shortened.`
        : '';
    const note = `The reply is over ${limit} characters, so part of it was left out.${more} ${adviceFor(result.kind, subject, leftOut[0])}`;
    const reply = stringifyJson({ truncated: { note, leftOut }, ...meta, data });
    if (reply.length <= limit) return reply;
    if (room <= 0) return stringifyJson({ truncated: { note } });
    room = Math.max(0, room - Math.max(reply.length - limit, Math.ceil(limit / 40)));
  }
}

/** JSON that nests deeper than the stack is cut as text. */
function cutAnyResult(
  result: Exclude<Result, { kind: 'bytes' }>,
  subject: Subject,
  meta: object | undefined,
  limit: number,
): string {
  try {
    return cutResult(result, subject, meta, limit);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return cutResult({ kind: 'text', text: result.text }, subject, meta, limit);
  }
}

function presentBytes(
  { bytes, contentType }: Extract<Result, { kind: 'bytes' }>,
  subject: Subject,
  limit: number,
): Content {
  const mimeType = essenceOf(contentType);
  const type = (['image', 'audio'] as const).find((media) => mimeType.startsWith(`${media}/`));
  if (bytes.length > (type ? MAX_MEDIA_BYTES : (limit * 3) / 4)) {
    const advice = subject.mutates ? WRITE_WAS_DONE : 'The CLI can save it to a file.';
    return text(
      JSON.stringify({
        truncated: {
          note: `The reply, ${bytes.length} bytes of ${mimeType}, is too large and was left out. ${advice}`,
        },
      }),
    );
  }
  const base64 = toBase64(bytes);
  return type
    ? { type, data: base64, mimeType }
    : { type: 'resource', resource: { uri: 'capsmith:reply', mimeType, blob: base64 } };
}

/** The data comes first. What the model should know beside it is a second block. */
export function presentResult(result: Result, subject: Subject, limit: number): ToolResult {
  const nextPage =
    result.nextUrl && !subject.mutates ? nextPageOf(result.nextUrl, subject) : undefined;
  const meta = result.meta || nextPage ? { ...result.meta, nextPage } : undefined;
  const metaText = meta ? stringifyJson(meta) : '';
  const beside = meta ? [text(metaText)] : [];
  if (result.kind === 'bytes')
    return { content: [presentBytes(result, subject, limit), ...beside] };
  if (result.text.length + metaText.length >= limit)
    return { content: [text(cutAnyResult(result, subject, meta, limit))] };
  return { content: [text(result.text), ...beside] };
}
