// The words that tell apart operations which want the same id.
import { tally } from '../collections.js';
import { joinPhrases, type Resource, spellOut } from './resource.js';
import { DELETING, READING } from './verbs.js';
import type { Wording } from './wording.js';
import {
  FILLERS,
  isPlural,
  PREPOSITIONS,
  pluralPhrase,
  singular,
  singularPhrase,
  wordSet,
  wordsOf,
} from './words.js';

/** The id that an operation would have if no other wanted it. */
export interface Draft extends Resource {
  wording: Wording;
  domain: string[];
  action: string;
}

/** One way in which operations with the same id may differ. */
export interface Distinction {
  /** The phrases that describe a draft in this way. */
  describe(draft: Draft): string[][];
  /** The draft, told apart by the phrases that its rivals lack. */
  apply(draft: Draft, phrases: string[][]): Draft;
  /** Whether the rival on the busiest path keeps the plain id. */
  sparesMain?: boolean;
}

const PADDING = wordSet('detailed information returns endpoint currently');

const addPrefix = (draft: Draft, words: string[]): Draft => ({
  ...draft,
  resource: joinPhrases(words, words[0] === 'all' ? pluralPhrase(draft.resource) : draft.resource),
});
const addSuffix = (draft: Draft, words: string[]): Draft => ({
  ...draft,
  resource: [...draft.resource, ...words],
});
const listNewWords = (
  { domain, resource, action, wording }: Draft,
  words: string[],
): string[][] => {
  const used = [...domain, ...resource, action, wording.operation.method.toLowerCase()].map(
    spellOut,
  );
  return [...new Set(words)]
    .filter(
      (word) =>
        (word === 'all' || !(FILLERS.has(word) || PADDING.has(word) || word === 's')) &&
        !used.includes(spellOut(word)),
    )
    .map((word) => [word]);
};

export const SCOPE: Distinction = {
  describe: ({ scopes }) => scopes,
  apply: (draft, phrases) => ({
    ...addPrefix(draft, phrases.at(-1) ?? []),
    scopes: draft.scopes.filter((scope) => scope !== phrases.at(-1)),
  }),
};
const withSuffix = (draft: Draft, phrases: string[][]): Draft => addSuffix(draft, phrases.flat());
const withPrefix = (draft: Draft, phrases: string[][]): Draft =>
  addPrefix(draft, phrases.slice(0, 2).flat());
/** Puts new words on the side where their source has them: `payment status`, `latest payment`. */
function distinguishByWords(source: 'name' | 'summary'): Distinction {
  return {
    sparesMain: true,
    describe: (draft) => listNewWords(draft, draft.wording[source].rest),
    apply(draft, phrases) {
      const { rest } = draft.wording[source];
      const noun = rest.map(singular).indexOf(singular(draft.resource.at(-1) ?? ''));
      const words = phrases.slice(0, 2).flat();
      const place = rest.indexOf(words[0] ?? '');
      const link = PREPOSITIONS.has(rest[place - 1] ?? '') ? rest.slice(place - 1, place) : [];
      return noun >= 0 && place === noun + 1 + link.length
        ? addSuffix(draft, [...link, ...words])
        : addPrefix(draft, singularPhrase(words));
    },
  };
}
const withKey = (draft: Draft, phrases: string[][]): Draft =>
  addSuffix(draft, ['by', ...(phrases.at(-1) ?? [])]);

/** A verb that serves as a name has no plural. */
function pluralise(draft: Draft): Draft {
  const last = draft.resource.at(-1) ?? '';
  return READING.has(last)
    ? addSuffix(draft, ['list'])
    : { ...draft, resource: pluralPhrase(draft.resource) };
}

const saysAll = ({ operation, name, summary }: Wording): boolean =>
  [name.rest, summary.rest.slice(0, 2)].some((words) => words.includes('all')) ||
  (operation.method === 'DELETE' && name.rest.length + summary.rest.length === 0);

