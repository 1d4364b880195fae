// The domain of each operation: its tag, or else the start of its path.
import { RESERVED_DOMAINS } from '../../runtime/core/names.js';
import { groupBy } from '../collections.js';
import { memoised } from '../memo.js';
import type { Splitter } from './compounds.js';
import type { Route } from './route.js';
import { isChanging, isVerb } from './verbs.js';
import type { Wording } from './wording.js';
import { FILLERS, singular, singularPhrase, wordSet, wordsOf } from './words.js';

const EMPTY_TAGS = wordSet(
  `default deprecated beta alpha preview experimental internal other misc miscellaneous api apis all
  general public rest endpoints operations common my self retrieve get private raw global shared
  manage management main basic generic advanced methods functions others optional required
  available new legacy stable production sandbox open json xml`,
);
const TAG_NOISE = wordSet(
  'api apis controller service resource endpoint endpoints operations management rest spec handler read write related',
);
/** These open a tag without naming its subject: "Manage single containers". */
const TAG_OPENING =
  /^(?:(?:manage|managing|working with|work with|single|individual|your|all|for) )+(?!sign)|^api (?:calls?|methods?|requests?)$/i;
/** These open paths without saying what they hold. */
const FOLDERS = wordSet(
  'public private internal external my self current latest services resources manage',
);
const MAX_DOMAIN_LENGTH = 20;
/** Past this, one tag for everything tells a reader nothing. */
const MAX_UNDER_ONE_TAG = 20;
const FEWEST_MENTIONS = 5;

const isLatin = (text: string): boolean => !/(?!\p{Script=Latin})\p{L}/u.test(text);
const isShort = (words: string[]): boolean =>
  words.length < 3 || words.join('_').length < MAX_DOMAIN_LENGTH;

/** "Classifications on files (beta)" is `classifications`. */
export function tagWords(tag: string): string[] {
  const all = wordsOf(
    tag
      .replace(/\([^()]*\)|^\d+[.)]\s|\s?:\s.*/g, '')
      .replace(TAG_OPENING, '')
      .replace(' & ', ' and '),
  ).filter(
    (word, index, words) =>
      singular(word) !== singular(words[index + 1] ?? '') &&
      !/^(?:v\d+(?:(?:alpha|beta)\d*)?|api\d+|the)$/.test(word),
  );
  const isJoin = (word: string): boolean =>
    ['and', 'for', 'on', 'or'].includes(word) && all[0] !== 'add';
  const end = all.findIndex((word, index) => index > 0 && isJoin(word) && index < all.length - 1);
  // In "Nearest and next departures" the noun comes last.
  const sharesNoun =
    end === 1 && /^(?:fast|near|lat|new|old|cheap|b)est$|[^e]ed$/.test(all[0] ?? '');
  const words = end < 0 ? all : sharesNoun ? all.slice(-1) : all.slice(0, end);
  while (words.length > 1 && TAG_NOISE.has(words.at(-1) as string) && words.at(-2) !== 'of')
    words.pop();
  return words.length === 1 && EMPTY_TAGS.has(words[0] as string) ? [] : words;
}

const isFolder = (segment?: Route['segments'][number]): boolean =>
  segment?.keys.length === 0 &&
  (FOLDERS.has(segment.words.join()) || /^(?:rest|api)v?\d+$/.test(segment.words.join()));

/** The path's first noun: `user` in `/getUser` too. */
function pathWords({ route: { segments }, leaf, told }: Wording): string[] | undefined {
  const isCallVerb = (word = ''): boolean => isChanging(word) || word === 'get' || word === 'list';
  const start = segments.findIndex(
    (each, index) => !isFolder(each) || index === segments.length - 1,
  );
  const [first, second] = segments.slice(start);
  const isCall = !second && leaf.verb === first?.words[0] && leaf.verb === told.verb;
  if (!first || !(isCall || isCallVerb(first.words[0]))) return first?.words;
  if (second)
    return first.words.length === 1 && first.keys.length === 0 ? second.words : first.words;
  return leaf.verb && leaf.rest.length > 0 ? leaf.rest : first.words;
}

/** A path that reads like a sentence, as `/GamesByDate` does, is about its first noun. */
function subjectOf(words?: string[]): string[] | undefined {
  const end = words?.findIndex((word, index) => index > 0 && /^(?:by|for)$/.test(word)) ?? -1;
  if (!words || end < 0) return words;
  return isVerb(words[end - 1] ?? '') ? words : words.slice(0, end);
}

