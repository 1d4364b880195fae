// The fields that are withheld from one call, and how their names are recognised.

import { groupBy, SLICE_LENGTH, type Sliced, type Span } from '../../runtime/core/index.js';

export interface Field {
  /** As the manifest or the document spells it. */
  name: string;
  /** Folded names, outermost first. `$` is the top of the reply. Lists add no step. */
  steps: string[];
  /** Of a credential only text is withheld, since `null` or `false` gives nothing away. */
  isCredential: boolean;
}

/** A path that ends in one of these is recognised in text only together with the step before. */
const COMMON_NAME = /^(?:id|name|type|key|value|code|number|amount|total|status|date|text|url)$/;
const SEPARATOR = String.raw`[^\p{L}\p{N}]`;
/** An escape or a full-width letter, behind which a name may stand. */
const OTHER_SPELLING = /\\u|[\uff21-\uff5a]/;
const MAX_MENTION_LENGTH = 4096;

/** Letter case and separators do not count, so `apiKey` and `API-KEY` are one name. */
export const fold = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '') || name;

/** A key such as `bank.iban` is a path that the API flattened. */
export const splitPath = (path: string): string[] =>
  path
    .replace(/\[[\d*]*\]/g, '')
    .split('.')
    .filter(Boolean)
    .map(fold);

/**
 * A folded step without what XML and tables add to a name: the `@` of an attribute, a namespace, a
 * unit in brackets, and the number of a repeated column.
 */
export const bare = (step: string): string =>
  step
    .replace(/^@?(?:[^:]{1,32}:)?/, '')
    .replace(/(?:\([^()]{1,32}\)|\[[^[\]]{1,32}\]|[2-9])$/, '');

const listLetters = (text: string): string[] => text.match(/[\p{L}\p{N}]/gu) ?? [];

/** The name by which text refers to a field, where there is no path to go by. */
function findTerm({ steps }: Field): string {
  const [leaf = '', parent = ''] = steps.toReversed();
  return COMMON_NAME.test(leaf) ? parent + leaf : leaf;
}

/** Undoes escapes, and puts a space between the words of `camelCase`. */
const spellOut = (text: string): string =>
  text
    .replace(/(?:%[0-9a-f]{2})+/gi, (run) => new URLSearchParams(`v=${run}`).get('v') ?? run)
    .replace(/\\u([0-9a-f]{4})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .normalize('NFKC')
    .replace(/(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, ' ');

function createWordPattern(field: Field): RegExp {
  const letters = listLetters(findTerm(field)).join(`${SEPARATOR}{0,2}`) || '(?!)';
  // Scripts that put no space between words have no edge to look for.
  const letter = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]`;
  return new RegExp(`(?<!${letter})${letters}(?!${letter})`, 'iu');
}

/** Finds each name in text, and at times what only resembles it. */
function createMentionPattern(fields: Field[]): string {
  const leaves = fields.map(({ steps }) => steps.at(-1) ?? '');
  return [...new Set(leaves.flatMap((leaf) => [leaf, leaf.normalize('NFD')]))]
    .sort((one, other) => other.length - one.length)
    .map((leaf) =>
      [...leaf].map((each) => each.replace(/[!-/:-@[-`{-~]/, '\\$&')).join('[ _-]{0,3}'),
    )
    .join('|');
}

/** How a reply is judged for credentials that nobody has declared. */
interface Judging {
  /** What the reply itself is called, such as `api_keys`. */
  top: string;
  revealed: Fields;
}

export class Fields {
  readonly all: Field[];
  readonly judging: Judging | undefined;
  readonly #byLeaf: Map<string, Field[]>;
  readonly #mention: RegExp;
  readonly #suspect: RegExp;
  readonly #words = new Map<Field, RegExp>();

  constructor(withheld: string[], credentials: string[] = [], judging?: Judging) {
    this.judging = judging;
    this.all = [
      ...withheld.map((name) => ({ name, steps: splitPath(name), isCredential: false })),
      ...credentials.map((name) => ({ name, steps: splitPath(name), isCredential: true })),
    ];
    this.#byLeaf = groupBy(this.all, ({ steps }) => steps.at(-1) ?? '');
    this.#mention = new RegExp(createMentionPattern(this.all), 'gi');
    this.#suspect = new RegExp(`${this.#mention.source}|${OTHER_SPELLING.source}`, 'i');
  }

  /** The field at `key`. The steps that lead to the key's object are asked for only if needed. */
  at(key: string[], parentSteps: () => string[]): Field | undefined {
    const isThere = ({ steps }: Field): boolean => {
      if (steps.length === 1) return true;
      const path = ['$', ...parentSteps(), ...key].slice(-steps.length);
      const fits = (step: string, index: number): boolean =>
        step === steps[index] || bare(step) === steps[index];
      return path.length === steps.length && path.every(fits);
    };
    const leaf = key.at(-1) ?? '';
    return this.#byLeaf.get(leaf)?.find(isThere) ?? this.#byLeaf.get(bare(leaf))?.find(isThere);
  }

  /** The field that a label stands for, in text that shows no path. */
  labelled(label: string): Field | undefined {
    return this.#byLeaf
      .get(fold(label))
      ?.find(({ steps, isCredential }) => !isCredential || steps.length === 1);
  }

  /** The first of `among` whose name stands in `text` as a word, or as a part of a longer name. */
  findNamed(text: string, among: Field[]): Field | undefined {
    const words = spellOut(text);
    return among.find((field) => {
      if (!this.#words.has(field)) this.#words.set(field, createWordPattern(field));
      return this.#words.get(field)?.test(words);
    });
  }

  /** False for nearly every text that names no field. */
  mayBeIn(text: string): boolean {
    return this.all.length > 0 && (text.length > SLICE_LENGTH || this.#suspect.test(text));
  }

  *findMentions(text: string): Sliced<Span[]> {
    const mentions: Span[] = [];
    for (let from = 0; from < text.length && this.all.length > 0; from += SLICE_LENGTH) {
      if (from > 0) yield;
      const slice = text.slice(from, from + SLICE_LENGTH + MAX_MENTION_LENGTH);
      for (const { 0: name, index } of slice.matchAll(this.#mention))
        if (index < SLICE_LENGTH)
          mentions.push({ start: from + index, end: from + index + name.length });
    }
    return mentions;
  }
}
