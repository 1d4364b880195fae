// What to look for, given a secret, and how much must stand around it before it counts as one.
import { once } from '../once.js';
import { anySpelling, base64Forms, embeddedBase64Forms } from './spellings.js';

/** Anything shorter could be part of a word or a number by chance. */
export const DISTINCTIVE_LENGTH = 8;
/** Anything shorter could be ordinary text. */
const UNUSUAL_LENGTH = 5;
/** From this length, the user of `user:password` may be an API key. */
const KEY_LENGTH = 16;
/** From this length, the letters tell a word from a random string. */
const TELLING_LENGTH = 12;
const COINED_WORD = /.(?:secret|token|password)|(?:secret|token|password)(?:key|value)|(.)\1{3}/i;

/** How the app sends a secret, which is also how an API is likely to show it. */
export interface Sending {
  /** The header, parameter or field that carries it. */
  name?: string;
  inPath?: boolean;
}

/**
 * Where a form is masked: `anywhere`; `alone`, which is not inside a longer word or number; or
 * `labelled`, which is only where the text shows it as a credential.
 */
export type Reach = 'anywhere' | 'alone' | 'labelled';

export interface Form extends Sending {
  text: string;
  reach: Reach;
  /** Compiling takes time, and most forms never occur in any text. */
  pattern(): RegExp;
}

/** Words have vowels at short intervals and few rare letters, which random strings seldom do. */
function isPronounceable(word: string): boolean {
  if (word.length < TELLING_LENGTH || !/^[a-z]+$/i.test(word)) return true;
  const sounds = word.toLowerCase().replace(/sch|[cpst]h|ck|ng|st|qu|(.)\1(?<![aeiou])/g, 'c');
  const count = (letters: RegExp): number => sounds.match(letters)?.length ?? 0;
  return (
    !/[^aeiouy]{4}/.test(sounds) &&
    count(/[aeiouy]/g) >= sounds.length * 0.28 &&
    count(/[jqxz]/g) < 2
  );
}

export function isOrdinary(text: string): boolean {
  if (text.length < UNUSUAL_LENGTH) return true;
  // Unicode's classes take a millisecond to compile, which a secret with a digit is spared.
  if (/\d/.test(text)) return /^\d+$/.test(text) && text.length < DISTINCTIVE_LENGTH;
  const isWord = /^(?:\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{Lu}+)$/u.test(text);
  return isWord && !COINED_WORD.test(text) && isPronounceable(text);
}

function findReach(text: string): Reach {
  if (isOrdinary(text)) return 'labelled';
  const mayBeInside = text.length < (/^\d+$/.test(text) ? KEY_LENGTH : DISTINCTIVE_LENGTH);
  return mayBeInside ? 'alone' : 'anywhere';
}

/** An API may echo one part: the token of `Token abc`, or half of `user:password`. */
function splitSecret(secret: string): [text: string, reach: Reach][] {
  const bare = secret.replace(/^(?:[A-Za-z][\w-]*(?::? |=(?!=|$)))+"?|"$/g, '');
  const [, user = '', password = ''] = /^([^:]*):(.*)$/s.exec(secret) ?? [];
  // Beside a key, the password is a filler such as `x`.
  const isKey = user.length >= KEY_LENGTH && password.length < KEY_LENGTH && !user.includes('@');
  const halves = isKey ? [user, password.length >= UNUSUAL_LENGTH ? password : ''] : [password];
  // A password that repeats the user's name stands wherever that name does.
  const isName = (part: string): boolean =>
    part === user && part === password && part.length < KEY_LENGTH;
  return [secret, bare.length >= DISTINCTIVE_LENGTH ? bare : '', ...halves]
    .filter(Boolean)
    .map((part) => [part, isName(part) ? 'labelled' : findReach(part)]);
}

export function listForms(secret: string, sending: Sending = {}): Form[] {
  const reaches = new Map<string, Reach>();
  for (const [part, reach] of splitSecret(secret)) {
    // Basic sends a key that has no password with a colon after it.
    for (const form of [`${part}:`, part].flatMap(base64Forms))
      reaches.set(form, reach === 'labelled' ? reach : findReach(form));
    if (reach === 'anywhere')
      for (const form of embeddedBase64Forms(part)) reaches.set(form, reach);
    reaches.set(part, reach);
  }
  return Array.from(reaches, ([text, reach]) => ({
    ...sending,
    text,
    reach,
    pattern: once(() => new RegExp(anySpelling(text), 'g')),
  }));
}
