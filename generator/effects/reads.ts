// GETs that are not plain reads: those that act, and those that give out secrets.
import { READING } from '../naming/verbs.js';
import { saysRead, type Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import type { Field } from '../openapi/document.js';
import { allWords } from './alarms.js';
import { asVerb, headIn, objectOf, openingOf, plainName } from './deed.js';
import { type Cause, namedBy } from './kinds.js';

/** At the end of a path these act, though the summary may say "Get", since something comes back. */
const TAKING = wordSet(`pop lpop rpop dequeue receive consume acquire switch toggle incr decr
  increment fire trigger`);
/** These act where nothing calls the operation a read. */
const ACTING = wordSet(`claim lease reserve take ack nack release unlock lock start run sync
  refresh flush turn wake press push transfer refund charge buy purchase book vote like redeem
  import install deploy launch invoke dial call checkin checkout tick cron`);
const SIDE_EFFECT =
  /\b(?:(?:removes?|deletes?|pops?) (?:it|them|the \w+|an? \w+) (?:from|off) the (?:\w+ )?(?:queue|stack|inbox)|(?:is|are|be) (?:then )?(?:removed|deleted) (?:from the (?:queue|server)|after|once)|(?:and|also) (?:marks?|deletes?|removes?|locks?|claims?|resets?|clears?) (?:it|them|the)|(?:runs?|triggers?|fires?|executes?) (?:\w+ ){0,3}(?:cron|scheduled (?:tasks|jobs)))\b/i;

/** The verb or the warning by which a GET shows that it acts. */
export function actOfRead(wording: Wording): Cause | undefined {
  const { operation, route, leaf, named, told, hasItems } = wording;
  const words = allWords(leaf);
  const isThing = hasItems || (route.isPlural && words.length === 1) || route.isItem;
  const [first = ''] = words;
  const opening = told.verb ?? told.rest[0] ?? '';
  const namedFirst = named.verb ?? named.rest[0] ?? '';
  const isCalledRead = saysRead(named) || saysRead(told);
  const isAlone = words.length === 1 || /^(?:next|job|task|message|one)s?$/.test(words[1] ?? '');
  // A switch is also a device, and a trigger a rule.
  const mayBeNoun = /^(?:switch|trigger|toggle|fire)$/.test(first);
  const isEchoed = singular(opening) === first || namedFirst === first;
  const verb =
    (isAlone &&
      TAKING.has(first) &&
      !(mayBeNoun && (isCalledRead || (isThing && !isEchoed))) &&
      first) ||
    (!isCalledRead && isAlone && ACTING.has(first) && !isThing && first) ||
    (!isCalledRead &&
      [singular(opening), namedFirst].find(
        (word, index) =>
          ((TAKING.has(word) || word === 'claim' || word === 'turn') &&
            !route.isPlural &&
            [told, named][index]?.rest.length !== 0) ||
          /^(?:pop|dequeue|consume)$/.test(word),
      ));
  if (verb) return namedBy('change', verb);
  const isCron = route.segments.some(({ words }) => words.at(-1) === 'cron');
  if (
    isCron &&
    !isCalledRead &&
    !READING.has(asVerb(first) ?? '') &&
    !route.isPlural &&
    !/status|log|info/.test(first)
  )
    return namedBy('change', 'cron');
  const warning = operation.method === 'GET' && SIDE_EFFECT.exec(openingOf(wording));
  return warning ? { kind: 'change', evidence: `the document says "${warning[0]}"` } : undefined;
}

const SECRETS = wordSet(`secret secret_value password credential creds kubeconfig private_key
  privatekey secret_key recovery_code backup_code connection_string keystore`);
const STORES = wordSet('secret vault keyvault');
const SECRET_VALUE =
  /^(?:value|values|data|stringdata|payload|content|plaintext|fields|kubeconfig|key|codes)$|secret(?:value|string|binary|key|data)?$|password$|privatekey|token$/;
const PAGE_TOKEN = /(?:page|next|continuation)token$/;

function holdsSecret(fields: Field[], depth = 0): boolean {
  return fields.some((field) => {
    const name = plainName(field.name);
    const inner = depth === 0 ? field.fields() : [];
    if (inner.length > 0 && name !== 'fields' && name !== 'payload') return holdsSecret(inner, 1);
    return SECRET_VALUE.test(name) && !PAGE_TOKEN.test(name);
  });
}

/** A list of secrets whose reply is declared to hold only their names is an ordinary read. */
export function secretOfRead({ operation, route, told }: Wording): Cause | undefined {
  const [last, before] = [route.segments.at(-1)?.words ?? [], route.segments.at(-2)?.words ?? []];
  const holder = singular(before.at(-1) ?? '');
  const isInStore =
    (STORES.has(holder) &&
      /^(?:item|version|value|data|access|reveal|raw)$/.test(singular(last.at(-1) ?? ''))) ||
    (last.join() === 'access' && route.segments.some(({ words }) => words.join() === 'secrets'));
  const noun =
    (isInStore ? holder : undefined) ??
    headIn(objectOf(last), SECRETS) ??
    headIn(objectOf(route.variant), SECRETS) ??
    headIn(objectOf(told.rest), SECRETS) ??
    [...last, ...told.rest].find((word) => /^(?:decrypt(?:ed)?|reveals?|unmasked)$/.test(word));
  if (!noun || operation.method === 'HEAD') return undefined;
  const fields = operation.replyFields();
  return fields.length === 0 || isInStore || holdsSecret(fields)
    ? namedBy('secret', noun.replace('_', ' '))
    : undefined;
}
