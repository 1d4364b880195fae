// The id that each operation would like, with the words that tell it from those that want the same.
import { groupBy, tally } from '../../runtime/core/collections.js';
import { chooseAction } from './action.js';
import { chooseDomains } from './domains.js';
import { changesWhole, chooseResource, joinPhrases, type Resource, spellOut } from './resource.js';
import { isVerb, READING } from './verbs.js';
import type { Wording } from './wording.js';
import { FILLERS, singular, singularPhrase, toWords, wordSet } from './words.js';

export interface Draft extends Resource {
  wording: Wording;
  domain: string[];
  action: string;
}

/** One way in which operations may differ. */
interface Distinction {
  /** The phrases that describe a draft in this way, best last. */
  describe(draft: Draft): string[][];
  /** Whether the phrase follows the resource. */
  follows?: boolean;
  /** Whether the rival on the busiest path keeps the plain id. */
  sparesMain?: boolean;
}

const PADDING = wordSet('s detailed information specified currently');

function listNewWords({ domain, resource, action, wording }: Draft, words: string[]): string[][] {
  const used = [...domain, ...resource, action, wording.operation.method.toLowerCase()].map(
    spellOut,
  );
  const isNew = (word: string): boolean => !PADDING.has(word) && !used.includes(spellOut(word));
  return words
    .filter((word) => isNew(word) && !FILLERS.has(word))
    .map((word) => [word])
    .reverse();
}

/** The keys from a segment on. An attachment is found `by id`, not `by attachment id`. */
function listKeys({ wording, resource }: Draft, firstSegment = -1): string[][] {
  const keys = wording.segments.slice(firstSegment).flatMap((segment) => segment.keys);
  const own = keys.map((key) => key.filter((word) => !resource.includes(word)));
  return own.map((words) => ['by', ...(words.length > 0 ? words : ['id'])]);
}

/** Keeps a change to a whole collection more than one letter away from a change to one item. */
function nameExtent({ action, wording: { name, summary, hasItems, isItem } }: Draft): string[][] {
  if (!hasItems || isItem || !changesWhole(action)) return [];
  const said = [...name.rest, ...summary.rest.slice(0, 2)];
  return [[said.includes('all') || (!said[0] && action === 'delete') ? 'all' : 'multiple']];
}

function nameMethod({ action, wording: { operation } }: Draft): string[][] {
  const isUsual = operation.method === (READING.has(action) ? 'GET' : 'POST');
  return isUsual ? [] : [['via', ...toWords(operation.method)]];
}

const SCOPE: Distinction = {
  describe: ({ scopes, resource }) => scopes.filter((scope) => !`${resource}`.includes(`${scope}`)),
};
/** Best first. */
export const DISTINCTIONS: Distinction[] = [
  { describe: nameExtent },
  SCOPE,
  SCOPE,
  { describe: ({ wording }) => [wording.variant.filter((word) => !isVerb(word))], follows: true },
  { describe: ({ wording }) => [wording.version.filter((word) => word !== 'v1')], follows: true },
  {
    describe: (draft) => listKeys(draft).filter((key) => key[1] !== 'id'),
    follows: true,
    sparesMain: true,
  },
  { describe: ({ wording }) => (wording.operation.deprecated ? [['legacy']] : []) },
  { describe: (draft) => listNewWords(draft, draft.wording.name.rest), sparesMain: true },
  { describe: (draft) => listKeys(draft), follows: true, sparesMain: true },
  { describe: (draft) => listNewWords(draft, draft.wording.summary.rest), sparesMain: true },
  { describe: nameMethod, follows: true },
  { describe: (draft) => listKeys(draft, 0), follows: true },
];

export const addPhrase = (
  { resource }: Draft,
  { follows }: Distinction,
  words: string[],
): string[] => (follows ? [...resource, ...words] : joinPhrases(singularPhrase(words), resource));

/** The rival that keeps the plain id. `POST /user/projects` is the way to create a project. */
function findMain(rivals: Draft[], distinction: Distinction): Draft | undefined {
  const isForCaller = ({ action, domain, resource, wording }: Draft): boolean =>
    action === 'create' &&
    `${resource}` === `${domain}` &&
    /\/user\/[^/]+$/.test(wording.operation.path);
  if (distinction === SCOPE) return rivals.find(isForCaller);
  // `/pulls/{index}`, which is changed there too, is the way to a pull, and `/pulls/{a}/{b}` is not.
  const most = Math.max(...rivals.map(({ wording }) => wording.methods.length));
  const [main, other] = rivals.filter(({ wording }) => wording.methods.length === most);
  return !other && main?.wording.isItem && distinction.sparesMain ? main : undefined;
}

/** Gives each rival a phrase that not all of them have. It returns those that had rivals. */
function distinguish(
  drafts: Draft[],
  distinction: Distinction,
  toKey: (draft: Draft) => string,
): Draft[] {
  const groups = [...groupBy(drafts, toKey).values()].filter((group) => group.length > 1);
  for (const rivals of groups) {
    const described = rivals.map(distinction.describe);
    if (described.every((phrases) => phrases.length === 0)) continue;
    const main = findMain(rivals, distinction);
    const counts = tally(described.flatMap((phrases) => [...new Set(phrases.map(String))]));
    rivals.forEach((draft, index) => {
      const own = described[index]?.findLast(
        (phrase) => phrase[0] && counts.get(`${phrase}`) !== rivals.length,
      );
      if (own && draft !== main) draft.resource = addPhrase(draft, distinction, own);
    });
  }
  return groups.flat();
}

export function draftIds(wordings: Wording[]): Draft[] {
  const findDomain = chooseDomains(wordings);
  const drafts = wordings.map((wording): Draft => {
    const domain = findDomain(wording);
    const action = chooseAction(wording);
    const { resource, scopes } = chooseResource(wording, domain, action);
    return { wording, domain, action, resource, scopes };
  });
  // Scopes first part whole resources, so that all the operations on a collection share its name.
  const nameThing = ({ domain, resource }: Draft): string =>
    `${domain.join()} ${resource.map(singular).join()}`;
  distinguish(drafts, SCOPE, nameThing);
  // The deletion of everything says so even without a rival, which the document may gain later.
  for (const draft of drafts)
    if (draft.action === 'delete' && `${nameExtent(draft)}` === 'all')
      draft.resource = joinPhrases(['all'], draft.resource);
  const nameId = (draft: Draft): string =>
    `${draft.action === 'get' ? `${draft.domain.join()} ${draft.resource.join()}` : nameThing(draft)} ${draft.action}`;
  let contested = drafts;
  for (const distinction of DISTINCTIONS) contested = distinguish(contested, distinction, nameId);
  return drafts;
}
