// A request's body, in the encoding that its endpoint declares.
import type { Body } from '../../core/declarations.js';
import { isRecord, stringifyJson } from '../../core/json.js';
import { BYTES_TYPE, concreteType, essenceOf, FORM_TYPE } from '../media-type.js';
import { assertFits, type Charsets, chooseCharset, isXml, labelled, recode } from './charset.js';
import { type Field, guardName, refuse } from './field.js';
import { bytesOf, contentTypeOf, isFile } from './file.js';
import { encodeForm, encodeParts, namedParts, orderedParts, spread } from './form.js';
import { percentDecode } from './percent.js';
import type { Piece } from './streamed.js';
import { textOf } from './styles.js';

export interface Content {
  contentType: string;
  data: string | Piece;
  /** What a dry run shows. */
  shown: unknown;
}

const MULTIPART = 'multipart/form-data';

const isWhole = ({ name }: Field): boolean => name === '';
const namedFields = (fields: Field[]): Field[] =>
  fields.flatMap((field) => (isWhole(field) ? spread(field) : field));
const shownBytes = ({ length }: Piece): unknown => ({ bytes: length });

/** The whole body, or an object of the fields. */
function mergedValue(fields: Field[], reserved: string[]): unknown {
  const [first] = fields;
  if (first && fields.length === 1 && isWhole(first)) return first.value;
  const named = namedFields(fields);
  for (const field of named) guardName(field, field.name, reserved);
  return Object.fromEntries(named.map(({ name, value }) => [name, value]));
}

/** What every encoding of a body works from. */
interface Draft {
  body: Body;
  fields: Field[];
  /** The names that the app sets itself. */
  reserved: string[];
  charsets: Charsets | undefined;
}

const holdsFile = ({ name, value }: Field): boolean =>
  (name === '' && isRecord(value) ? Object.values(value) : [value]).flat().some(isFile);

/** Only a file's name is text, and its bytes may be many. */
const withoutBytes = (field: Field): Field => ({
  ...field,
  value: [field.value].flat().map((item) => (isFile(item) ? item.filename : null)),
});

function multipart({ body, fields, reserved, charsets }: Draft): Content {
  const charset = chooseCharset(charsets, body.contentType);
  const type = concreteType(body.contentType, MULTIPART).replace(/\s*;\s*boundary=[^;]*/i, '');
  const [first] = fields;
  const isOrdered =
    essenceOf(type) !== MULTIPART &&
    fields.length === 1 &&
    first?.name === '' &&
    Array.isArray(first.value);
  // Some documents give a multipart body as a bare file, and name no field for it.
  const named = (): Field[] =>
    namedFields(
      fields.map((field) =>
        isWhole(field) && [field.value].flat().every(isFile) ? { ...field, name: 'file' } : field,
      ),
    );
  const sent = isOrdered ? fields : named();
  if (charset) assertFits(sent.map(withoutBytes), charset);
  const parts = isOrdered
    ? orderedParts(first, body.partTypes ?? [], { charsets, charset })
    : namedParts(sent, reserved, { charsets, charset });
  const boundary = crypto.randomUUID();
  return {
    contentType: `${essenceOf(type) === MULTIPART ? MULTIPART : type}; boundary=${boundary}`,
    data: encodeParts(parts, boundary, charset),
    shown: parts.map(({ charset, ...part }) => ({
      ...part,
      content: typeof part.content === 'string' ? part.content : shownBytes(part.content),
    })),
  };
}

function textContent({ fields, charsets }: Draft, contentType: string, text: string): Content {
  const charset = chooseCharset(charsets, contentType, text);
  if (charset) assertFits(fields, charset);
  return {
    contentType: labelled(contentType, text, charset),
    data: charset ? charset.encode(text) : text,
    shown: text,
  };
}

/** Multipart that the caller wrote out, such as an OData batch, goes under the boundary it uses. */
function withOwnBoundary(field: Field, contentType: string, text: string): string {
  const declared = /;\s*boundary="?([^";]+)/i.exec(contentType)?.[1]?.trim();
  if (declared && text.includes(`--${declared}--`)) return contentType;
  const used = /^--([\w'()+,./:=?-][\w'()+,./:=? -]{0,69}?) *$/m.exec(text)?.[1];
  if (!used || !text.includes(`--${used}--`))
    refuse(
      field,
      `must be ${essenceOf(contentType)} text: a line --BOUNDARY before each part, and --BOUNDARY-- after the last.`,
    );
  const boundary = /^[\w.+-]+$/.test(used) ? used : `"${used}"`;
  return `${contentType.replace(/\s*;\s*boundary=[^;]*/i, '')}; boundary=${boundary}`;
}

function raw(draft: Draft): Content {
  const { body, fields, reserved } = draft;
  const [field] = fields;
  const value = field ? mergedValue(fields, reserved) : '';
  if (field && isFile(value)) {
    const data = bytesOf(field, value);
    const contentType = contentTypeOf(field, value, body.contentType);
    return { contentType, data, shown: shownBytes(data) };
  }
  if (field && isRecord(value) && isXml(body.contentType)) refuse(field, 'must be XML text.');
  const isLines = Array.isArray(value) && /ndjson|jsonl/.test(body.contentType);
  const text = isLines ? value.map((item) => `${stringifyJson(item)}\n`).join('') : textOf(value);
  const type = concreteType(body.contentType, body.encoding === 'text' ? 'text/plain' : BYTES_TYPE);
  const isParts = field && essenceOf(type).startsWith('multipart/');
  return textContent(draft, isParts ? withOwnBoundary(field, type, text) : type, text);
}

function json(draft: Draft): Content {
  const value = mergedValue(draft.fields, draft.reserved);
  const contentType = concreteType(draft.body.contentType, 'application/json');
  return { ...textContent(draft, contentType, stringifyJson(value)), shown: value };
}

function form({ body, fields, reserved, charsets }: Draft): Content {
  const type = concreteType(body.contentType, FORM_TYPE);
  const charset = chooseCharset(charsets, type);
  const named = namedFields(fields);
  if (charset) assertFits(named, charset);
  const inUtf8 = encodeForm(named, reserved);
  const text = recode(inUtf8, charset);
  const contentType = charsets ? labelled(type, percentDecode(inUtf8), charset) : type;
  return { contentType, data: text, shown: text };
}

export function encodeBody(
  fields: Field[],
  body: Body = { contentType: 'application/json', encoding: 'json' },
  charsets?: Charsets,
): Content | undefined {
  if (fields.length === 0 && !body.required) return undefined;
  const reserved = fields
    .filter((field) => field.pinned && !isWhole(field))
    .map(({ name }) => name);
  const draft = { body, fields, reserved, charsets };
  if (body.multipartForFiles && fields.some(holdsFile))
    return multipart({ ...draft, body: { contentType: MULTIPART, encoding: 'multipart' } });
  if (body.encoding === 'json') return json(draft);
  // A form or multipart body that is given as one string is already encoded.
  const isEncoded =
    fields.length === 1 &&
    fields.some((field) => isWhole(field) && typeof field.value === 'string');
  if (isEncoded || body.encoding === 'text' || body.encoding === 'bytes') return raw(draft);
  return body.encoding === 'form' ? form(draft) : multipart(draft);
}