/** A tag `pulls` whose summaries nearly always say "pull request" means that. */
function completed(words: string[], tagged: Wording[]): string[] {
  const [word, more] = words.map(singular);
  if (more || tagged.length < FEWEST_MENTIONS) return words;
  const followers = tagged.flatMap(({ told: { rest } }) =>
    rest.includes(word ?? '') ? singular(rest[rest.indexOf(word ?? '') + 1] ?? '') : [],
  );
  const [follower = ''] = followers.toSorted().slice(followers.length >> 1);
  const count = followers.filter((other) => other === follower).length;
  if (count < FEWEST_MENTIONS || count < followers.length * 0.9 || count <= tagged.length / 2)
    return words;
  const segments = new Set(
    tagged.flatMap(({ route }) =>
      route.segments.map((segment) => singularPhrase(segment.words).join()),
    ),
  );

  return follower.length > 1 &&
    segments.has(word ?? '') &&
    !segments.has(follower) &&
    !FILLERS.has(follower) &&
    !['details', 'info', 'information'].includes(follower)
    ? [word as string, follower]
    : words;
}

/** The tag "Settings - Mail" is `mail settings` where a path says so. */
function inOrderOfPath(words: string[], [first]: Wording[]): string[] {
  const sorted = (phrase: string[]): string => phrase.map(singular).sort().join();
  if (words.length < 2) return words;
  return first?.route.segments.find((each) => sorted(each.words) === sorted(words))?.words ?? words;
}

/** Gives nothing where each operation's own path makes the better domain. */
function domainOfTag(
  tag: string,
  tagged: Wording[],
  usualStart: string | undefined,
  split: Splitter,
): string[] | undefined {
  const all = tagWords(tag).flatMap(split);
  // A tag such as "Edit accounts" opens with what its operations do.
  const isCommand =
    all.length > 1 &&
    tagged.every(
      ({ told, route }) =>
        told.verb === all[0] &&
        !route.segments.some(({ words }) => words.length > 1 && words[0] === all[0]),
    );
  const words = inOrderOfPath(isCommand ? all.slice(1) : all, tagged);
  if (isShort(words) && isLatin(tag) && !/\w\.\w|\/.*\//.test(tag)) return completed(words, tagged);
  const starts = tagged.map(pathWords);
  const [start] = starts;
  if (!starts.every(Boolean)) return words;
  // A path reads better than a transliterated tag, or one that only spells the path out, as
  // `admin.users` does.
  if (!isLatin(tag) || tag.startsWith('/') || (/[./]/.test(tag) && words[0] === start?.[0]))
    return undefined;
  return !isShort(words) &&
    start?.join() !== usualStart &&
    starts.every((other) => other?.join() === start?.join())
    ? start
    : words;
}

/**
 * The word that opens most of a large API's paths, such as `accounts`, which therefore tells none
 * of them apart.
 */
function usualStartOf(wordings: Wording[]): string | undefined {
  const byStart = groupBy(wordings, ({ route }) => route.segments[0]?.words.join() ?? '');
  return [...byStart].find(
    ([, { length }]) => length > MAX_UNDER_ONE_TAG && length > wordings.length / 2,
  )?.[0];
}

export function chooseDomains(wordings: Wording[], split: Splitter): string[][] {
  const usable = new Set(
    [...new Set(wordings.flatMap(({ operation }) => operation.tags))].filter(
      (tag) => tagWords(tag).length > 0,
    ),
  );
  const byTag = groupBy(
    wordings,
    ({ operation }) => operation.tags.find((tag) => usable.has(tag)) ?? '',
  );
  const tagsSayNothing = byTag.size === 1 && wordings.length > MAX_UNDER_ONE_TAG;
  const usualStart = usualStartOf(wordings);
  const found = new Map<Wording, string>();
  for (const [tag, tagged] of byTag) {
    const shared = tag && !tagsSayNothing ? domainOfTag(tag, tagged, usualStart, split) : undefined;
    for (const wording of tagged) {
      const words =
        shared ??
        subjectOf(pathWords(wording)) ??
        (wording.named.rest[0] ? wording.named.rest : ['api']);
      found.set(wording, singularPhrase(words).join(' '));
    }
  }

  const names = new Set(found.values());
  const shortened = memoised((name) => {
    const words = name.split(' ', 4);
    const starts = words
      .map((_, index) => singularPhrase(words.slice(0, index + 1)))
      .filter(
        (start, index) =>
          index === 0 ||
          (isShort(start) && (index === words.length - 1 || !FILLERS.has(start.at(-1) ?? ''))),
      );
    // Beside `subscription`, `subscription item` is one of its resources.
    const domain =
      starts.find((start) => names.has(start.join(' '))) ?? (starts.at(-1) as string[]);
    return RESERVED_DOMAINS.includes(domain.join('_')) ? [...domain, 'api'] : domain;
  });
  return wordings.map((wording) => shortened(found.get(wording) as string));
}
