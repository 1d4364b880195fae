// The words that tell apart operations which want the same id.
import { tally } from '../collections.js';
import { type Draft, joinPhrases } from './draft.js';
import { READING } from './verbs.js';
import { FILLERS, plural, singular, wordsOf } from './words.js';

/** One way in which operations with the same id may differ. */
export interface Distinction {
  /** The phrases that describe a draft in this way. */
  of(draft: Draft): string[][];
  /** The draft, told apart by the phrases that its rivals lack. */
  apply(draft: Draft, phrases: string[][]): Draft;
}

const prefixed = (draft: Draft, words: string[]): Draft => ({
  ...draft,
  resource: joinPhrases(words, draft.resource),
});
const suffixed = (draft: Draft, words: string[]): Draft => ({
  ...draft,
  resource: [...draft.resource, ...words],
});
const newWords = ({ domain, resource, action, wording }: Draft, words: string[]): string[][] => {
  const used = [...domain, ...resource, action, wording.operation.method.toLowerCase()].map(
    singular,
  );
  return [...new Set(words)]
    .filter((word) => !FILLERS.has(word) && !used.includes(singular(word)))
    .map((word) => [word]);
};

export const SCOPE: Distinction = {
  of: ({ scopes }) => scopes,
  apply: (draft, phrases) => ({
    ...prefixed(draft, phrases.at(-1) ?? []),
    scopes: draft.scopes.filter((scope) => scope !== phrases.at(-1)),
  }),
};
const withSuffix = (draft: Draft, phrases: string[][]): Draft => suffixed(draft, phrases.flat());
const withPrefix = (draft: Draft, phrases: string[][]): Draft =>
  prefixed(draft, phrases.slice(0, 2).flat());
const withKey = (draft: Draft, phrases: string[][]): Draft =>
  suffixed(draft, ['by', ...(phrases.at(-1) ?? [])]);

/** A verb that serves as a name has no plural. */
function inPlural(draft: Draft): Draft {
  const last = draft.resource.at(-1) ?? '';
  return READING.has(last)
    ? suffixed(draft, ['list'])
    : { ...draft, resource: draft.resource.with(-1, plural(last)) };
}

/** Best first. */
export const DISTINCTIONS: Distinction[] = [
  { of: (draft) => newWords(draft, draft.wording.route.variant), apply: withSuffix },
  {
    of: ({ wording }) => [wording.route.version.filter((word) => word !== 'v1')],
    apply: withSuffix,
  },
  // A change to the collection, beside a change to one item.
  {
    of: ({ action, wording }) =>
      wording.hasItems && ['update', 'replace', 'delete'].includes(action) ? [['many']] : [],
    apply: inPlural,
  },
  { of: (draft) => keysOf(draft, -1).filter((key) => key.join() !== 'id'), apply: withKey },
  { of: ({ wording }) => (wording.operation.deprecated ? [['legacy']] : []), apply: withPrefix },
  // PUT beside PATCH.
  {
    of: ({ action, wording }) =>
      action === 'update' && wording.operation.method === 'PUT' ? [['replace']] : [],
    apply: (draft) => ({ ...draft, action: 'replace' }),
  },
  { of: (draft) => newWords(draft, draft.wording.named.rest), apply: withPrefix },
  { of: (draft) => keysOf(draft, -1), apply: withKey },
  { of: (draft) => newWords(draft, draft.wording.told.rest), apply: withPrefix },
  {
    of: ({ action, wording: { operation } }) =>
      operation.method === (READING.has(action) ? 'GET' : 'POST')
        ? []
        : [['via', ...wordsOf(operation.method)]],
    apply: withSuffix,
  },
  { of: (draft) => keysOf(draft, 0), apply: withKey },
  { of: (draft) => newWords(draft, wordsOf(draft.wording.operation.path)), apply: withPrefix },
];

/** The placeholders from a segment on, without the resource's own words: an attachment is found by `id`, not by `attachment id`. */
function keysOf({ wording, resource }: Draft, firstSegment: number): string[][] {
  return wording.route.segments
    .slice(firstSegment)
    .flatMap(({ keys }) => keys)
    .map((key) => key.filter((word) => !resource.includes(word)))
    .map((key) => (key.length > 0 ? key : ['id']));
}

/** Changes each draft that has something which its rivals lack. */
export function distinguish(rivals: Draft[], distinction: Distinction): void {
  const described = rivals.map(distinction.of);
  const counts = tally(described.flatMap((phrases) => [...new Set(phrases.map(String))]));
  rivals.forEach((draft, index) => {
    const own =
      described[index]?.filter(
        (phrase) => phrase.length > 0 && counts.get(String(phrase)) !== rivals.length,
      ) ?? [];
    if (own.length > 0) Object.assign(draft, distinction.apply(draft, own));
  });
}
