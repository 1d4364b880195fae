// Where an operation is milder than its method or an alarming word implies. Nothing here applies by
// itself: `init` writes it into the manifest as rules, where a reviewer sees it.
import { baseVerb, DANGEROUS, DELETING, isChanging, READING } from '../naming/verbs.js';
import { openingVerbs, type Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { allWords } from './alarms.js';
import { type Deed, headIn, joinedVerbs, objectOf, openingOf, plainName } from './deed.js';
import { DANGEROUS_FIELDS, DANGEROUS_VERBS } from './vocabulary.js';

const REASONS: Record<string, string> = {
  'It only searches.': 'search find filter query lookup look autocomplete suggest browse',
  'It only counts.': 'count aggregate',
  'It only fetches.': 'get list retrieve fetch read describe inspect show paginate enumerate',
  'It only previews.': 'preview',
  'It only works out an answer.': `estimate calculate compute compare validate check parse explain
    render`,
};
const READ_VERBS = new Map(
  Object.entries(REASONS).flatMap(([reason, verbs]) =>
    [...wordSet(verbs)].map((verb) => [verb, reason]),
  ),
);
/** Beside a verb of reading, these say only that something is done. */
const NEUTRAL = wordSet('post perform do return provide request view evaluate match download');
/** To "get" one of these makes it, spends it or takes it from others. */
const HANDED_OUT = wordSet(`token key apikey secret credential password session url link ticket
  code otp totp pin nonce challenge lock lease jwt cookie signature certificate login auth
  authorization voucher coupon invite invitation captcha mfa 2fa`);
const PREVIEW = /(?:^| )(?:preview|dry ?run)$|^(?:preview|dry ?run) /;
const QUERY_LANGUAGE =
  /\b(?:\w*sql\w*|graphql|gql|cypher|gremlin|sparql|influxql|flux|aql|n1ql|cql|statements?|mutations?|ddl|dml)\b/i;
const SEARCH_FIELD =
  /^(?:filters?|where|sorts?|sortby|orderby|limit|offset|cursor|page|pagesize|perpage|maxresults|startcursor|top|topk|groupby|aggregations?|metrics|dimensions)$/;
const SIDE_EFFECT =
  /(?:^|[.,] |\b(?:and|or|also|then|will|it|this|endpoint|method|call|operation) )(?:creates?|saves?|stores?|updates?|deletes?|removes?|marks?|sends?|charges?|starts?|triggers?|initiates?|consumes?|locks?|claims?|reserves?|executes?|imports?|applies|generates? a new)\b(?! date| time)|\b(?:will be|is|are|gets?) (?:then |also )?(?:created|saved|deleted|removed|marked|charged|consumed|locked)\b(?! (?:by|in|on|for|as part))|\bnewly\b/i;
const WRITING_FIELD =
  /^(?:delete|remove|update|upsert|set|save|persist|commit|apply|execute|replace|replacement|create|mark\w*read|password|action|operations?|method|dryrun|validateonly)$|ifmissing|ifnotexist/;

const isActing = (word: string): boolean =>
  word !== 'post' && (isChanging(word) || DANGEROUS_VERBS.has(word));

/** `/prune/preview` and "Preview a refund" do nothing, where "Create a deploy preview" does. */
function isPreview({ route, told, named, isFetched, hasItems }: Wording): boolean {
  const last = route.segments.at(-1)?.words.join(' ') ?? '';
  const verbs = [told.verb, named.verb];
  if (hasItems || !PREVIEW.test(last))
    return (
      told.verb === 'preview' &&
      !isActing(named.verb ?? '') &&
      !route.segments.at(-1)?.words.some(isActing) &&
      !route.isPlural
    );
  if (last.includes('dry'))
    return !verbs.some((verb) => /^(?:set|enable|disable|toggle)$/.test(verb ?? ''));
  const isCalledSo =
    told.verb === 'preview' || told.rest[0] === 'dry' || READING.has(told.verb ?? '');
  const isKept =
    isFetched ||
    /^(?:send|deploy|upload|set|update|delete|publish|start|email)$/.test(
      told.verb ?? named.verb ?? last.split(' ')[0] ?? '',
    );
  return isCalledSo || !isKept;
}

/** Why a POST is plainly a read. Every source must agree, and any doubt leaves it a write. */
export function reasonToRead(deed: Deed, wording: Wording): string | undefined {
  const { operation, route, leaf, named, told, hasItems } = wording;
  const last = route.segments.at(-1)?.words ?? [];
  const joined = [told.rest, named.rest, last].flatMap(joinedVerbs);
  if (isPreview(wording)) return joined.some(isActing) ? undefined : 'It only previews.';
  if (operation.method !== 'POST') return undefined;

  const leafVerb = [last[0], last.at(-1)].find((word) => READ_VERBS.has(word ?? ''));
  const described = openingVerbs(operation.description);
  const stated = [named.verb, told.verb, baseVerb(route.variant[0] ?? ''), ...described].filter(
    (verb) => verb !== undefined,
  );
  const statedVerb = stated.find((verb) => READ_VERBS.has(verb));
  const verb = (route.isItem ? undefined : leafVerb) ?? statedVerb;
  if (!verb) return undefined;
  // "Run a search" reads, and "Run a saved job" does not.
  const runsSearch = (each: string): boolean =>
    /^(?:run|submit)$/.test(each) && leafVerb === 'search';
  const agrees = (each: string): boolean =>
    READ_VERBS.has(each) || NEUTRAL.has(each) || runsSearch(each);
  if (![...stated, ...joined, ...deed.verbs].every(agrees)) return undefined;
  if (last.some((word) => word !== 'post' && isChanging(word))) return undefined;
  // With only the path to go by, `/contact_list` and `/filter` beside `/filter/{id}` are things.
  const isBare = !statedVerb && !stated.some((each) => each === 'return');
  if (
    isBare &&
    (hasItems || last[0] !== verb || /^(?:read|fetch|check|validate|show|render)$/.test(verb))
  )
    return undefined;
  const phrases = [
    deed.resource,
    objectOf(told.rest),
    objectOf(named.rest),
    objectOf(allWords(leaf)),
  ];
  const isListing = /^(?:search|filter|count|list)$/.test(verb);
  if (
    !isListing &&
    phrases.some(
      (phrase) => headIn(phrase, HANDED_OUT) || phrase.includes('next') || phrase.includes('new'),
    )
  )
    return undefined;
  if (
    verb === 'check' &&
    !/\b(?:whether|if|availab\w+|exist\w*|permissions?|status|valid\w*)\b/i.test(
      operation.summary ?? '',
    )
  )
    return undefined;
  if (verb === 'read' && last.at(-1) === 'read' && operation.replyFields().length === 0)
    return undefined;

  const text = openingOf(wording);
  if (SIDE_EFFECT.test(text)) return undefined;
  const names = operation.requestFields().map(({ name }) => plainName(name));
  if (names.some((name) => WRITING_FIELD.test(name) || DANGEROUS_FIELDS.get(name) === 'code'))
    return undefined;
  if ([verb, ...last].includes('query') || names.includes('statement')) {
    // A query in a language of its own may write.
    if (QUERY_LANGUAGE.test(`${operation.path} ${text}`)) return undefined;
    const isStructured = names.some((name) => SEARCH_FIELD.test(name));
    const isText = names.length === 0 || names.some((name) => /^(?:q|query|statement)/.test(name));
    if (isText && !isStructured) return undefined;
  }
  return READ_VERBS.get(verb);
}

const STOPPING = wordSet('stop cancel abort pause');
const DEFINING = wordSet('register create add update edit');

/** Why an alarming word is only mentioned: a purge is stopped, or a chat command is registered. */
export function reasonToDismiss({ verbs }: Deed, wording: Wording): string | undefined {
  const { route, leaf, named, told } = wording;
  const telling = verbs.filter((verb) => verb !== 'post' && verb !== 'put');
  const words = [
    ...route.segments.slice(-2).flatMap((each) => each.words),
    ...named.rest,
    ...told.rest,
  ].map(singular);
  const isAlarming = (word: string): boolean => DELETING.has(word) || DANGEROUS.has(word);
  const process = words.find((word) => isAlarming(word) || word === 'deletion');
  const stated = [
    told.verb ?? named.verb ?? leaf.verb ?? '',
    ...joinedVerbs(told.rest),
    ...joinedVerbs(named.rest),
    ...joinedVerbs(allWords(leaf)),
  ];
  const isLossy =
    openingVerbs(wording.operation.description).some(isAlarming) ||
    /will be (?:\w+ )?(?:deleted|lost|erased)|\band (?:delete|remove|purge)/i.test(
      openingOf(wording),
    );
  if (isLossy) return undefined;
  // In `/jobs/{id}/kill`, summed up as "Stop a job", the alarming word is the deed.
  const isObject =
    [told.rest, named.rest].some((rest) => rest.map(singular).includes(process ?? '')) ||
    !isAlarming(route.segments.at(-1)?.words.join() ?? '');
  if (process && isObject && stated.every((verb) => STOPPING.has(verb)))
    return 'It only calls off something that is under way.';
  const isChatCommand =
    /\b(?:slash|chat|bot|custom|application)[ _-]?commands?\b/i.test(
      `${wording.operation.path} ${openingOf(wording)}`,
    ) ||
    (words.includes('command') &&
      wording.operation.requestFields().some(({ name }) => /^(?:trigger|description)$/.test(name)));
  if (
    !process &&
    isChatCommand &&
    telling.length > 0 &&
    telling.every((verb) => DEFINING.has(verb) || verb === 'set')
  )
    return 'It only defines a command, and runs nothing.';
  return undefined;
}
