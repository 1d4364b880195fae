// Why a write is destructive or high risk.
import { DELETING, DRASTIC, isVerb, listWords, READING, WEAK } from '../naming/verbs.js';
import type { Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import type { Field } from '../openapi/document.js';
import {
  type Clause,
  findHead,
  findNoun,
  listOpeningVerbs,
  plainName,
  quote,
  quoteText,
} from './clause.js';
import type { Cause } from './kinds.js';
import { findSecret, findSecretField } from './secrets.js';
import * as signs from './signs.js';

const DELETION = /^(?:deletes|deletions?|removals?|erasures?|purges|factory)$/;
const LOSS =
  /\b(?:delet|eras|destroy|wip|remov)(?:es|s|ing|e) (?:all|data)\b|\bfactory[ _-]?reset|\bwill be (?:permanently )?(?:deleted|erased|destroyed|wiped|lost)\b/;
/** Whoever can send one of these can do anything. `sql query` is one, and `sql mode` is not. */
const PROGRAM =
  /\b(sql|script|command|cmd|shell|cypher|graphql|sparql)s?(?:$| (?:quer|statement|(?:on|in|to)\b))/;
/** Through one of these, a caller reaches whatever runs in a container or on a machine. */
const GATEWAY = /\b(?:containers?|pods?|nodes?|services)\/\{[^}]*\}\/(attach|portforward|proxy)\b/;
const RUNNING = wordSet('run send invoke query');
const CARRIER =
  /^(?:(?:batch|bulk|multi|composite|proxy)(?:request|call)?s?|(?:json|xml)?rpc|gql)$/;
const MONEY = /amount|currenc|price|money|\bfunds\b|payment|\bpaid\b|billing|bank|invoice/i;
const ENVELOPE = /^(?:data|attributes|properties|spec|settings|config|input)$/;

/** The word by which an operation shows that it takes a program, or leads into one. */
export function findProgram({ operation, path, name, summary }: Wording): string | undefined {
  const phrases = [name, summary].filter(({ verb }) => RUNNING.has(verb));
  if (/^(?:POST|PUT|PATCH)$/.test(operation.method)) phrases.push(path, name);
  else if (path.rest.join() === 'sql' && !name.verb && !summary.verb) return 'sql';
  const matches = phrases.map((phrase) => PROGRAM.exec(listWords(phrase).join(' ')));
  return [GATEWAY.exec(operation.path), ...matches].find(Boolean)?.[1];
}

/** In a description "remove" counts for nothing, since it opens many that only replace a list. */
function findDeletionInText(clause: Clause, action: string): Cause | undefined {
  const { path, texts, text } = clause;
  const isDeleting = (verb: string): boolean =>
    DELETING.has(verb) && !WEAK.has(verb) && verb !== 'remove';
  const word =
    path.rest.find(
      (each) => DELETION.test(each) && (each !== 'factory' || path.verb === 'reset'),
    ) ?? texts.flatMap(listOpeningVerbs).find(isDeleting);
  if (word) return quote('deletion', clause, word);
  // An edit loses only what the call itself replaces.
  const isEdit =
    READING.has(action) || /^(?:create|add|update|replace|set|upsert|upload)$/.test(action);
  const foreign = quoteText('deletion', texts[0] ?? '', /削除|删除|刪除|삭제|удал/i);
  return foreign ?? (isEdit ? undefined : quoteText('deletion', text, LOSS));
}

/** Verbs that count wherever they stand in its name, whether or not it is called a write. */
export function findAlarms(clause: Clause, action: string): Cause[] {
  const { segments, variant, path, name, summary, verbs } = clause;
  // "Add, update or remove members" has three verbs, and one that opens with none may have any.
  const inSummary = summary.verb
    ? summary.rest.filter((_, index) => summary.rest[index - 1] === 'or')
    : summary.rest;
  const words = [...segments.flatMap((segment) => segment.words), ...inSummary]
    .filter((word) => !WEAK.has(word))
    .concat(verbs, path.verb, variant, listWords(name), action);
  const deleting = words.find((word) => DELETING.has(word));
  const drastic = words.find((word) => DRASTIC.has(word));
  const code = drastic ?? findProgram(clause);
  return [
    deleting ? quote('deletion', clause, deleting) : findDeletionInText(clause, action),
    code && quote(drastic && !drastic.startsWith('exec') ? 'outage' : 'code', clause, code),
  ].filter((cause): cause is Cause => Boolean(cause));
}

