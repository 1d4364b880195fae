// The domain of each operation: its tag, or else the start of its path.
import { RESERVED_DOMAINS } from '../../runtime/core/names.js';
import { groupBy } from '../collections.js';
import { memoised } from '../memo.js';

import { splitCompound } from './route.js';
import { isChanging } from './verbs.js';
import { FRAMEWORK_WORDS, type Wording } from './wording.js';
import { FILLERS, singular, singularPhrase, wordSet, wordsOf } from './words.js';

const EMPTY_TAGS = wordSet(`default deprecated beta alpha preview experimental internal other misc
  miscellaneous api apis all general public rest endpoints operations common my self retrieve get
  private raw global shared manage management main basic generic advanced methods functions others
  optional required available new legacy stable production sandbox open json xml`);
const TAG_ENDINGS = new Set([
  ...FRAMEWORK_WORDS,
  ...wordSet('apis endpoints operations management spec read write related'),
]);
/** These open a tag without naming its subject: "Manage single containers". */
const TAG_OPENING =
  /^(?:(?:manage|managing|working with|work with|single|individual|your|all|for) )+(?!sign)|^api (?:calls?|methods?|requests?)$/i;
/** These open paths without saying what they hold. */
const FOLDER =
  /^(?:public|private|internal|external|my|self|current|latest|services|resources|manage|(?:rest|api)v?\d+)$/;
const MAX_DOMAIN_LENGTH = 20;
/** Past this, one tag for everything tells a reader nothing. */
const MAX_UNDER_ONE_TAG = 20;

const isLatin = (text: string): boolean => !/(?!\p{Script=Latin})\p{L}/u.test(text);
const isShort = (words: string[]): boolean =>
  words.length < 3 || words.join('_').length < MAX_DOMAIN_LENGTH;

/** "Classifications on files (beta)" is `classifications`. */
export const readTag = memoised((tag): string[] => {
  const plain = tag.replace(/\([^()]*\)|^\d+[.)]\s|\s?:\s.*/g, '').replace(TAG_OPENING, '');
  const all = wordsOf(plain.replace(' & ', ' and ')).filter(
    (word, index, words) =>
      singular(word) !== singular(words[index + 1] ?? '') &&
      !/^(?:v\d+(?:(?:alpha|beta)\d*)?|api\d+|the)$/.test(word),
  );
  const end = all.findIndex(
    (word, index) => index > 0 && index < all.length - 1 && /^(?:and|for|on|or)$/.test(word),
  );
  // A compound is parted only so that its plural can be undone.
  const words = (end < 0 || all[0] === 'add' ? all : all.slice(0, end)).flatMap((word) =>
    word.endsWith('s') ? splitCompound(word) : word,
  );
  while (words.length > 1 && TAG_ENDINGS.has(words.at(-1) as string) && words.at(-2) !== 'of')
    words.pop();
  return words.length === 1 && EMPTY_TAGS.has(words[0] as string) ? [] : words;
});

/** The path's first noun: `user` in `/getUser` and in `/UsersByDate` too. */
function findFirstNoun({ segments, path, summary }: Wording): string[] | undefined {
  const start = segments.findIndex(
    ({ words, keys }, index) =>
      index === segments.length - 1 || keys.length > 0 || !FOLDER.test(words.join()),
  );
  const [first, second] = segments.slice(start);
  if (!first) return undefined;
  const [word] = first.words;
  const isCall =
    isChanging(word) || word === 'get' || word === 'list' || (!second && word === summary.verb);
  let { words } = first;
  if (isCall && second && words.length === 1 && first.keys.length === 0) words = second.words;
  else if (isCall && !second && path.rest.length > 0) words = path.rest;
  const end = words.findIndex((each, index) => index > 0 && /^(?:by|for)$/.test(each));
  return end < 0 ? words : words.slice(0, end);
}

/** Gives nothing where each operation's own path makes the better domain. */
function chooseTagDomain(tag: string, tagged: Wording[]): string[] | undefined {
  const words = readTag(tag);
  const starts = tagged.map(findFirstNoun);
  if (!starts.every(Boolean)) return words;
  // A path reads better than a transliterated tag, or one that only spells the path out, as
  // `admin.users` does.
  const spellsPath = tag.startsWith('/') || (/\w[./]\w/.test(tag) && words[0] === starts[0]?.[0]);
  // So does the one start that all the paths of a long tag have.
  const isWordy = !isShort(words) && new Set(starts.map(String)).size === 1;
  return isLatin(tag) && !spellsPath && !isWordy ? words : undefined;
}

export function chooseDomains(wordings: Wording[]): string[][] {
  const byTag = groupBy(
    wordings,
    ({ operation }) => operation.tags.find((tag) => readTag(tag).length > 0) ?? '',
  );
  const tagsSayNothing = byTag.size === 1 && wordings.length > MAX_UNDER_ONE_TAG;
  const found = new Map<Wording, string>();
  for (const [tag, tagged] of byTag) {
    const shared = tag && !tagsSayNothing ? chooseTagDomain(tag, tagged) : undefined;
    for (const wording of tagged) {
      const words = shared ?? findFirstNoun(wording) ?? wording.name.rest;
      found.set(wording, singularPhrase(words).join(' ') || 'api');
    }
  }

  const names = new Set(found.values());
  const shorten = memoised((name) => {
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
  return wordings.map((wording) => shorten(found.get(wording) as string));
}
