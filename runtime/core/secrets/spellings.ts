// The ways in which an API may write a secret back: escaped, or in base64.
import { binaryString, utf8Bytes } from '../bytes.js';

const HTML_NAMES: Record<string, string> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
};

/** No spelling of one character is longer. */
export const MAX_SPELLING_LENGTH = 24;

const byteString = (text: string): string => binaryString(utf8Bytes(text));

const toHex = (unit: string, digits: number): string =>
  unit.charCodeAt(0).toString(16).padStart(digits, '0');

const eitherCase = (hex: string): string =>
  hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** A pattern for `text`. Encoders disagree on what to escape, so each character has many forms. */
export function anySpelling(text: string): string {
  return text.replace(/[^A-Za-z0-9]/gu, (character) => {
    const units = character.split('').map((unit) => toHex(unit, 4));
    const bytes = byteString(character);
    const point = character.codePointAt(0) ?? 0;
    const named = character in HTML_NAMES ? `|${HTML_NAMES[character]}` : '';
    const backslashes = '/"\\\''.includes(character) ? '\\\\{0,7}' : '';
    const forms = [
      [...bytes].map((byte) => `%(?:25)?${eitherCase(toHex(byte, 2))}`).join(''),
      units.map((unit) => `\\\\{1,4}u${eitherCase(unit)}`).join(''),
      `&(?:#0*${point}|#[xX]0*${eitherCase(point.toString(16))}${named});`,
      backslashes + units.map((unit) => `\\u${unit}`).join(''),
    ];
    if (character === ' ') forms.push('\\+');
    if (point < 0x20) forms.push(`\\\\{1,4}${JSON.stringify(character).slice(2, -1)}`);
    // This is UTF-8 that was read as Latin-1.
    if (point > 0x7f) forms.push(bytes);
    return `(?:${forms.join('|')})`;
  });
}

const inBothAlphabets = (form: string): string[] => [
  form,
  form.replaceAll('+', '-').replaceAll('/', '_'),
];

/** The text in base64, with and without padding. */
export function base64Forms(text: string): string[] {
  const whole = btoa(byteString(text));
  return [whole, whole.replace(/=+$/, '')].flatMap(inBothAlphabets);
}

/** Inside longer base64 a text starts at one of three offsets, and only its middle is its own. */
export function embeddedBase64Forms(text: string): string[] {
  const bytes = byteString(text);
  const encodeMiddle = (offset: number): string =>
    btoa('\0'.repeat(offset) + bytes).slice(
      Math.ceil((offset * 4) / 3),
      Math.floor(((offset + bytes.length) * 4) / 3),
    );
  return [0, 1, 2].map(encodeMiddle).flatMap(inBothAlphabets);
}
