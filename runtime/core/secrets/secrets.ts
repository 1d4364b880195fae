// Keeps secrets out of results, errors and logs, however they were encoded on the way.
import { JSON_STRING } from '../json.js';
import { once } from '../once.js';
import type { Result } from '../result.js';

export const MASK = '[masked]';

/** Anything shorter could be part of a word or a number by chance. */
export const DISTINCTIVE_LENGTH = 8;
/** Anything shorter, and any word, could be ordinary text. */
const UNUSUAL_LENGTH = 5;
/** From this length, the user of `user:password` may be an API key. */
const KEY_LENGTH = 16;
const WORD = /^(?:\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{Lu}+)$/u;
/** Secrets that arrive while running, such as access tokens, replace the oldest of their kind past this count. */
const MAX_ADDED = 32;
/** Past this, one pass of the pattern is quicker than a pass for each anchor. */
const MAX_SIFTED_TEXT_LENGTH = 100_000;
const LABEL = '(?:Bearer|Basic|[Tt]oken|[Kk]ey|[Pp]assword|[Ss]ecret)(?:: ?| )';
const JSON_SCALAR = new RegExp(String.raw`${JSON_STRING}(?:\s*:)?|-?\d[\d.eE+-]*`, 'g');
const HTML_NAMES: Record<string, string> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
};

const isOrdinary = (text: string): boolean =>
  text.length < UNUSUAL_LENGTH || (text.length < DISTINCTIVE_LENGTH && WORD.test(text));
const eitherCase = (hex: string): string =>
  hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** Encoders disagree on which characters to escape, so each character may take any of its forms. */
function anySpelling(text: string): string {
  return text.replace(/[^A-Za-z0-9]/gu, (character) => {
    const units = character
      .split('')
      .map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
    const point = character.codePointAt(0) ?? 0;
    const forms = [
      [...Buffer.from(character)]
        .map((byte) => `%(?:25)?${eitherCase(byte.toString(16).padStart(2, '0'))}`)
        .join(''),
      units.map((unit) => `\\\\{1,4}u${eitherCase(unit)}`).join(''),
      `&(?:#0*${point}|#[xX]0*${eitherCase(point.toString(16))}${character in HTML_NAMES ? `|${HTML_NAMES[character]}` : ''});`,
      `${'/"\\\''.includes(character) ? '\\\\{0,7}' : ''}${units.map((unit) => `\\u${unit}`).join('')}`,
    ];
    if (character === ' ') forms.push('\\+');
    if (point < 0x20) forms.push(`\\\\{1,4}${JSON.stringify(character).slice(2, -1)}`);
    if (point > 0x7f) forms.push(Buffer.from(character).toString('latin1'));
    return `(?:${forms.join('|')})`;
  });
}

/** Inside a longer base64 text a secret starts at one of three offsets, and only its middle characters are its own. */
function base64Forms(secret: string, embedded: boolean): string[] {
  const bytes = Buffer.from(secret);
  const whole = bytes.toString('base64');
  const middles = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const forms = [whole, whole.replace(/=+$/, ''), ...(embedded ? middles : [])];
  return forms.flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')]);
}

