// Requests in an encoding other than UTF-8.
import { utf8Bytes } from '../../core/bytes.js';
import type { Api, Endpoint } from '../../core/declarations.js';
import { stringifyJson } from '../../core/json.js';
import { charsetOf, essenceOf } from '../media-type.js';
import { type Field, refuse } from './field.js';
import { percentDecode } from './percent.js';

/** Throws for a character that the encoding lacks. */
export type Encoder = (text: string) => Uint8Array;

/** An API's encoding, and the means to write it or any other that a body declares. */
export interface Charsets {
  label?: string | undefined;
  /** Gives nothing for UTF-8, or for a label that no request can be written in. */
  encoderFor(label: string): Encoder | undefined;
}

export interface Charset {
  label: string;
  encode: Encoder;
  /** What chose it, for an error. */
  setting: string;
}

const BEYOND_ASCII = /[^\0-\x7f]/;

export const isXml = (contentType: string): boolean => /[/+]xml$/.test(essenceOf(contentType));

/** Gives nothing where all is UTF-8, so that an ordinary call loads no tables. */
export function loadCharsets(api: Api, endpoint: Endpoint): Promise<Charsets> | undefined {
  const types = [endpoint.body, ...endpoint.parameters].map((each) => each?.contentType ?? '');
  const isOther = (label = 'utf-8'): boolean => !/^utf-?8$/i.test(label);
  if (![api.charset, ...types.map(charsetOf)].some(isOther) && !types.some(isXml)) return undefined;
  return import('./encoders.js').then(({ encoderFor }) => ({ label: api.charset, encoderFor }));
}

/** The media type wins, then an XML text's own declaration, then the API. Nothing means UTF-8. */
export function chooseCharset(
  charsets: Charsets | undefined,
  contentType = '',
  text = '',
): Charset | undefined {
  if (!charsets) return undefined;
  const inXml = isXml(contentType) && /^<\?xml[^>]*?\sencoding\s*=\s*["']([\w.:-]+)/.exec(text);
  const [label, setting] =
    [
      [charsetOf(contentType), `the charset of its media type, ${contentType}`],
      [inXml ? inXml[1] : undefined, 'the encoding in its XML declaration'],
      [charsets.label, 'the API\'s "charset" in app.yaml'],
    ].find(([named]) => named) ?? [];
  const encode = label && charsets.encoderFor(label);
  return encode && setting ? { label, encode, setting } : undefined;
}

/** Refuses a field that the encoding cannot carry. A secret's character is not shown. */
export function assertFits(fields: Field[], { label, encode, setting }: Charset): void {
  for (const field of fields) {
    const text = stringifyJson([field.name, field.value]);
    for (const character of new Set(text.match(/[^\0-\x7f]/gu))) {
      try {
        encode(character);
      } catch {
        const shown = field.pinned ? 'a character' : JSON.stringify(character);
        refuse(field, `holds ${shown}, which ${label} cannot carry. That is ${setting}.`);
      }
    }
  }
}

export const encodeText = (text: string, charset?: Charset): Uint8Array =>
  (charset?.encode ?? utf8Bytes)(text);

/** Rewrites the percent-encoded UTF-8 in `text`. Other escapes are in the encoding already. */
export function recode(text: string, charset?: Charset): string {
  if (!charset) return text;
  const escaped = (byte: number): string => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
  return text.replace(/(?:%[89a-f][0-9a-f])+/gi, (run) => {
    try {
      return Array.from(charset.encode(percentDecode(run)), escaped).join('');
    } catch {
      return run;
    }
  });
}

/** `contentType` saying which encoding `text` went out in, where a server could be in doubt. */
export function labelled(contentType: string, text: string, charset?: Charset): string {
  const matters = charset || /^text\/|charset/i.test(contentType);
  if (!matters || !BEYOND_ASCII.test(text)) return contentType;
  const label = charset?.label ?? 'utf-8';
  if (charsetOf(contentType)?.toLowerCase() === label.toLowerCase()) return contentType;
  return `${contentType.replace(/\s*;\s*charset=[^;]*/i, '')}; charset=${label}`;
}
