// A request's body, in the encoding that its endpoint declares.
import { utf8Length } from '../../core/bytes.js';
import type { Body } from '../../core/declarations.js';
import { isRecord, stringifyJson } from '../../core/json.js';
import { BYTES_TYPE, concreteType, essenceOf, FORM_TYPE } from '../media-type.js';
import { type Field, guardName, refuse } from './field.js';
import { bytesOf, contentTypeOf, isFile } from './file.js';
import { encodeForm, encodeParts, partsOf, spread } from './form.js';
import { textOf } from './styles.js';

export interface Content {
  contentType: string;
  data: string | Uint8Array;
  /** What a dry run shows. */
  shown: unknown;
}

const isWhole = ({ name }: Field): boolean => name === '';
const namedFields = (fields: Field[]): Field[] =>
  fields.flatMap((field) => (isWhole(field) ? spread(field) : field));
const shownBytes = ({ length }: Uint8Array): unknown => ({ bytes: length });

/** The whole body, or an object of the fields. */
function mergedValue(fields: Field[], reserved: string[]): unknown {
  const [first] = fields;
  if (first && fields.length === 1 && isWhole(first)) return first.value;
  const named = namedFields(fields);
  for (const field of named) guardName(field, field.name, reserved);
  return Object.fromEntries(named.map(({ name, value }) => [name, value]));
}

function multipart({ contentType }: Body, fields: Field[], reserved: string[]): Content {
  // Some documents give a multipart body as a bare file, and name no field for it.
  const named = fields.map((field) =>
    isWhole(field) && [field.value].flat().every(isFile) ? { ...field, name: 'file' } : field,
  );
  const parts = partsOf(namedFields(named), reserved);
  const boundary = crypto.randomUUID();
  return {
    contentType: `${concreteType(essenceOf(contentType), 'multipart/form-data')}; boundary=${boundary}`,
    data: encodeParts(parts, boundary),
    shown: parts.map((part) => ({
      ...part,
      content: typeof part.content === 'string' ? part.content : shownBytes(part.content),
    })),
  };
}

/** Text goes out as UTF-8, and says so where it matters: `text/*` is otherwise read as ASCII or Latin-1. */
function labelled(contentType: string, text: string): string {
  if (utf8Length(text) === text.length || !/^text\/|charset/i.test(contentType)) return contentType;
  return `${contentType.replace(/\s*;\s*charset=[^;]*/i, '')}; charset=utf-8`;
}

function raw({ contentType, encoding }: Body, fields: Field[], reserved: string[]): Content {
  const [field] = fields;
  const value = field ? mergedValue(fields, reserved) : '';
  if (field && isFile(value)) {
    const data = bytesOf(field, value);
    return { contentType: contentTypeOf(field, value, contentType), data, shown: shownBytes(data) };
  }
  if (field && isRecord(value) && /[/+]xml$/.test(essenceOf(contentType)))
    refuse(field, 'must be XML text.');
  const isLines = Array.isArray(value) && /ndjson|jsonl/.test(contentType);
  const text = isLines ? value.map((item) => `${stringifyJson(item)}\n`).join('') : textOf(value);
  return {
    contentType: labelled(
      concreteType(contentType, encoding === 'text' ? 'text/plain' : BYTES_TYPE),
      text,
    ),
    data: text,
    shown: text,
  };
}

export function encodeBody(
  fields: Field[],
  body: Body = { contentType: 'application/json', encoding: 'json' },
): Content | undefined {
  if (fields.length === 0 && !body.required) return undefined;
  const reserved = fields
    .filter((field) => field.pinned && !isWhole(field))
    .map(({ name }) => name);
  if (body.encoding === 'json') {
    const value = mergedValue(fields, reserved);
    return {
      contentType: concreteType(body.contentType, 'application/json'),
      data: stringifyJson(value),
      shown: value,
    };
  }
  if (body.encoding === 'multipart') return multipart(body, fields, reserved);
  // A form that the document gives as one string is already encoded.
  if (
    body.encoding !== 'form' ||
    (fields.length === 1 &&
      fields.some((field) => isWhole(field) && typeof field.value === 'string'))
  ) {
    return raw(body, fields, reserved);
  }
  const text = encodeForm(namedFields(fields), reserved);
  return { contentType: concreteType(body.contentType, FORM_TYPE), data: text, shown: text };
}
