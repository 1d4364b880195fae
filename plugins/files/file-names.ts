// The name under which a download is saved. The API's is a suggestion, and never a path.
import { utf8Length } from '../../runtime/core/index.js';

/** Separators, what Windows refuses, and what would hide or reorder text. */
const UNSAFE = /[<>:"|?*\p{Cc}\p{Cf}\p{Cs}]/gu;
const DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;
const EXTENSION = /(?:\.tar)?\.[\p{L}\p{N}]{1,12}$/iu;
/** Most file systems take 255 bytes, and the extension and a number need some. */
const MAX_STEM_BYTES = 150;
const MAX_NUMBERED = 20;

/** Empty if nothing of the name can be used. */
export function cleanName(suggested: string): string {
  const name = (suggested.slice(-1000).split(/[/\\]/).at(-1) ?? '')
    .replace(UNSAFE, '_')
    .replace(/^[.\s~-]+|[.\s]+$/g, '');
  return DEVICE.test(name) ? `_${name}` : name;
}

/** `report.pdf`, `report-2.pdf` and so on, for a folder that may hold some of them already. */
export function* listNamesLike(name: string): Generator<string> {
  const extension = EXTENSION.exec(name)?.[0] ?? '';
  const characters = [...name.slice(0, name.length - extension.length)].slice(0, MAX_STEM_BYTES);
  while (utf8Length(characters.join('')) > MAX_STEM_BYTES) characters.pop();
  const stem = characters.join('');
  yield stem + extension;
  for (let count = 2; count <= MAX_NUMBERED; count++) yield `${stem}-${count}${extension}`;
  // Counting on would make each download of a common name slower than the last.
  yield `${stem}-${crypto.randomUUID()}${extension}`;
}
