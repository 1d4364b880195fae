// POSTs that plainly only read. Every source must agree, and any doubt leaves one a write.
import { isChanging, isSureVerb, READING } from '../naming/verbs.js';
import { wordMap, wordSet } from '../naming/words.js';
import { type Clause, findHead, findObject, listOpeningVerbs, plainName } from './clause.js';
import { findSecretField } from './secrets.js';
import { DANGEROUS_FIELDS, DANGEROUS_TO_CREATE, DANGEROUS_VERBS } from './signs.js';

const REASONS = wordMap({
  'It only searches.': 'search find filter query lookup look autocomplete suggest browse scroll',
  'It only counts.': 'count aggregate',
  'It only fetches.': 'get list retrieve fetch read describe inspect paginate enumerate',
  'It only previews.': 'preview',
  'It only works out an answer.': 'estimate calculate compute compare validate parse explain',
});
/** Beside a verb of reading, these say only that something is done. */
const NEUTRAL = wordSet('post perform do return provide request view show evaluate match download');
/** To "get" one of these makes it, spends it or takes it from others. */
const HANDED_OUT = wordSet(`token key secret credential credentials password session url link ticket
  code otp totp pin nonce challenge lock lease jwt cookie signature certificate login auth mfa 2fa
  authorization voucher coupon invite invitation captcha access portal console next new`);
const SEARCH_FIELD =
  /^(?:filters?|where|sorts?|sortby|orderby|limit|offset|cursor|page|pagesize|perpage|maxresults|startcursor|top|topk|groupby|aggregations?|metrics|dimensions|ids)$/;
/** With one of these the caller decides whether anything is written, or who is written to. */
const ACTING_FIELD =
  /^(?:delete|remove|update|upsert|set|save|persist|commit|confirm|apply|execute|replace|replacement|create|mark\w*read|dryrun|preview|validateonly|password|action|operations?|method|recipients?|statements?)$|ifmissing|ifnotexist/;
const SIDE_EFFECT =
  /(?:^|[.,] |\b(?:and|or|also|then|it|this|will|endpoint|method|call|operation) )(?:create|save|store|update|delete|remove|mark|send|charge|start|trigger|initiate|consume|lock|claim|reserve|execute|import|increment|invalidate)(?:s\b| (?:an?|the|it|them|all|one)\b)|\b(?:will be|is then|are then|gets?) (?:also )?(?:created|saved|deleted|removed|marked|charged|consumed|locked)\b|\bnewly\b|\bas (?:un)?read\b|\b(?:from|with) (?:the |its )?(?:remote|upstream)\b/;
const QUERY_LANGUAGE =
  /sql|\b(?:graphql|gql|cypher|gremlin|sparql|influxql|flux|[ac]ql|statement|mutation)/i;

/** Whether it answers with the very record that it is sent, as a write does. */
function echoesRecord({ operation }: Clause): boolean {
  const sent = operation.requestFields().map(plainName);
  const answered = operation.reply() === 'list' ? [] : operation.replyFields().map(plainName);
  return answered.length > 0 && answered.every((name) => sent.includes(name));
}

/** Whether path, operationId, summary and description agree on this verb of reading. */
function isAgreed(clause: Clause, verb: string, last: string[]): boolean {
  const { segments, name, summary, verbs, texts, hasItems } = clause;
  // In "Count block documents" only the first word is a verb.
  const described = listOpeningVerbs(texts[1]).filter((each, index) => !index || isSureVerb(each));
  const stated = [name.verb, summary.verb, ...described].filter(Boolean);
  if (![...stated, ...verbs].every((each) => REASONS.has(each) || NEUTRAL.has(each))) return false;
  if (last.some(isChanging) || DANGEROUS_VERBS.has(last[0] ?? '')) return false;
  // A description alone may have been copied, so the path must then name a report.
  if (!last.includes(verb)) return !!summary.verb || name.verb === verb || `${last}` === 'history';
  if (stated.some((each) => READING.has(each))) return true;
  // With only the path to go by, `/contact_list` is a thing, and `/messages/read` marks them.
  const isDoubtful = hasItems || last[0] !== verb || /^(?:read|fetch|validate)$/.test(verb);
  return !isDoubtful && !echoesRecord(clause) && !segments.at(-2)?.words.some(isChanging);
}

/** Why a POST only reads, as a rule would say it. */
export function findReasonToRead(clause: Clause): string | undefined {
  const { operation, segments, variant, verbs, objects, name, text, methods } = clause;
  const last = variant[0] ? variant : clause.isItem ? [] : (segments.at(-1)?.words ?? []);
  const verb = [last[0], last.at(-1), ...verbs].find((word) => REASONS.has(word ?? ''));
  if (!verb || !isAgreed(clause, verb, last) || SIDE_EFFECT.test(text)) return undefined;
  const handsOut = [...objects, findObject(name.rest)].flat().some((word) => HANDED_OUT.has(word));
  if (handsOut && !/^(?:search|filter|count|list)$/.test(verb)) return undefined;

  // An `Action` with one value only repeats the operation's name.
  const fields = operation.requestFields();
  const names = fields
    .filter((field) => field.name !== 'Action' || field.choices().length !== 1)
    .map(plainName);
  const acts = (each: string): boolean =>
    ACTING_FIELD.test(each) || DANGEROUS_FIELDS.get(each) === 'code' || verb + each === 'fetchurl';
  if (names.some(acts) || findSecretField(operation)) return undefined;
  const searches = names.some((each) => SEARCH_FIELD.test(each));
  // A query in a language of its own may write.
  if (
    verb === 'query' &&
    (QUERY_LANGUAGE.test(operation.path + text) || (last.includes(verb) && !searches))
  )
    return undefined;
  // To validate a stored thing changes its state, and a collection of estimates keeps them.
  const reason = REASONS.get(verb);
  if (reason === REASONS.get('validate') && !(names[0] && last.includes(verb))) return undefined;
  // A POST beside the GET of a record or a collection may have been given that one's summary.
  const isBesideGet = methods.includes('GET') && (clause.endsInPlural || clause.isItem);
  const isSuspect =
    isBesideGet ||
    findHead(objects, DANGEROUS_TO_CREATE) ||
    /\/(?:o?auth\d?|login|sso)\//i.test(operation.path);
  return isSuspect && !searches && !last.includes(verb) ? undefined : reason;
}
