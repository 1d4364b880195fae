// POSTs that plainly only read. Every source must agree, and any doubt leaves one a write.
import { isChanging, isSureVerb, READING } from '../naming/verbs.js';
import { openingVerbs, type Wording } from '../naming/wording.js';
import { wordSet } from '../naming/words.js';
import {
  deedOf,
  headIn,
  joinedVerbs,
  objectOf,
  openingOf,
  plainName,
  summaryOf,
  variantOf,
} from './deed.js';
import { PROGRAM_FIELD, QUERY_LANGUAGE, secretGivenOut } from './fields.js';
import { DANGEROUS_TO_CREATE, DANGEROUS_TO_WRITE, DANGEROUS_VERBS } from './vocabulary.js';

export const ONLY_PREVIEWS = 'It only previews.';
const ONLY_WORKS_OUT = 'It only works out an answer.';
const REASONS = new Map(
  Object.entries({
    'It only searches.': 'search find filter query lookup look autocomplete suggest browse scroll',
    'It only counts.': 'count aggregate',
    'It only fetches.': 'get list retrieve fetch read describe inspect paginate enumerate',
    [ONLY_WORKS_OUT]: `estimate calculate compute compare validate check lint parse format explain
      render`,
  }).flatMap(([reason, verbs]) => [...wordSet(verbs)].map((verb) => [verb, reason])),
);
/** Beside a verb of reading, these say only that something is done. */
const NEUTRAL = wordSet(
  'post perform do return provide request view show test evaluate match download',
);
/** At the end of a path these say too little without a summary: `/messages/read` marks them. */
const NEEDS_SUMMARY = wordSet('read fetch check validate render format');
/** To "get" one of these makes it, spends it or takes it from others. */
const HANDED_OUT = wordSet(`token key apikey secret credential credentials password session url link
  ticket code otp totp pin nonce challenge lock lease jwt cookie signature certificate login auth
  authorization voucher coupon invite invitation captcha mfa 2fa access portal console`);
const SEARCH_FIELD =
  /^(?:filters?|where|sorts?|sortby|orderby|limit|offset|cursor|page|pagesize|perpage|maxresults|startcursor|top|topk|groupby|aggregations?|metrics|dimensions|ids)$/;
/** With one of these the caller decides whether anything is written. */
const SWITCH_FIELD =
  /^(?:delete|remove|update|upsert|set|save|persist|commit|confirm|apply|execute|replace|replacement|create|mark\w*read|dryrun|preview|validateonly)$|ifmissing|ifnotexist/;
const SIGN_IN_PATH = /\/(?:o?auth\d?|login|sso|sessions?)\//i;
const ACTING_FIELD = /^(?:password|action|operations?|method)$/;
const DOES =
  'creates|saves|stores|updates|deletes|removes|marks|sends|charges|starts|triggers|initiates|consumes|locks|claims|reserves|executes|imports|increments|invalidates';
const SIDE_EFFECT = new RegExp(
  [
    String.raw`(?:^|[.,] |\b(?:and|or|also|then|it|this|endpoint|method|call|operation) )(?:${DOES})\b`,
    String.raw`\b(?:will|and|then) (?:also )?(?:${DOES.replaceAll(/s\b/g, '')}) (?:a|an|the|it|them|all|one)\b`,
    String.raw`\b(?:will be|is then|are then|gets?) (?:also )?(?:created|saved|deleted|removed|marked|charged|consumed|locked)\b`,
    String.raw`\bnewly\b|\bas (?:un)?read\b|\b(?:from|with) (?:the |its )?(?:remote|upstream)\b`,
  ].join('|'),
  'i',
);
const PREVIEW = /(?:^| )(?:preview|dry ?run)$|^(?:preview|dry ?run) /;
/** A preview of this kind is a thing that is made, or that is sent to someone. */
const KEPT_PREVIEW = /deploy|environment|branch|\bsite|link|\burl|token|build|\bsends?\b|upload/i;

const isActing = (word: string): boolean =>
  word !== 'post' && (isChanging(word) || DANGEROUS_VERBS.has(word));
const fieldNames = ({ operation }: Wording): string[] =>
  operation
    .requestFields()
    // An `Action` with one value only repeats the operation's name.
    .filter((field) => field.name !== 'Action' || field.choices().length !== 1)
    .map(({ name }) => plainName(name));
const lastWords = ({ route }: Wording): string[] => route.segments.at(-1)?.words ?? [];

/** `/prune/preview` and "Preview a refund" do nothing, where "Create a deploy preview" does. */
export function isPreview(wording: Wording): boolean {
  const { operation, route, told, named, isFetched, hasItems } = wording;
  const last = lastWords(wording);
  const isInPath = PREVIEW.test(last.join(' ')) && !hasItems && !route.isItem;
  if (!isInPath && (told.verb !== 'preview' || route.isPlural || last.some(isActing))) return false;
  const isDry = isInPath && last.some((word) => word.startsWith('dry'));
  const verb = told.verb ?? named.verb ?? last[0] ?? '';
  if (/^(?:set|enable|disable|toggle|send|publish|start|email|apply)$/.test(verb)) return false;
  if (!isDry && !READING.has(verb)) {
    const isOwn = operation.method === 'GET' || (operation.method === 'POST' && !isFetched);
    if (!isOwn || /^(?:delete|remove|update)$/.test(verb)) return false;
    if (KEPT_PREVIEW.test(`${operation.path} ${openingOf(wording)}`)) return false;
  }
  return (
    ![told.rest, named.rest, last].flatMap(joinedVerbs).some(isActing) &&
    !fieldNames(wording).some(
      (name) => /^(?:to|recipients?|emails?)$/.test(name) || (!isDry && SWITCH_FIELD.test(name)),
    )
  );
}

