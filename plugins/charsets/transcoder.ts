// Rewrites a request's address and body in the encoding that the API wants.
import {
  type Content,
  type Field,
  isXmlType,
  labelCharset,
  type Part,
  percentDecode,
  readCharset,
  refuse,
  type Transcoder,
} from '../../runtime/client/index.js';
import { stringifyJson } from '../../runtime/core/index.js';
import { type Encoder, findEncoder } from './encoders.js';

interface Charset {
  label: string;
  encode: Encoder;
  /** What chose it, for an error. */
  setting: string;
}

/** The media type wins, then an XML text's own declaration, then the API. Nothing means UTF-8. */
function chooseCharset(
  ofApi: string | undefined,
  contentType = '',
  text = '',
): Charset | undefined {
  const inXml = isXmlType(contentType)
    ? /^<\?xml[^>]*?\sencoding\s*=\s*["']([\w.:-]+)/.exec(text)
    : null;
  const [label, setting = ''] =
    [
      [readCharset(contentType), `the charset of its media type, ${contentType}`],
      [inXml?.[1], 'the encoding in its XML declaration'],
      [ofApi, 'the API\'s "charset" in app.yaml'],
    ].find(([named]) => named) ?? [];
  const encode = label && findEncoder(label);
  return encode ? { label, encode, setting } : undefined;
}

/** A secret's character is not shown. */
function assertFits(field: Field, text: string, { label, encode, setting }: Charset): void {
  for (const character of new Set(text.match(/[^\0-\x7f]/gu))) {
    try {
      encode(character);
    } catch {
      const shown = field.pinned ? 'a character' : JSON.stringify(character);
      refuse(field, `holds ${shown}, which ${label} cannot carry. That is ${setting}.`);
    }
  }
}

function assertAllFit(fields: Field[], charset: Charset): void {
  for (const field of fields) assertFits(field, stringifyJson([field.name, field.value]), charset);
}

/** Rewrites the percent-encoded UTF-8 in `text`. Other escapes are in the encoding already. */
function recode(text: string, { encode }: Charset): string {
  const toEscape = (byte: number): string => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
  return text.replace(/(?:%[89a-f][0-9a-f])+/gi, (run) => {
    try {
      return Array.from(encode(percentDecode(run)), toEscape).join('');
    } catch {
      return run;
    }
  });
}

/** A part's own media type may replace the charset of the `whole` body, except for its names. */
function encodePart(part: Part, whole: Charset | undefined): Part {
  const { field, name, filename = '', content, contentType } = part;
  if (whole) assertFits(field, name + filename, whole);
  const charset = readCharset(contentType) ? chooseCharset(undefined, contentType) : whole;
  if (!charset || typeof content !== 'string') return part;
  assertFits(field, content, charset);
  const type = labelCharset(contentType || 'text/plain', content, charset.label);
  return {
    ...part,
    bytes: charset.encode(content),
    contentType: type === 'text/plain' ? contentType : type,
  };
}

function encodeContent(content: Content, fields: Field[], ofApi?: string): Content {
  const { data, contentType, isEscaped, shown = data } = content;
  const charset = chooseCharset(ofApi, contentType, typeof data === 'string' ? data : '');
  if (Array.isArray(data))
    return {
      contentType,
      data: data.map((part) => encodePart(part, charset)),
      encode: charset?.encode,
    };
  if (!charset || typeof data !== 'string') return content;
  assertAllFit(fields, charset);
  const type = labelCharset(contentType, isEscaped ? percentDecode(data) : data, charset.label);
  return {
    contentType: type,
    ...(isEscaped ? { data: recode(data, charset) } : { data: charset.encode(data), shown }),
  };
}

export const createTranscoder = (ofApi: string | undefined): Transcoder => ({
  encodeContent: (content, fields) => encodeContent(content, fields, ofApi),
  encodeAddress(escaped, fields) {
    const charset = chooseCharset(ofApi);
    if (charset) assertAllFit(fields, charset);
    return charset ? recode(escaped, charset) : escaped;
  },
});
