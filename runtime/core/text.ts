// Text for messages: escaped, cut and counted.

const MAX_END_LENGTH = 1000;
/** Room for the words that stand for a message's middle. */
const GAP_LENGTH = 40;

/** One UTF-16 unit as the escape that JSON, JavaScript and quoted YAML all read. */
export const escapeUnit = (unit: string): string =>
  `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** For text that was cut, perhaps inside a surrogate pair. */
export const withoutHalfPair = (text: string): string => text.replace(/[\ud800-\udbff]$/, '');

export const shorten = (text: string, most: number, mark = '…'): string =>
  text.length > most ? withoutHalfPair(text.slice(0, most)) + mark : text;

/** Leaves out the middle, since an error ends with its advice and with what became of a write. */
export function shortenMessage(message: string, most: number): string {
  if (message.length <= most) return message;
  const end = message.slice(-Math.min(MAX_END_LENGTH, Math.floor(most / 2)));
  const start = message.slice(0, most - end.length - GAP_LENGTH);
  return `${start} … (${message.length - start.length - end.length} characters left out) … ${end}`;
}

export const printCount = (count: number, one: string, many = `${one}s`): string =>
  `${count} ${count === 1 ? one : many}`;

/** The first `most` of the texts, and how many more there are. */
export const joinSome = (texts: string[], most: number): string =>
  texts.slice(0, most).join(', ') + (texts.length > most ? ` and ${texts.length - most} more` : '');