function findDangerInWords(clause: Clause): Cause | undefined {
  const { operation, segments, verbs, objects, parent, summary, text, isItem } = clause;
  const explain = (kind: Cause['kind'] | undefined, ...words: string[]): Cause | undefined => {
    if (kind !== 'money' || !signs.MAYBE_MONEY.has(words.at(-1) ?? ''))
      return kind && quote(kind, clause, ...words);
    const names = [...operation.requestFields(), ...operation.replyFields()].map(plainName);
    return quote(
      MONEY.test(`${operation.path} ${text} ${names}`) ? kind : 'irreversible',
      clause,
      ...words,
    );
  };
  for (const verb of verbs) {
    const isHarmless = signs.LOOSE_VERBS.has(verb) && findHead(objects, signs.HARMLESS_OBJECTS);
    // Bringing something back from the trash overwrites nothing.
    const undeletes = verb === 'restore' && /trash|deleted|archived/i.test(operation.path + text);
    if (signs.DANGEROUS_VERBS.has(verb) && !isHarmless && !undeletes)
      return explain(signs.DANGEROUS_VERBS.get(verb), verb);
    for (const { kind, verbs: wanted, nouns } of signs.DANGEROUS_PAIRS) {
      const noun = wanted.has(verb) && findHead(objects, nouns);
      if (noun) return explain(kind, verb, noun);
    }
  }
  const isRemark = parent.length > 0 && signs.REMARKS.has(`${objects[0]?.at(-1)}`);
  if (isRemark || (verbs.length > 0 && verbs.every((verb) => signs.HARMLESS_VERBS.has(verb))))
    return undefined;
  const creates =
    verbs.length > 0
      ? verbs.some((verb) => signs.CREATING.has(verb))
      : operation.method === 'POST' && !isItem;
  const written = findHead(objects, signs.DANGEROUS_TO_WRITE);
  if (written) return explain(signs.DANGEROUS_TO_WRITE.get(written), written);
  // "Subscribe a user" makes no user, whatever its operationId adds.
  const isMild = signs.HARMLESS_VERBS.has(summary.verb) && summary.verb !== 'export';
  const made = isMild ? objects.slice(0, 1) : objects;
  const created = creates && findHead(made, signs.DANGEROUS_TO_CREATE);
  if (created) return explain(signs.DANGEROUS_TO_CREATE.get(created), created);
  // A folder counts too: `mfa` in `/mfa/method/duo`.
  const folder = segments.at(-3)?.keys.length === 0 ? (segments.at(-3)?.words ?? []) : [];
  const words = folder.concat(parent, ...objects).map(singular);
  const word = words.map((_, index) => findNoun(words, index, signs.SENSITIVE_WORDS)).find(Boolean);
  return word ? explain(signs.SENSITIVE_WORDS.get(word), word) : undefined;
}

function findDangerInFields({ operation, verbs, objects, segments }: Clause): Cause | undefined {
  // Some APIs put the record under one name, such as `user` or `properties`.
  const top = operation.requestFields();
  const wrappers = top.filter(({ name }) => top.length <= 2 || ENVELOPE.test(name));
  const fields = top.concat(...wrappers.map((field) => field.fields()));
  const last = segments.at(-1)?.words.join('') ?? '';
  if (CARRIER.test(last) && segments.length === 1)
    return { kind: 'batch', evidence: `its path is "${last}"` };
  const holdsRequests = (field: Field): boolean =>
    /request|batch|calls|operations/i.test(field.name) &&
    field.fields().some(({ name }) => name === 'method');
  for (const field of fields) {
    const kind = holdsRequests(field) ? 'batch' : signs.DANGEROUS_FIELDS.get(plainName(field));
    if (kind) return { kind, evidence: `it takes "${field.name}"` };
  }
  for (const [kind, pattern, beside] of signs.DANGEROUS_BESIDE) {
    const field = fields.find((each) => pattern.test(plainName(each)));
    if (!field) continue;
    const other = fields.find((each) => each !== field && beside.test(plainName(each)));
    const record = objects.map((words) => `${words.at(-1)}`).find((noun) => beside.test(noun));
    if (record) return { kind, evidence: `it sets "${field.name}" of the ${record}` };
    if (other && kind !== 'access')
      return { kind, evidence: `it takes "${field.name}" and "${other.name}"` };
  }
  const signsIn = verbs.some((verb) => /^(?:login|signin|authenticate|update)$/.test(verb));
  const secret = operation.method === 'POST' && !signsIn && findSecretField(operation);
  return secret ? { kind: 'access', evidence: `its reply holds "${secret}"` } : undefined;
}

/** A write is ordinary only if it has a verb that APIs often use, or plainly goes to a record. */
function findDoubt(clause: Clause): Cause | undefined {
  const { operation, verbs, objects, methods, endsInPlural, hasItems } = clause;
  if (operation.method === 'POST' && /\/actions\/?$/.test(operation.path))
    return { kind: 'unrecognised', evidence: 'its caller chooses the action' };
  const mild = [READING, signs.CREATING, signs.EDITING, signs.HARMLESS_VERBS];
  const action = verbs.find((verb) => isVerb(verb) && !mild.some((set) => set.has(verb)));
  const subject = action && findHead(objects, signs.AT_STAKE);
  if (subject) return quote('unrecognised', clause, action, subject);
  if (verbs[0]) return verbs.some(isVerb) ? undefined : quote('unrecognised', clause, verbs[0]);
  const isRecord =
    endsInPlural || hasItems || methods.includes('GET') || findHead(objects, signs.REMARKS);
  if (operation.method !== 'POST' || isRecord) return undefined;
  return { kind: 'unrecognised', evidence: 'it is a POST with no known verb, to no known record' };
}

export const findDanger = (clause: Clause): Cause | undefined =>
  findDangerInWords(clause) ??
  (clause.verbs.some((verb) => READING.has(verb)) ? findSecret(clause) : undefined) ??
  signs.WARNINGS.map(([kind, pattern]) => quoteText(kind, clause.text, pattern)).find(Boolean) ??
  findDangerInFields(clause) ??
  findDoubt(clause);
