// Finds a term in the capabilities' text. A request has a handful of words, and scanning for each
// is many times faster than indexing every word of a large API, so there is no index to build.
import type { SearchEntry } from '../../runtime/core/declarations.js';
import { FIELD_WEIGHTS } from './weights.js';
import { isUnspaced, normalised, stemOf } from './words.js';

export type Field = keyof typeof FIELD_WEIGHTS;

export interface Hit {
  /** BM25, summed over the weighted fields. */
  score: number;
  /** The weightiest first. */
  fields: Field[];
}

/** One field of every capability, a line each. */
interface Column {
  field: Field;
  text: string;
  /** Where each line ends. */
  ends: number[];
}

/** The constants of BM25+. */
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.7;
const FLOOR = 0.5;
const LETTER = /[\p{L}\p{M}\p{N}]/u;
/** The generator has already made these into plain words. */
const PLAIN_FIELDS: Field[] = ['names', 'takes', 'returns'];

function columnOf(field: Field, entries: SearchEntry[]): Column {
  const lines = entries.map((entry) => entry[field]);
  const text = PLAIN_FIELDS.includes(field)
    ? `${lines.join('\n')}\n`
    : normalised(`${lines.map((line) => line.replace(/[\n_]/g, ' ')).join('\n')}\n`);
  const ends: number[] = [];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) ends.push(at);
  return { field, text, ends };
}

/** Whether it is a letter of a spaced script other than English, which `\b` does not know. */
const isForeignLetter = (character = ' '): boolean =>
  character > '~' && LETTER.test(character) && !isUnspaced(character);

/** Matches the words that may have this stem. A term has only letters and digits. */
function patternOf(term: string): RegExp {
  if (isUnspaced(term)) return new RegExp(term, 'g');
  // A stem begins its words but for the last letter, as with "copi" and "copy".
  const start = term.length > 2 ? term.replace(/[eil]$/, '') : term;
  return new RegExp(`${term < '~' ? '\\b' : ''}${start}[a-z\\d]*`, 'g');
}

/** How often each line has the term. */
function countsOf(term: string, pattern: RegExp, { text, ends }: Column): Map<number, number> {
  const counts = new Map<number, number>();
  const isWord = !isUnspaced(term);
  let line = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const isInside =
      isForeignLetter(text[match.index - 1]) || isForeignLetter(text[pattern.lastIndex]);
    if (isWord && (isInside || stemOf(match[0]) !== term)) continue;
    while ((ends[line] as number) < match.index) line++;
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return counts;
}

export class Corpus {
  readonly #columns: Column[];

  constructor(entries: SearchEntry[]) {
    const fields = Object.keys(FIELD_WEIGHTS) as Field[];
    this.#columns = fields.map((field) => columnOf(field, entries));
  }

  /** By a capability's position among the entries. */
  find(term: string): Map<number, Hit> {
    const hits = new Map<number, Hit>();
    const pattern = patternOf(term);
    for (const column of this.#columns) {
      const { field, text, ends } = column;
      const counts = countsOf(term, pattern, column);
      const rarity = Math.log(1 + (ends.length - counts.size + 0.5) / (counts.size + 0.5));
      counts.forEach((count, position) => {
        const length = (ends[position] as number) - (ends[position - 1] ?? 0);
        const dilution = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length * ends.length) / text.length;
        const density = FLOOR + (count * (SATURATION + 1)) / (count + SATURATION * dilution);
        const hit = hits.get(position) ?? { score: 0, fields: [] };
        hit.score += FIELD_WEIGHTS[field] * rarity * density;
        hit.fields.push(field);
        hits.set(position, hit);
      });
    }
    return hits;
  }
}
