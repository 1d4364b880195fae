// A request's body, in the encoding that its endpoint declares.
import type { Body } from '../../core/declarations.js';
import { isRecord, stringifyJson } from '../../core/json.js';
import {
  BYTES_TYPE,
  chooseType,
  FORM_TYPE,
  isXmlType,
  labelCharset,
  readEssence,
} from '../media-type.js';
import { type Field, refuse, writeNamed } from './field.js';
import { chooseFileType, isFile, readFileBytes } from './file.js';
import { joinParts, type Part, spread, writeFormPairs, writePart, writeParts } from './form.js';
import type { Piece } from './streamed.js';
import { joinPair, toText } from './styles.js';

/** A body whose text is not yet bytes, so that it can still be given another encoding. */
export interface Content {
  contentType: string;
  data: string | Piece | Part[];
  /** Its text is a form that we have percent-encoded. */
  isEscaped?: boolean;
  /** Writes the names of its parts. */
  encode?: (text: string) => Uint8Array;
  /** What a dry run shows, if not the data. */
  shown?: unknown;
}

const MULTIPART = 'multipart/form-data';
const BOUNDARY = /\s*;\s*boundary="?([^";]*)"?/i;

const isWhole = ({ name }: Field): boolean => name === '';
/** The field that is all of the body, if there is one. */
const findWhole = (fields: Field[]): Field | undefined =>
  fields.length === 1 ? fields.find(isWhole) : undefined;
const holdsFile = ({ name, value }: Field): boolean =>
  (name === '' && isRecord(value) ? Object.values(value) : [value]).flat().some(isFile);

const spreadWhole = (fields: Field[]): Field[] =>
  fields.flatMap((field) => (isWhole(field) ? spread(field) : field));

/** The whole body, or an object of the fields. */
function mergeValues(fields: Field[]): unknown {
  const whole = findWhole(fields);
  if (whole) return whole.value;
  return Object.fromEntries(writeNamed(spreadWhole(fields), ({ name, value }) => [[name, value]]));
}

function writeMultipart(fields: Field[], declared: string, partTypes: string[] = []): Content {
  const type = readEssence(declared) === MULTIPART ? MULTIPART : declared.replace(BOUNDARY, '');
  const contentType = `${type}; boundary=${crypto.randomUUID()}`;
  const whole = findWhole(fields);
  // As in multipart/mixed, where only their order tells the parts apart.
  if (type !== MULTIPART && Array.isArray(whole?.value)) {
    const data = whole.value.map((item, index) =>
      writePart({ ...whole, contentType: partTypes[index] || whole.contentType }, item),
    );
    return { contentType, data };
  }
  // Some documents give a multipart body as a bare file, and name no field for it.
  const named = fields.map((field) =>
    isWhole(field) && [field.value].flat().every(isFile) ? { ...field, name: 'file' } : field,
  );
  const parts = writeNamed(spreadWhole(named), (field) =>
    writeParts(field).map((part) => [part.name, part]),
  );
  return { contentType, data: parts.map(([, part]) => part) };
}

/** Multipart that the caller wrote out, such as an OData batch, goes under the boundary it uses. */
function addOwnBoundary(field: Field, contentType: string, text: string): string {
  const declared = BOUNDARY.exec(contentType)?.[1]?.trim();
  if (declared && text.includes(`--${declared}--`)) return contentType;
  const used = /^--([\w'()+,./:=?-][\w'()+,./:=? -]{0,69}?) *$/m.exec(text)?.[1];
  if (!used || !text.includes(`--${used}--`))
    refuse(
      field,
      `must be ${readEssence(contentType)} text: a line --BOUNDARY before each part, and --BOUNDARY-- after the last.`,
    );
  const boundary = /^[\w.+-]+$/.test(used) ? used : `"${used}"`;
  return `${contentType.replace(BOUNDARY, '')}; boundary=${boundary}`;
}

function writeRaw(fields: Field[], { contentType: declared, encoding }: Body): Content {
  const [field] = fields;
  const value = field ? mergeValues(fields) : '';
  if (field && isFile(value))
    return {
      data: readFileBytes(field, value),
      contentType: chooseFileType(field, value, declared),
    };
  if (field && isRecord(value) && isXmlType(declared)) refuse(field, 'must be XML text.');
  const isLines = Array.isArray(value) && /ndjson|jsonl/.test(declared);
  const data = isLines ? value.map((item) => `${stringifyJson(item)}\n`).join('') : toText(value);
  const type = chooseType(declared, encoding === 'text' ? 'text/plain' : BYTES_TYPE);
  const isParts = field && readEssence(type).startsWith('multipart/');
  return { contentType: isParts ? addOwnBoundary(field, type, data) : type, data };
}

export function encodeBody(
  fields: Field[],
  body: Body = { contentType: 'application/json', encoding: 'json' },
): Content | undefined {
  const { contentType, encoding } = body;
  if (fields.length === 0 && !body.required) return undefined;
  if (body.multipartForFiles && fields.some(holdsFile)) return writeMultipart(fields, MULTIPART);
  if (encoding === 'json') {
    const shown = mergeValues(fields);
    const data = stringifyJson(shown);
    return { contentType: chooseType(contentType, 'application/json'), data, shown };
  }
  // A form or multipart body that is given as one string is already encoded.
  const isEncoded = typeof findWhole(fields)?.value === 'string';
  if (isEncoded || encoding === 'text' || encoding === 'bytes') return writeRaw(fields, body);
  if (encoding === 'multipart')
    return writeMultipart(fields, chooseType(contentType, MULTIPART), body.partTypes);
  const data = writeNamed(spreadWhole(fields), writeFormPairs).map(joinPair).join('&');
  return { contentType: chooseType(contentType, FORM_TYPE), data, isEscaped: true };
}

const showData = (data: string | Piece): unknown =>
  typeof data === 'string' ? data : { bytes: data.length };

export function finishContent({ contentType, data, encode, shown }: Content): {
  contentType: string;
  body: string | Piece;
  shownBody: unknown;
} {
  if (Array.isArray(data)) {
    const body = joinParts(data, BOUNDARY.exec(contentType)?.[1] ?? '', encode);
    const parts = data.map(({ field, bytes, ...part }) => ({
      ...part,
      content: showData(part.content),
    }));
    return { contentType, body, shownBody: parts };
  }
  // A server could be in doubt about the encoding of these.
  const isLabelled = typeof data === 'string' && /^text\/|charset/i.test(contentType);
  const type = isLabelled ? labelCharset(contentType, data, 'utf-8') : contentType;
  return { contentType: type, body: data, shownBody: shown === undefined ? showData(data) : shown };
}
