// How an endpoint's reply is read, and so what its callers get.
import { NEVER_SHOWN } from '../../runtime/client/reply/head.js';
import type { JsonSchema, ReplySettings } from '../../runtime/core/declarations.js';
import type { Signature } from './model.js';

export const EVENT_SCHEMA: JsonSchema = {
  type: 'object',
  properties: { event: { type: 'string' }, id: { type: 'string' }, data: {} },
  required: ['data'],
};

const OUTPUTS: Record<NonNullable<ReplySettings['format']>, JsonSchema> = {
  lines: { type: 'array', items: {} },
  events: { type: 'array', items: EVENT_SCHEMA },
  csv: { type: 'array', items: { type: 'object', additionalProperties: { type: 'string' } } },
  xml: { type: 'object' },
};

/** Paging reads Link itself, and offers only a next page that skips nothing. */
const isShown = (name: string): boolean => name !== 'link' && !NEVER_SHOWN.test(name);

/** `settings` is the manifest's `reply`, and `declared` the headers that a document declares. */
export function withReply(
  signature: Signature,
  settings: ReplySettings = {},
  declared: string[] = [],
  isOutputWritten = false,
): Signature {
  const { endpoint } = signature;
  const { format } = settings;
  const headers = [...declared.filter(isShown), ...(settings.headers ?? [])].map((name) =>
    name.toLowerCase(),
  );
  if (!endpoint || (!format && headers.length === 0)) return signature;
  const reply = {
    ...settings,
    headers: headers.length > 0 ? [...new Set(headers)].sort() : undefined,
  };
  const read = { ...signature, endpoint: { ...endpoint, reply } };
  if (!format) return read;
  const output = (isOutputWritten && signature.output) || OUTPUTS[format];
  if (format === 'csv' || format === 'xml') return { ...read, output, item: undefined };
  // A document that labels its lines as JSON describes one of them.
  const described = format === 'lines' && !isOutputWritten ? signature.output : undefined;
  const item = signature.item ?? described?.items ?? described ?? output.items ?? {};
  return { ...read, item, output: isOutputWritten ? output : { type: 'array', items: item } };
}