/** Keeps a change to a whole collection more than one letter away from a change to one item. */
export function markCollections(drafts: Draft[]): void {
  const toKey = ({ domain, action }: Draft, resource: string[]): string =>
    `${domain.join()} ${resource.join()} ${action}`;
  const wholes = drafts.filter(
    ({ action, resource }) =>
      !READING.has(action) &&
      isPlural(resource.at(-1) ?? '') &&
      !/^(?:all|multiple)$/.test(resource[0] ?? ''),
  );
  const nouns = new Set(wholes.map(({ resource }) => singular(resource.at(-1) ?? '')));
  const singles = drafts.filter(({ resource }) => nouns.has(resource.at(-1) ?? ''));
  const keys = new Set(singles.map((draft) => toKey(draft, draft.resource)));
  for (const draft of wholes) {
    const { resource, wording } = draft;
    const isAll = saysAll(wording);
    const isBesideOne = keys.has(toKey(draft, singularPhrase(resource)));
    if (isBesideOne || (isAll && wording.hasItems && DELETING.has(draft.action)))
      draft.resource = [isAll ? 'all' : 'multiple', ...resource];
  }
}

/** Best first. */
export const DISTINCTIONS: Distinction[] = [
  { describe: (draft) => listNewWords(draft, draft.wording.variant), apply: withSuffix },
  {
    describe: ({ wording }) => [wording.version.filter((word) => word !== 'v1')],
    apply: withSuffix,
  },
  // A change to the collection, beside a change to one item.
  {
    describe: ({ action, wording }) =>
      wording.hasItems &&
      !wording.isItem &&
      (['update', 'replace'].includes(action) || DELETING.has(action))
        ? [['many']]
        : [],
    apply: pluralise,
  },
  {
    describe: (draft) => listKeys(draft, -1).filter((key) => key.join() !== 'id'),
    apply: withKey,
    sparesMain: true,
  },
  {
    describe: ({ wording }) => (wording.operation.deprecated ? [['legacy']] : []),
    apply: withPrefix,
  },
  // PUT beside PATCH.
  {
    describe: ({ action, wording }) =>
      action === 'update' && wording.operation.method === 'PUT' ? [['replace']] : [],
    apply: (draft) => ({ ...draft, action: 'replace' }),
  },
  distinguishByWords('name'),
  { describe: (draft) => listKeys(draft, -1), apply: withKey, sparesMain: true },
  distinguishByWords('summary'),
  {
    describe: ({ action, wording: { operation } }) =>
      operation.method === (READING.has(action) ? 'GET' : 'POST')
        ? []
        : [['via', ...wordsOf(operation.method)]],
    apply: withSuffix,
  },
  { describe: (draft) => listKeys(draft, 0), apply: withKey },
  {
    describe: (draft) => listNewWords(draft, wordsOf(draft.wording.operation.path)),
    apply: withPrefix,
  },
];

/** The placeholders from a segment on, without the resource's own words: an attachment is found by `id`, not by `attachment id`. */
function listKeys({ wording, resource }: Draft, firstSegment: number): string[][] {
  return wording.segments
    .slice(firstSegment)
    .flatMap(({ keys }) => keys)
    .map((key) => key.filter((word) => !resource.includes(word)))
    .map((key) => (key.length > 0 ? key : ['id']));
}

/** Changes each draft that has something which its rivals lack. */
export function distinguish(rivals: Draft[], distinction: Distinction, main?: Draft): void {
  const described = rivals.map(distinction.describe);
  if (described.every((phrases) => phrases.length === 0)) return;
  const counts = tally(
    described.flatMap((phrases) => [...new Set(phrases.map((phrase) => phrase.join()))]),
  );
  rivals.forEach((draft, index) => {
    const own =
      described[index]?.filter(
        (phrase) => phrase.length > 0 && counts.get(phrase.join()) !== rivals.length,
      ) ?? [];
    if (own.length > 0 && draft !== main) Object.assign(draft, distinction.apply(draft, own));
  });
}
