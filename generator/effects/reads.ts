// GETs that are not plain reads: those that act, and those that give out secrets.
import { READING } from '../naming/verbs.js';
import { ARTICLES, saysRead, type Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import type { Field } from '../openapi/document.js';
import {
  headIn,
  isKey,
  objectOf,
  openingOf,
  PREPOSITIONS,
  plainName,
  summaryOf,
  variantOf,
} from './deed.js';
import { type Cause, namedBy } from './kinds.js';

/** These act though the summary may say "Get", since something comes back. */
const TAKING = wordSet('pop lpop rpop dequeue receive consume acquire incr decr');
/** So do these, unless the document uses them as nouns: a claim, a network switch. */
const TAKING_OR_THING = wordSet('claim lease switch toggle trigger fire');
/** These act where nothing calls the operation a read. */
const ACTING = wordSet(`reserve take ack nack lock start run sync refresh turn wake press push
  transfer refund charge buy purchase vote redeem import install deploy launch invoke dial checkin
  tick`);
const LOOKING = wordSet('access see explore observe monitor examine dump tail serve summarize');
const TAKEN =
  /^(?:next|one|jobs?|tasks?|messages?|users?|accounts?|org\w*|teams?|tenants?|to|on|off)$/;
const SIDE_EFFECT =
  /\b(?:(?:removes?|deletes?|pops?) (?:it|them|the \w+|an? \w+) (?:from|off) the (?:\w+ )?(?:queue|stack|inbox)|(?:is|are|be) (?:then )?(?:removed|deleted) (?:from the queue|(?:after|once) (?:being |it is |they are )?(?:read|retriev|fetch))|(?:and|also) (?:marks?|deletes?|removes?|locks?|claims?|resets?|clears?) (?:it|them)|(?:runs|triggers|fires|executes) (?:\w+ ){0,3}(?:cron|scheduled (?:tasks|jobs)))/i;
/** Nearly every description lacks these, and this is the quicker test. */
const HINT_OF_SIDE_EFFECT =
  /queue|stack|inbox|ed (?:after|once)|cron|scheduled [tj]|(?:and|also) \w+ (?:it|them)\b/;

const mayAct = (word: string): boolean =>
  TAKING.has(word) || TAKING_OR_THING.has(word) || ACTING.has(word);
const isCalledRead = (wording: Wording): boolean =>
  saysRead(wording.named) || saysRead(summaryOf(wording));

function verbOfPath(wording: Wording): string | undefined {
  const { route, named, told, hasItems } = wording;
  const [word = '', next] = route.segments.at(-1)?.words ?? [];
  // "Frob the widget" at `/frob` is a deed, though no list knows the verb.
  const isEchoed = !told.verb && singular(told.rest[0] ?? '') === word && !route.isPlural;
  if (isEchoed && ARTICLES.has(told.rest[1] ?? '') && !LOOKING.has(word) && !isCalledRead(wording))
    return word;
  if (!mayAct(word) || (next !== undefined && !TAKEN.test(next))) return undefined;
  if (TAKING.has(word)) return word;
  const isThing = next === undefined && (hasItems || route.isItem);
  if (!isCalledRead(wording)) return isThing && word !== 'switch' ? undefined : word;
  const isNoun = isThing || [...told.rest, ...named.rest].map(singular).includes(word);
  return TAKING_OR_THING.has(word) && !isNoun && !route.isPlural ? word : undefined;
}

/** A link from an email, such as `/verify/{token}`, is spent by following it. */
function spendsToken({ route, named, told }: Wording): string | undefined {
  const { words: [verb = ''] = [], keys = [] } = route.segments.at(-1) ?? {};
  const takesToken = keys.some((key) => /^(?:token|code|otp)$/.test(key.at(-1) ?? ''));
  const isAgreed = [named, told].every((phrase) => (phrase.verb ?? verb) === verb);
  return takesToken && isAgreed && /^(?:verify|confirm|activate)$/.test(verb) ? verb : undefined;
}

function verbOfName(wording: Wording): string | undefined {
  const { route, named, told } = wording;
  const variant = route.variant.length > 0 && variantOf(wording).verb;
  if (variant && TAKING.has(variant)) return variant;
  if (saysRead(named) || saysRead(told)) return undefined;
  for (const { verb, rest } of [told, named]) {
    const word = verb ?? singular(rest[0] ?? '');
    if (!TAKING.has(word) && !TAKING_OR_THING.has(word) && word !== 'turn') continue;
    const object = (verb ? rest[0] : rest[1]) ?? 'of';
    // "Claims of a user" and "Switch ports" name what is fetched.
    const isNoun = route.isPlural || (PREPOSITIONS.has(object) && !TAKEN.test(object));
    if (!isCalledRead(wording) && (TAKING.has(word) || !isNoun)) return word;
  }
  return undefined;
}

function firesCron(wording: Wording): boolean {
  const { segments } = wording.route;
  const index = segments.findIndex(({ words }) => words.at(-1) === 'cron');
  if (index < 0 || isCalledRead(wording)) return false;
  const isReport = (word: string): boolean =>
    READING.has(word) || /^(?:status|logs?|info|history|jobs|schedules?)$/.test(word);
  return !segments.slice(index + 1).some(({ words }) => words.some(isReport));
}

/** The verb or the warning by which a GET shows that it acts. */
export function actOfRead(wording: Wording): Cause | undefined {
  if (wording.operation.method !== 'GET') return undefined;
  const verb =
    verbOfPath(wording) ??
    verbOfName(wording) ??
    spendsToken(wording) ??
    (firesCron(wording) && 'cron');
  if (verb) return namedBy('change', verb);
  const text = openingOf(wording);
  const warning = HINT_OF_SIDE_EFFECT.test(text) && SIDE_EFFECT.exec(text);
  return warning ? { kind: 'change', evidence: `the document says "${warning[0]}"` } : undefined;
}

const SECRETS = wordSet(`secret secret_value secret_version password credential credentials creds
  kubeconfig private_key privatekey secret_key recovery_code backup_code connection_string keystore`);
const HINT_OF_SECRET =
  /secret|vault|passw|cred|kubec|private|_?code|connection|keystore|decrypt|reveal|unmask/i;
const SECRET_VALUE =
  /^(?:values?|data|stringdata|payload|content|plaintext|fields|properties|kubeconfig|key|codes)$|keyvalue$|(?:primary|secondary)key$|connectionstring$|secret(?:value|string|binary|key|data)?$|password$|privatekey|(?<!page|next|continuation)token$/;

function holdsSecret(fields: Field[], depth = 0): boolean {
  return fields.some((field) => {
    const name = plainName(field.name);
    const inner = depth < 2 && name !== 'fields' && name !== 'payload' ? field.fields() : [];
    return inner.length > 0 ? holdsSecret(inner, depth + 1) : SECRET_VALUE.test(name);
  });
}

/** A list of secrets whose reply is declared to hold only their names is an ordinary read. */
export function secretOfRead(wording: Wording): Cause | undefined {
  const { operation, route, told } = wording;
  const { method, path, summary, description = '' } = operation;
  const isPost = method === 'POST';
  const name = path + (summary ?? description.slice(0, 80));
  if (method === 'HEAD' || (!isPost && !HINT_OF_SECRET.test(name))) return undefined;
  const [last = [], before = []] = [route.segments.at(-1)?.words, route.segments.at(-2)?.words];
  if (/^(?:verify|validate|check|test)$/.test(told.verb ?? '')) return undefined;
  const store = singular(before.at(-1) ?? '');
  const part = singular(last.at(-1) ?? '');
  if (/^(?:secret|vault|keyvault)$/.test(store) && /^(?:item|value|data|access|raw)$/.test(part))
    return namedBy('secret', `${store} ${part}`);
  const toldObject = objectOf(told.rest).slice(0, 6);
  const objects = [
    // The path may end in a verb, as `/credentials/list` does.
    objectOf(last.length === 1 && READING.has(last[0] as string) ? before : last),
    objectOf(variantOf(wording).rest),
    toldObject.includes('or') ? [] : toldObject,
  ];
  const noun =
    objects.map((object) => headIn(object, SECRETS)).find(Boolean) ??
    // Keys are mostly public, but some APIs fetch by POST just to keep them from readers.
    (isPost && objects.some(isKey) ? 'key' : undefined) ??
    [...last, ...told.rest].find((word) => /^(?:decrypt(?:ed)?|reveals?|unmasked)$/.test(word)) ??
    (part === 'access' ? told.rest.find((word) => word === 'secret') : undefined);
  const fields = noun ? operation.replyFields() : [];
  return noun && (fields.length === 0 || holdsSecret(fields))
    ? namedBy('secret', noun.replace('_', ' '))
    : undefined;
}
