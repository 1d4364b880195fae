// Decides from the surrounding text whether a match is the secret, or data that resembles it.
import { once } from '../once.js';
import type { Form } from './forms.js';

/** The pattern holds if it ends, or starts, at `lastIndex`. */
const before = (source: string): RegExp => new RegExp(`(?<=${source})`, 'iuy');
const after = (source: string): RegExp => new RegExp(`(?=${source})`, 'iuy');

const QUOTE = String.raw`(?:\\{0,7}["'\x60]|&quot;|%22)`;
const SPACE = String.raw`(?:[ \t+]|%20)`;
/** What stands between a name and its value in JSON, YAML, XML, a header, a URL or a sentence. */
const ASSIGNS = String.raw`${QUOTE}?${SPACE}?(?:[:=>]|=>|%3[AD])${SPACE}{0,2}\[?${QUOTE}?`;
const CREDENTIAL = `(?:${[
  'token|secret|pass(?:word|wd|phrase|code)|credentials?|authorization',
  'contraseña|clave|senha|passwort',
  '(?:api|access|app|auth|private|secret|subscription|licen[cs]e)[ _-]?key',
  '(?<![a-z])(?:pass|pwd?|pin|auth)',
].join('|')})`;
const SCHEME = `(?:${CREDENTIAL}|(?<![a-z])(?:basic|key))`;

const getPatterns = once(() => ({
  wordStart: before(String.raw`^|[^A-Za-z0-9.]|\D\.|\\[nrt]|\\u\w{4}|%\w\w`),
  wordEnd: after(String.raw`(?![A-Za-z0-9]|\.\d)`),
  valueEnd: after(String.raw`(?![\p{L}\p{N}]|[._-][\p{L}\p{N}])`),
  label: before(
    [
      `${CREDENTIAL}(?: provided| given| is| was)?${ASSIGNS}`,
      `${SCHEME} ${QUOTE}`,
      `bearer${SPACE}`,
      `(?:[?&]key=|(?:invalid|unknown|wrong|bad) key:? ${QUOTE}?)`,
      String.raw`:\\?/\\?/[^\s/:@]{0,64}:`,
    ].join('|'),
  ),
  // "Basic test plan" is a title, so after a bare word the secret must also end its phrase.
  scheme: before(`${SCHEME}${SPACE}`),
  phraseEnd: after(
    String.raw`$|[&;,)<\r\n]|\.(?!\w)|\\[nr]|${QUOTE}| (?:is|was|has|expired|not)\b`,
  ),
  assignedName: before(String.raw`([\w.-]{1,64})${ASSIGNS}`),
  pathStart: before('/|%2F'),
}));

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export function isSecretAt(
  form: Form,
  text: string,
  start: number,
  end: number,
  needsLabel: boolean,
): boolean {
  if (form.reach === 'anywhere') return true;
  const patterns = getPatterns();
  const precedes = (pattern: RegExp): boolean => matchAt(pattern, text, start) !== null;
  const follows = (pattern: RegExp): boolean => matchAt(pattern, text, end) !== null;
  if (!precedes(patterns.wordStart) || !follows(patterns.wordEnd)) return false;
  if (form.reach === 'alone' || !needsLabel) return true;
  if (!follows(patterns.valueEnd)) return false;
  if (precedes(patterns.label) || (precedes(patterns.scheme) && follows(patterns.phraseEnd)))
    return true;
  if (form.inPath) return precedes(patterns.pathStart);
  const name = form.name && matchAt(patterns.assignedName, text, start)?.[1];
  return Boolean(name) && name?.toLowerCase() === form.name?.toLowerCase();
}
