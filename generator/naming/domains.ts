// The domain of each operation: its tag, or else the start of its path.

import { groupBy } from '../../runtime/core/collections.js';
import { RESERVED_DOMAINS } from '../../runtime/core/names.js';
import { memoised } from '../memo.js';
import { splitCompound } from './route.js';
import { isChanging } from './verbs.js';
import { FRAMEWORK_WORDS, type Wording } from './wording.js';
import { FILLERS, isAscii, singularPhrase, toWords, wordSet } from './words.js';

/** As a tag or at the start of a path, these name no subject. */
const EMPTY_NAMES = wordSet(`default deprecated beta alpha preview experimental internal external
  other misc miscellaneous api apis all general public rest endpoints operations common my self current latest
  private raw global shared manage management main basic generic advanced methods legacy services`);
/** Asides, versions, and what opens or follows a tag's subject: "Manage users and groups (beta)". */
const TAG_PADDING =
  /\([^()]*\)|^\d+[.)]\s|\s?:\s.*|^(?:(?:manage|managing|work(?:ing)? with|single|your|all|the) )+|^api (?:calls?|methods?|requests?)$|(?<!^add) (?:&|and|for|on|or) .*|[ _-]?\b(?:apis|endpoints|operations|management)$/gi;
const MAX_DOMAIN_LENGTH = 20;
/** Past this, one tag for everything tells a reader nothing. */
const MAX_UNDER_ONE_TAG = 20;

const isShort = (words: string[]): boolean =>
  words.length < 3 || words.join('_').length < MAX_DOMAIN_LENGTH;

export const readTag = memoised((tag): string[] => {
  // A compound is parted only so that its plural can be undone.
  const words = toWords(tag.replace(TAG_PADDING, ''))
    .filter((word) => !/^(?:v\d+(?:(?:alpha|beta)\d*)?|api\d+)$/.test(word))
    .flatMap((word) => (word.endsWith('s') ? splitCompound(word) : word));
  while (words.length > 1 && FRAMEWORK_WORDS.has(words.at(-1) as string) && words.at(-2) !== 'of')
    words.pop();
  return EMPTY_NAMES.has(words.join()) ? [] : words;
});

/** The path's first noun: `user` in `/getUser` and in `/UsersByDate` too. */
function findFirstNoun({ segments, path, name, summary }: Wording): string[] {
  const isCall = (word = ''): boolean => isChanging(word) || word === 'get' || word === 'list';
  const first = segments.find(
    ({ words, keys }) => keys.length > 0 || !(EMPTY_NAMES.has(`${words}`) || isCall(`${words}`)),
  );
  const isVerbFirst =
    first === segments.at(-1) && (isCall(path.verb) || path.verb === summary.verb) && path.rest[0];
  const words = isVerbFirst ? path.rest : ((first ?? segments.at(-1))?.words ?? name.rest);
  const end = words.findIndex((word, index) => index > 0 && /^(?:by|for)$/.test(word));
  return end < 0 ? words : words.slice(0, end);
}

/** A path reads better than a tag that is transliterated, wordy, or only spells the path out. */
function isPathBetter(tag: string, tagged: Wording[]): boolean {
  if (!tag || tag[0] === '/' || (!isAscii(tag) && /(?!\p{Script=Latin})\p{L}/u.test(tag)))
    return true;
  const words = readTag(tag);
  if (/\w[./]\w/.test(tag) && words[0] === findFirstNoun(tagged[0] as Wording)[0]) return true;
  const isWordy = words.join('_').length >= MAX_DOMAIN_LENGTH;
  return isWordy && new Set(tagged.map(findFirstNoun).map(String)).size === 1;
}

/** Beside `subscription`, `subscription item` is one of its resources. `names` are all subjects. */
function shortenSubject(subject: string, names: Set<string>): string[] {
  const words = subject.split(' ', 4);
  const starts = words
    .map((_, index) => singularPhrase(words.slice(0, index + 1)))
    .filter((start, index) => index === 0 || (isShort(start) && !FILLERS.has(words[index] ?? '')));
  const domain = starts.find((start) => names.has(start.join(' '))) ?? starts.at(-1) ?? [];
  return RESERVED_DOMAINS.includes(domain.join('_')) ? [...domain, 'api'] : domain;
}

/** Gives the domain of any of these. */
export function chooseDomains(wordings: Wording[]): (wording: Wording) => string[] {
  const findTag = ({ operation }: Wording): string =>
    operation.tags.find((tag) => readTag(tag).length > 0) ?? '';
  const byTag = groupBy(wordings, findTag);
  const subjects = new Map<Wording, string>();
  for (const [tag, tagged] of byTag) {
    const usesPath =
      (byTag.size === 1 && tagged.length > MAX_UNDER_ONE_TAG) || isPathBetter(tag, tagged);
    for (const wording of tagged) {
      const words = singularPhrase(usesPath ? findFirstNoun(wording) : readTag(tag));
      subjects.set(wording, words.join(' ') || 'api');
    }
  }
  const names = new Set(subjects.values());
  return (wording) => shortenSubject(subjects.get(wording) as string, names);
}
