// POSTs that plainly only read. Every source must agree, and any doubt leaves one a write.
import { isChanging, isSureVerb, READING } from '../naming/verbs.js';
import { wordSet } from '../naming/words.js';
import { type Clause, findHead, findObject, listOpeningVerbs, plainName } from './clause.js';
import { findSecretField } from './secrets.js';
import { PROGRAM_FIELD, WORD_SIGNS } from './signs.js';

const ONLY_WORKS_OUT = 'It only works out an answer.';
const REASONS = new Map(
  Object.entries({
    'It only searches.': 'search find filter query lookup look autocomplete suggest browse scroll',
    'It only counts.': 'count aggregate',
    'It only fetches.': 'get list retrieve fetch read describe inspect paginate enumerate',
    'It only previews.': 'preview',
    [ONLY_WORKS_OUT]:
      'estimate calculate compute compare validate check lint parse format explain render',
  }).flatMap(([reason, verbs]) => verbs.split(' ').map((verb) => [verb, reason])),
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
const DANGEROUS_NOUNS = new Set(WORD_SIGNS.flatMap(({ nouns = [] }) => [...nouns]));
const DANGEROUS_VERBS = new Set(
  WORD_SIGNS.flatMap(({ verbs = [], nouns }) => (nouns ? [] : [...verbs])),
);
const SEARCH_FIELD =
  /^(?:filters?|where|sorts?|sortby|orderby|limit|offset|cursor|page|pagesize|perpage|maxresults|startcursor|top|topk|groupby|aggregations?|metrics|dimensions|ids)$/;
/** With one of these the caller decides whether anything is written, or who is written to. */
const ACTING_FIELD =
  /^(?:delete|remove|update|upsert|set|save|persist|commit|confirm|apply|execute|replace|replacement|create|mark\w*read|dryrun|preview|validateonly|password|action|operations?|method|recipients?)$|ifmissing|ifnotexist/;
const REPORT = /^(?:info|details?|stats|history|summary)$/;
const QUERY_LANGUAGE =
  /\b(?:\w*sql\w*|graphql|gql|cypher|gremlin|sparql|influxql|flux|aql|n1ql|cql|statements?|mutations?|ddl|dml)\b/i;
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

/** The verb of reading on which path, operationId, summary and description agree. */
function findAgreedVerb({
  segments,
  name,
  summary,
  verbs,
  texts,
  isItem,
  hasItems,
}: Clause): string | undefined {
  const [last = [], before = []] = [segments.at(-1)?.words, segments.at(-2)?.words];
  const inPath = isItem
    ? undefined
    : [last[0], last.at(-1)].find((word) => REASONS.has(word ?? ''));
  const isReport = REPORT.test(last.at(-1) ?? '');
  // "Returns the invoice" is also said of a call that makes one, so the path must name a report.
  const verb =
    inPath ??
    verbs.find((each) => REASONS.has(each)) ??
    (isReport && summary.verb === 'return' ? 'get' : undefined);
  const isActing = (word: string): boolean => word !== 'post' && isChanging(word);
  if (!verb || last.some(isActing) || (last.length > 1 && DANGEROUS_VERBS.has(last[0] ?? '')))
    return undefined;
  // In "Count block documents" only the first word is a verb.
  const described = listOpeningVerbs(texts[1]).filter(
    (each, index) => index === 0 || isSureVerb(each),
  );
  const stated = [name.verb, summary.verb, ...described].filter((each) => each !== undefined);
  const agrees = (each: string): boolean =>
    REASONS.has(each) || NEUTRAL.has(each) || (verb === 'search' && /^(?:run|submit)$/.test(each));
  if (![...stated, ...verbs].every(agrees)) return undefined;
  // A description alone may have been copied, so the path must name a report as well.
  if (!inPath) return summary.verb || name.verb === verb || isReport ? verb : undefined;
  if (stated.some((each) => READING.has(each))) return verb;
  // With only the path to go by, `/contact_list` and `/filter` beside `/filter/{id}` are things.
  const isDoubtful = hasItems || last[0] !== verb || NEEDS_SUMMARY.has(verb);
  return isDoubtful || (verb !== 'preview' && before.some(isChanging)) ? undefined : verb;
}

/** Why a POST only reads, as a rule would say it. */
export function findReasonToRead(clause: Clause): string | undefined {
  const { operation, segments, variant, objects, name, summary, texts, methods } = clause;
  const verb = operation.method === 'POST' && findAgreedVerb(clause);
  const text = texts.join('. ');
  if (!verb || SIDE_EFFECT.test(text)) return undefined;
  const phrases = [...objects, findObject(summary.rest), findObject(name.rest)];
  const handsOut =
    findHead(phrases, HANDED_OUT) ||
    phrases.flat().some((word) => /^(?:next|new|token|password)$/.test(word));
  if (handsOut && !/^(?:search|filter|count|list)$/.test(verb)) return undefined;

  // An `Action` with one value only repeats the operation's name.
  const fields = operation
    .requestFields()
    .filter((field) => field.name !== 'Action' || field.choices().length !== 1);
  const names = fields.map(plainName);
  const isUnsafe = (each: string): boolean =>
    ACTING_FIELD.test(each) ||
    PROGRAM_FIELD.test(each) ||
    (verb === 'fetch' && /ur[li]$/.test(each));
  if (names.some(isUnsafe) || findSecretField(operation)) return undefined;

  const last = segments.at(-1)?.words ?? [];
  const searches = names.some((each) => SEARCH_FIELD.test(each));
  const isInPath = last.includes(verb) || variant.length > 0;
  // A POST beside the GET of a record or a collection may have been given that one's summary.
  const isBesideGet = methods.includes('GET') && (clause.isPlural || clause.isItem);
  const signsIn = /\/(?:o?auth\d?|login|sso|sessions?)\//i.test(operation.path);
  if (
    !isInPath &&
    !searches &&
    (isBesideGet || signsIn || findHead([clause.resource], DANGEROUS_NOUNS))
  )
    return undefined;

  const reason = REASONS.get(verb);
  // To validate a stored thing changes its state, and a collection of estimates keeps them.
  if (reason === ONLY_WORKS_OUT && (names.length === 0 || (clause.isPlural && !isInPath)))
    return undefined;
  if (
    verb === 'check' &&
    !/\b(?:whether|if|availab|exist|permission|status|valid)/i.test(operation.summary ?? '')
  )
    return undefined;
  // A query in a language of its own may write.
  const isQuery =
    verb === 'query' ||
    last.includes('query') ||
    names.some((each) => each.startsWith('statement'));
  const isText = names.length === 0 || names.some((each) => /^(?:q$|query|statement)/.test(each));
  const mayBeProgram = QUERY_LANGUAGE.test(`${operation.path} ${text}`) || (isText && !searches);
  return isQuery && mayBeProgram && !/^(?:parse|format)$/.test(verb) ? undefined : reason;
}
