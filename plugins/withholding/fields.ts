// The fields that are withheld from one call, and how their names are recognised.
import { SLICE_LENGTH, type Sliced } from '../../runtime/core/slices.js';
import type { Span } from '../../runtime/core/text-edits.js';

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
const MAX_MENTION_LENGTH = 4096;

/** Letter case and separators do not count, so `apiKey` and `API-KEY` are one name. */
export const fold = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '') || name;

/** A key such as `bank.iban` is a path that the API flattened. */
export const stepsOf = (path: string): string[] =>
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

const lettersOf = (text: string): string[] => text.match(/[\p{L}\p{N}]/gu) ?? [];

/** The name by which text refers to a field, where there is no path to go by. */
function termOf({ steps }: Field): string {
  const [leaf = '', parent = ''] = steps.toReversed();
  return COMMON_NAME.test(leaf) ? parent + leaf : leaf;
}

/** Undoes escapes, and puts a space between the words of `camelCase`. */
const spelledOut = (text: string): string =>
  text
    .replace(/(?:%[0-9a-f]{2})+/gi, (run) => new URLSearchParams(`v=${run}`).get('v') ?? run)
    .replace(/\\u([0-9a-f]{4})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .normalize('NFKC')
    .replace(/(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, ' ');

function wordPattern(field: Field): RegExp {
  const letters = lettersOf(termOf(field)).join(`${SEPARATOR}{0,2}`) || '(?!)';
  // Scripts that put no space between words have no edge to look for.
  const letter = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]`;
  return new RegExp(`(?<!${letter})${letters}(?!${letter})`, 'iu');
}

/** A pattern for a character in either case, composed or not, and as itself or as a JSON escape. */
function spellingsOf(character: string): string {
  if (character <= '\x7f') return character.replace(/\W/, String.raw`\\{0,7}\$&`);
  const forms = [character, character.toUpperCase()].flatMap((form) => [
    form,
    form.normalize('NFD'),
  ]);
  const spell = (unit: string): string => {
    const hex = unit.charCodeAt(0).toString(16).padStart(4, '0');
    return `(?:\\u${hex}|\\\\{1,8}u${hex})`;
  };
  return `(?:${[...new Set(forms)].map((form) => form.split('').map(spell).join('')).join('|')})`;
}

/** Finds each name however it is escaped, and at times what only resembles it. */
function mentionPattern(fields: Field[]): RegExp {
  const leaves = [...new Set(fields.map(({ steps }) => steps.at(-1) ?? ''))]
    .sort((one, other) => other.length - one.length)
    .map((leaf) => [...leaf].map(spellingsOf).join('[ _-]{0,3}'));
  // No usual encoder escapes a plain letter, but a key that is so written must not slip through.
  return new RegExp([...leaves, String.raw`\\u00[4-7][0-9a-f]`].join('|'), 'gi');
}

export class Fields {
  readonly all: Field[];
  readonly #byLeaf = new Map<string, Field[]>();
  readonly #mention: RegExp;
  readonly #words = new Map<Field, RegExp>();

  constructor(withheld: string[], credentials: string[]) {
    this.all = [
      ...withheld.map((name) => ({ name, steps: stepsOf(name), isCredential: false })),
      ...credentials.map((name) => ({ name, steps: stepsOf(name), isCredential: true })),
    ];
    for (const field of this.all) {
      const leaf = field.steps.at(-1) ?? '';
      this.#byLeaf.set(leaf, [...(this.#byLeaf.get(leaf) ?? []), field]);
    }
    this.#mention = mentionPattern(this.all);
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
  namedIn(text: string, among: Field[] = this.all): Field | undefined {
    if (among.length === 0) return undefined;
    const words = spelledOut(text);
    return among.find((field) => {
      if (!this.#words.has(field)) this.#words.set(field, wordPattern(field));
      return this.#words.get(field)?.test(words);
    });
  }

  /** Where the text may name a field. A reply with no such place needs no further look. */
  *mentionsIn(text: string): Sliced<Span[]> {
    const mentions: Span[] = [];
    const pattern = this.#mention;
    for (let from = 0; from < text.length && this.all.length > 0; from += SLICE_LENGTH) {
      if (from > 0) yield;
      const slice = text.slice(from, from + SLICE_LENGTH + MAX_MENTION_LENGTH);
      pattern.lastIndex = 0;
      for (let match = pattern.exec(slice); match; match = pattern.exec(slice)) {
        if (match.index >= SLICE_LENGTH) break;
        mentions.push({ start: from + match.index, end: from + pattern.lastIndex });
      }
    }
    return mentions;
  }
}
