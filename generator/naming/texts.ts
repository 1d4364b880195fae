// A capability's title and description, from what the document says of its operation.
import { withoutHalfPair } from '../../runtime/core/text.js';
import { findBaseVerb, isChanging } from './verbs.js';
import { readSentence, type Wording } from './wording.js';
import { capitalised } from './words.js';

const MAX_TITLE_LENGTH = 80;
/** Clients cut a description at 2 KB, wherever that falls. */
const MAX_DESCRIPTION_LENGTH = 1900;
const ENTITIES: Record<string, string> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  '#39': "'",
  nbsp: ' ',
};

/** Only text that opens as HTML is read as HTML; in any other, angle brackets may be meant. */
function withoutHtml(text: string): string {
  if (!/^(?:<\w+>\s*)?<p>/.test(text)) return text;
  return text
    .replace(/<\/?code>/g, '`')
    .replace(/<li>/g, '- ')
    .replace(/<\/p>\s*|<br ?\/?>/g, '\n\n')
    .replace(/<\/?(?:p|a|em|strong|b|i|ul|ol|li|span|div|note|important)\b[^<>]*>/g, '')
    .replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name: string) => ENTITIES[name] as string)
    .trim();
}

function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = withoutHalfPair(text.slice(0, length - 1));
  const end = [head.lastIndexOf('\n\n'), head.lastIndexOf(' ')].find((index) => index > length / 2);
  return `${head.slice(0, end)}…`;
}

const cleaned = (text = ''): string =>
  withoutHtml(
    text
      .slice(0, MAX_DESCRIPTION_LENGTH * 4)
      .replaceAll('\r\n', '\n')
      .trim(),
  );

/** The first sentence, on one short line. */
export function headline(text: string | undefined, length = MAX_TITLE_LENGTH): string {
  const [sentence = ''] = cleaned(text?.slice(0, length * 5)).split(
    /(?<!\b(?:e\.g|i\.e|etc|vs))\.(?:\s|$)|。|\n\s*[\n*-]/,
    1,
  );
  return shortened(
    sentence
      .replace(/\[([^\]]*)\]\([^)]*\)|^#+ |\*\*/g, '$1')
      .replace(/\s+/g, ' ')
      .trim(),
    length,
  );
}

/** What is said of a whole path is no title for one of its operations, or for a read if it writes. */
export function writeTitle(wording: Wording, id: string): string {
  const { operation, methods, changingVerb } = wording;
  const { method, summary, description, pathText } = operation;
  const saysWrite = pathText && isChanging(findBaseVerb(readSentence(pathText)[0] ?? ''));
  const fitsPathText = methods.length === 1 && (method !== 'GET' || changingVerb || !saysWrite);
  const texts = [summary, description, pathText].filter(
    (text) => text !== pathText || fitsPathText,
  );
  const title = texts.reduce<string>((found, text) => found || headline(text), '');
  if (title) return title;
  const [, resource, action] = id.split('.');
  return capitalised(`${action} ${resource}`.replaceAll('_', ' '));
}

export function writeDescription({ operation }: Wording, title: string): string {
  const { pathText, description } = operation;
  const summary = cleaned(operation.summary ?? (pathText && !description ? title : ''));
  const details = cleaned(description ?? pathText);
  const repeats = details
    .slice(0, summary.length)
    .toLowerCase()
    .startsWith(summary.toLowerCase().replace(/\.$/, ''));
  const text =
    (repeats ? details : `${summary}\n\n${details}`.trim()) ||
    `${title} (${operation.method} ${operation.path}).`;
  return shortened(
    operation.deprecated && !/^\W*deprecated/i.test(text) ? `Deprecated. ${text}` : text,
    MAX_DESCRIPTION_LENGTH,
  );
}