/** A form is masked anywhere, as a word, or only as a whole value, by how easily it could occur by chance. */
function patternOfForm(form: string): string {
  const spelt = anySpelling(form);
  if (form.length >= DISTINCTIVE_LENGTH) return spelt;
  // Looking behind only after a match keeps the scan fast.
  const between = (before: string, after: string): string =>
    `${spelt}(?<=(?:${before})${spelt})(?=${after})`;
  if (!isOrdinary(form))
    return between(
      String.raw`^|[^A-Za-z0-9.]|\D\.|\\[nrt]|\\u\w{4}|%\w\w`,
      String.raw`(?![A-Za-z0-9]|\.\d)`,
    );
  // A whole value: all of a text, a quoted string that is no key, a path segment, a parameter, or what follows a credential's label.
  const end = String.raw`$|[&/?#;\r\n]|\\[nr]|\\?["'](?!:)`;
  return `${between(`^|["'=/]`, end)}|${between(LABEL, String.raw`${end}|[.,)](?!\w)`)}`;
}

function formsOf(secret: string): string[] {
  // Basic sends a key that has no password with a colon after it.
  const encoded = [
    ...base64Forms(`${secret}:`, false),
    ...base64Forms(secret, secret.length >= DISTINCTIVE_LENGTH),
  ];
  return [secret, ...encoded];
}

/** Letters and digits are the same in every spelling, so a text without a form's longest run of them cannot hold that form. */
const anchorOf = (form: string): string =>
  form
    .split(/[^A-Za-z0-9]+/)
    .reduce((longest, run) => (run.length > longest.length ? run : longest));

/** An API echoes the part that it has taken out: the token of `Token abc`, or the password or key of `user:password`. */
function withParts(value: string): string[] {
  const bare = value.replace(/^(?:[A-Za-z][\w-]*[ =])+"?|"$/g, '');
  const [, user = '', password = ''] = /^([^:]*):(.*)$/s.exec(value) ?? [];
  // Beside a key, the password is a filler such as `x`.
  const isKey = user.length >= KEY_LENGTH && password.length < KEY_LENGTH && !user.includes('@');
  const parts = isKey ? [user, password.length >= UNUSUAL_LENGTH ? password : ''] : [password];
  return [value, bare.length >= DISTINCTIVE_LENGTH ? bare : '', ...parts].filter(Boolean);
}

export class Secrets {
  readonly #fixed: string[];
  #added: string[] = [];
  #search: { anchors: string[]; pattern: () => RegExp } | undefined;

  constructor(values: (string | undefined)[]) {
    this.#fixed = values.flatMap((value = '') => withParts(value));
  }

  add(secret: string): void {
    if (!secret || this.#added.includes(secret)) return;
    this.#added = [secret, ...this.#added].slice(0, MAX_ADDED);
    this.#search = undefined;
  }

  mask(text: string): string {
    const pattern = this.#patternFor(text);
    return pattern ? text.replace(pattern, MASK) : text;
  }

  maskResult(result: Result): Result {
    if (result.kind === 'bytes')
      return {
        ...result,
        bytes: this.maskBytes(result.bytes),
        contentType: this.mask(result.contentType),
      };
    if (!this.#patternFor(result.text)) return result;
    return {
      ...result,
      text: result.kind === 'json' ? this.#maskJson(result.text) : this.mask(result.text),
    };
  }

  /** The length stays, since binary formats hold offsets. */
  maskBytes(bytes: Uint8Array): Uint8Array {
    const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('latin1');
    const pattern = this.#patternFor(text);
    if (!pattern) return bytes;
    // A short match in binary data is chance.
    const shortest = text.includes('\0') ? DISTINCTIVE_LENGTH : UNUSUAL_LENGTH;
    const blank = (match: string): string =>
      match.length >= shortest || match === text ? '*'.repeat(match.length) : match;
    return Buffer.from(text.replace(pattern, blank), 'latin1');
  }

  /** Masks value by value, so that the text is still JSON. */
  #maskJson(text: string): string {
    return text.replace(JSON_SCALAR, (token) => {
      const isKey = token.endsWith(':');
      const value: string = token.startsWith('"')
        ? JSON.parse(isKey ? token.slice(0, -1) : token)
        : token;
      if ((isKey || !token.startsWith('"')) && isOrdinary(value)) return token;
      const masked = this.mask(value);
      return masked === value ? token : JSON.stringify(masked) + (isKey ? ':' : '');
    });
  }

  /** The pattern, if `text` holds a secret. Compiling it takes milliseconds, and most texts never need it. */
  #patternFor(text: string): RegExp | undefined {
    if (!this.#search) {
      const longestFirst = [...this.#fixed, ...this.#added].sort(
        (one, other) => other.length - one.length,
      );
      const forms = [...new Set(longestFirst.flatMap(formsOf))];
      this.#search = {
        anchors: [...new Set(forms.map(anchorOf))],
        pattern: once(() => new RegExp(forms.map(patternOfForm).join('|'), 'g')),
      };
    }
    const { anchors, pattern } = this.#search;
    const mayHoldOne =
      text.length > MAX_SIFTED_TEXT_LENGTH
        ? anchors.length > 0
        : anchors.some((anchor) => text.includes(anchor));
    return mayHoldOne && text.search(pattern()) >= 0 ? pattern() : undefined;
  }
}