/** The verb of reading on which path, operationId, summary and description agree. */
function agreedVerb(wording: Wording): string | undefined {
  const { operation, route, named, told, isFetched, hasItems } = wording;
  const last = lastWords(wording);
  const inPath = route.isItem
    ? undefined
    : [last[0], last.at(-1)].find((word) => REASONS.has(word ?? ''));
  const summary = summaryOf(wording).verb;
  const stated = [named.verb, summary, variantOf(wording).verb].filter(
    (verb) => verb !== undefined,
  );
  const statedVerb = stated.find((verb) => REASONS.has(verb));
  // "Returns the invoice" is also said of a call that makes one, so the path must name a report.
  const isReport =
    summary === 'return' && /^(?:info|details?|stats|history|summary)$/.test(last.at(-1) ?? '');
  const verb = inPath ?? statedVerb ?? (isReport ? 'get' : undefined);
  if (!verb || last.some((word) => word !== 'post' && isChanging(word))) return undefined;
  const agrees = (each: string): boolean =>
    REASONS.has(each) || NEUTRAL.has(each) || (verb === 'search' && /^(?:run|submit)$/.test(each));
  // In "Count block documents" only the first word is a verb.
  const described = openingVerbs(operation.description).filter(
    (each, index) => index === 0 || isSureVerb(each),
  );
  const joined = [told.rest, named.rest, last].flatMap(joinedVerbs);
  const all = [...stated, ...joined, ...deedOf(wording).verbs, ...described];
  if (!all.every(agrees)) return undefined;

  if (!statedVerb && summary !== 'return') {
    // With only the path to go by, `/contact_list` and `/filter` beside `/filter/{id}` are things.
    const before = route.segments.at(-2)?.words ?? [];
    const isDoubtful = hasItems || last[0] !== verb || NEEDS_SUMMARY.has(verb);
    return isDoubtful || before.some(isChanging) ? undefined : verb;
  }
  // A POST beside the GET of a record or a collection may have been given that one's summary.
  const isTwin =
    !inPath && isFetched && (route.isPlural || route.isItem) && route.variant.length === 0;
  return isTwin && !fieldNames(wording).some((name) => SEARCH_FIELD.test(name)) ? undefined : verb;
}

/** A query in a language of its own may write. */
function mayBeProgram(wording: Wording, names: string[]): boolean {
  if (QUERY_LANGUAGE.test(`${wording.operation.path} ${openingOf(wording)}`)) return true;
  const isText = names.length === 0 || names.some((name) => /^(?:q$|query|statement)/.test(name));
  return isText && !names.some((name) => SEARCH_FIELD.test(name));
}

/** Why a POST only reads, as a rule would say it. */
export function reasonToRead(wording: Wording): string | undefined {
  const { operation, route, named, told } = wording;
  const verb = operation.method === 'POST' && agreedVerb(wording);
  if (!verb || SIDE_EFFECT.test(openingOf(wording))) return undefined;
  const reason = REASONS.get(verb);
  const deed = deedOf(wording);
  const phrases = [...deed.objects, objectOf(told.rest), objectOf(named.rest)];
  const handsOut = (phrase: string[]): boolean =>
    headIn(phrase, HANDED_OUT) !== undefined ||
    phrase.some((word) => /^(?:next|new|token|password)$/.test(word));
  if (!/^(?:search|filter|count|list)$/.test(verb) && phrases.some(handsOut)) return undefined;
  const names = fieldNames(wording);
  // Where only the summary calls it a read, a dangerous thing in the path counts for more.
  const isDangerous = [DANGEROUS_TO_WRITE, DANGEROUS_TO_CREATE].some((nouns) =>
    headIn(deed.resource, nouns),
  );
  const isOnlyTold = !lastWords(wording).includes(verb) && route.variant.length === 0;
  if (
    isOnlyTold &&
    (isDangerous || SIGN_IN_PATH.test(operation.path)) &&
    !names.some((name) => SEARCH_FIELD.test(name))
  )
    return undefined;
  const isUnsafe = (name: string): boolean =>
    SWITCH_FIELD.test(name) ||
    ACTING_FIELD.test(name) ||
    PROGRAM_FIELD.test(name) ||
    (verb === 'fetch' && /ur[li]$/.test(name));
  if (names.some(isUnsafe) || secretGivenOut(operation)) return undefined;
  // To validate a stored thing changes its state, and a collection of estimates keeps them.
  if (reason === ONLY_WORKS_OUT && (names.length === 0 || (route.isPlural && isOnlyTold)))
    return undefined;
  const asks = /\b(?:whether|if|availab|exist|permission|status|valid)/i;
  if (verb === 'check' && !asks.test(operation.summary ?? '')) return undefined;
  const isQuery =
    verb === 'query' ||
    lastWords(wording).includes('query') ||
    names.some((name) => name.startsWith('statement'));
  return isQuery && !/^(?:parse|format)$/.test(verb) && mayBeProgram(wording, names)
    ? undefined
    : reason;
}
