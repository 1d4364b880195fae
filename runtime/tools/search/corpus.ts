// Finds a term in the capabilities' text. A request has a handful of words, and scanning for each
// is many times faster than indexing every word of a large API, so there is no index to build.
import type { SearchEntry } from '../../core/declarations.js';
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
const ENDING = /[a-z\d]*/y;

function columnOf(field: Field, entries: SearchEntry[]): Column {
  const lines = entries.map((entry) => entry[field].replaceAll('\n', ' '));
  const text = normalised(`${lines.join('\n')}\n`);
  const ends: number[] = [];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) ends.push(at);
  return { field, text, ends };
}

const continuesWord = (character = ' '): boolean =>
  character !== ' ' && LETTER.test(character) && !isUnspaced(character);

/** Where the words that have this stem begin. */
function* placesOf(term: string, text: string): Generator<number> {
  // A stem begins its words but for the last letter, as with "copi" and "copy".
  const start = term.length > 2 ? term.replace(/[eil]$/, '') : term;
  const isSpaced = !isUnspaced(term);
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
    if (isSpaced) {
      if (continuesWord(text[at - 1])) continue;
      ENDING.lastIndex = at + start.length;
      const word = start + ENDING.exec(text)?.[0];
      if (continuesWord(text[at + word.length]) || stemOf(word) !== term) continue;
    }
    yield at;
  }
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
    for (const { field, text, ends } of this.#columns) {
      const counts = new Map<number, number>();
      let line = 0;
      for (const place of placesOf(term, text)) {
        while ((ends[line] as number) < place) line++;
        counts.set(line, (counts.get(line) ?? 0) + 1);
      }
      const rarity = Math.log(1 + (ends.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [position, count] of counts) {
        const length = (ends[position] as number) - (ends[position - 1] ?? 0);
        const dilution = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length * ends.length) / text.length;
        const density = FLOOR + (count * (SATURATION + 1)) / (count + SATURATION * dilution);
        const hit = hits.get(position) ?? { score: 0, fields: [] };
        hit.score += FIELD_WEIGHTS[field] * rarity * density;
        hit.fields.push(field);
        hits.set(position, hit);
      }
    }
    return hits;
  }
}
