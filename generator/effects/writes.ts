// Why a write is destructive or high risk.
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { DELETING, DRASTIC, findBaseVerb, isVerb, READING, WEAK } from '../naming/verbs.js';
import { listWords, type Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import type { Field } from '../openapi/document.js';
import { type Clause, findHead, listOpeningVerbs, plainName, quote, quoteText } from './clause.js';
import type { Cause } from './kinds.js';
import { findSecret, findSecretField } from './secrets.js';
import {
  FIELD_SIGNS,
  HARMLESS_OBJECTS,
  HARMLESS_VERBS,
  LOOSE_VERBS,
  MAYBE_MONEY,
  MONEY_WORDS,
  REMARKS,
  SUBJECTS,
  WARNINGS,
  WORD_SIGNS,
} from './signs.js';

const DELETION = /^(?:deletes|deletions?|removals?|erasures?|purges)$/;
const LOSS =
  /\b(?:delet|eras|destroy|wip|remov)(?:es|s|ing|e) (?:all|data)\b|\bfactory[ _-]?reset|\bwill be (?:permanently )?(?:deleted|erased|destroyed|wiped|lost)\b/i;
const DELETING_IN_OTHER_SCRIPTS = /削除|删除|刪除|삭제|удал/i;
/** These lose only what the call itself replaces. */
const EDITS = wordSet('create add update replace set upsert upload');
/** Whoever can send one of these can do anything. `sql query` is one, and `sql mode` is not. */
const PROGRAM =
  /\b(sql|script|command|cmd|shell|cypher|graphql|sparql)s?(?:$| (?:quer|statement|on\b|in\b|to\b|against))/;
/** Through one of these, a caller reaches whatever runs in a container or on a machine. */
const GATEWAY = /\b(?:containers?|pods?|nodes?|services)\/\{[^}]*\}\/(attach|portforward|proxy)\b/i;
const CARRIER = /^(?:batch|bulk|multi|composite|proxy)(?:request|call)?s?$/;
const ENVELOPE = /^(?:data|attributes|properties|spec|settings|config|input)$/;
const DRASTIC_CHOICE =
  /^(?:reboot|restart|shutdown|power_?off|kill|rebuild|restore|refund|ban|transfer|suspend|revoke|wipe|terminate|deploy|charge|capture|resize|suspended|banned|revoked|draining)$/i;

/** The words in which a verb counts wherever it stands. */
function listAlarmWords({ operation, segments, variant, path, name, summary }: Clause): string[] {
  const isStrong = (word: string): boolean => !WEAK.has(word);
  // Both verbs of "Add or remove members". A summary that opens with none may have it anywhere.
  const isJoined = (index: number): boolean =>
    summary.rest[index - 1] === 'or' || /^(?:and|or)$/.test(summary.rest[1 - index] ?? '');
  const summarised = summary.verb
    ? [
        summary.verb,
        ...summary.rest.flatMap((word, index) => (isJoined(index) && findBaseVerb(word)) || []),
      ]
    : summary.rest.filter(isStrong);
  const own = [path.verb ?? '', ...path.rest.filter(isStrong), ...summarised];
  if (isReadMethod(operation.method)) return own;
  const before = segments.slice(0, -1).flatMap(({ words }) => words.filter(isStrong));
  return [...own, ...before, ...variant, ...listWords(name)];
}

/** In a description "remove" counts for nothing, since it opens many that only replace a list. */
function findDeletionInText(clause: Clause, action: string): Cause | undefined {
  const word =
    clause.path.rest.find((each) => DELETION.test(each)) ??
    clause.texts
      .flatMap(listOpeningVerbs)
      .find((verb) => verb !== 'remove' && DELETING.has(verb) && !WEAK.has(verb));
  if (word) return quote('deletion', clause, word);
  if (clause.path.verb === 'reset' && clause.path.rest.includes('factory'))
    return quote('deletion', clause, 'factory_reset');
  const foreign = quoteText(
    'deletion',
    { ...clause, texts: clause.texts.slice(0, 1) },
    DELETING_IN_OTHER_SCRIPTS,
  );
  const isEdit = (EDITS.has(action) || READING.has(action)) && clause.summary.rest.length > 0;
  return foreign ?? (isEdit ? undefined : quoteText('deletion', clause, LOSS));
}

/** The word by which an operation shows that it takes a program, or leads into one. */
export function findProgram({ operation, path, name, summary }: Wording): string | undefined {
  const gateway = GATEWAY.exec(operation.path)?.[1]?.toLowerCase();
  if (gateway || operation.method === 'DELETE') return gateway;
  const isRun = ({ verb = '' }): boolean =>
    /^(?:run|send|invoke|submit|dispatch|query)$/.test(verb);
  const phrases = [name, summary].filter(isRun);
  if (!isReadMethod(operation.method)) phrases.push(path, name);
  else if (path.rest.join() === 'sql' && !summary.verb && !name.verb) return 'sql';
  return phrases.map((phrase) => PROGRAM.exec(listWords(phrase).join(' '))?.[1]).find(Boolean);
}

/** Causes that hold whether or not it is a write. `verb` is that by which a GET acts. */
export function findAlarms(clause: Clause, action: string, verb = ''): Cause[] {
  const words = [verb, ...listAlarmWords(clause), action];
  const deleting = words.find((word) => DELETING.has(word));
  const drastic = words.find((word) => DRASTIC.has(word));
  const program = findProgram(clause);
  const kind = drastic?.startsWith('exec')
    ? 'code'
    : drastic === 'impersonate'
      ? 'access'
      : 'outage';
  return [
    deleting
      ? quote('deletion', clause, deleting)
      : !isReadMethod(clause.operation.method) && findDeletionInText(clause, action),
    drastic ? quote(kind, clause, drastic) : program && quote('code', clause, program),
  ].filter((cause): cause is Cause => Boolean(cause));
}

function speaksOfMoney({ operation, texts }: Clause): boolean {
  const fields = [...operation.requestFields(), ...operation.replyFields()];
  return [operation.path, ...texts, ...fields.map(({ name }) => name)].some((text) =>
    MONEY_WORDS.test(text),
  );
}

function findDangerInWords(clause: Clause): Cause | undefined {
  const { operation, objects, resource, parent, isItem } = clause;
  const { verbs } = clause;
  const implied = verbs.length === 0 && operation.method === 'POST' && !isItem ? ['create'] : verbs;
  const isIdle = verbs.length > 0 && verbs.every((verb) => HARMLESS_VERBS.has(verb));
  // A credit note is no note.
  const isRemark = parent.length > 0 && findHead([resource], REMARKS) && resource[0] !== 'credit';
  for (const { kind, verbs: wanted, nouns } of WORD_SIGNS) {
    const verb = wanted && implied.find((each) => wanted.has(each));
    if (wanted && !verb) continue;
    const noun = nouns && !(isRemark || (isIdle && !wanted)) ? findHead(objects, nouns) : undefined;
    if (nouns ? !noun : LOOSE_VERBS.has(verb ?? '') && findHead(objects, HARMLESS_OBJECTS))
      continue;
    // Bringing something back from the trash overwrites nothing.
    if (verb === 'restore' && /trash|deleted|archived/i.test(operation.path + clause.texts))
      continue;
    const isDoubtful =
      kind === 'money' && MAYBE_MONEY.has(noun ?? verb ?? '') && !speaksOfMoney(clause);
    const words = [verbs.find((each) => each === verb), noun].filter((word) => word !== undefined);
    return quote(isDoubtful ? 'irreversible' : kind, clause, ...words);
  }
  if (isIdle || isRemark) return undefined;
  const words = [
    ...objects,
    parent,
    clause.segments.at(-3)?.keys.length === 0 ? (clause.segments.at(-3)?.words ?? []) : [],
  ].flatMap((phrase) =>
    phrase.map(singular).flatMap((word, index) => [word, `${phrase[index - 1]}_${word}`]),
  );
  for (const [kind, subjects] of SUBJECTS) {
    const word = words.find((each) => subjects.has(each));
    if (word) return quote(kind, clause, word);
  }
  // Who is in a group, and which groups or policies someone has.
  const pair = `${parent.at(-1)} ${resource.at(-1)}`;
  return /^(?:(?:group|team|org|organization|project|workspace) user|user (?:group|team|policy|scope|email|status)|account (?:state|status))$/.test(
    pair,
  )
    ? quote('access', clause, ...pair.split(' '))
    : undefined;
}

/** Some APIs put the record under one name, such as `user`, `properties` or `data.attributes`. */
function unwrap(fields: Field[], depth = 2): Field[] {
  const wrappers = fields.filter(
    ({ name }) => (fields.length <= 2 && depth === 2) || ENVELOPE.test(name),
  );
  return depth === 0
    ? fields
    : [...fields, ...wrappers.flatMap((field) => unwrap(field.fields(), depth - 1))];
}

const isRequest = (fields: Field[]): boolean =>
  [/^(?:http)?method$/, /^(?:relative)?(?:url|uri|path)$/].every((pattern) =>
    fields.some((field) => pattern.test(plainName(field))),
  );

function findDangerInFields(clause: Clause): Cause | undefined {
  const { operation, objects, verbs, segments } = clause;
  const fields = unwrap(operation.requestFields());
  const names = fields.map(plainName);
  const last = segments.at(-1)?.words.join('') ?? '';
  const carrier = fields.find(
    ({ name, fields }) =>
      (CARRIER.test(last) || /request|batch|calls|operations/i.test(name)) && isRequest(fields()),
  );
  if (carrier) return { kind: 'batch', evidence: `"${carrier.name}" holds methods and paths` };
  if (
    (CARRIER.test(last) && segments.length === 1) ||
    /^(?:(?:json|xml)?rpc|gql|passthrough)$/.test(last)
  )
    return { kind: 'batch', evidence: `its path ends in "${last}"` };
  for (const { kind, name, about, beside } of FIELD_SIGNS) {
    if (about && !objects.some((object) => about.test(object.at(-1) ?? ''))) continue;
    const field = fields[names.findIndex((each) => name.test(each))];
    const other = field && beside && fields[names.findIndex((each) => beside.test(each))];
    if (field && (other || !beside))
      return { kind, evidence: `it takes "${field.name}"${other ? ` and "${other.name}"` : ''}` };
  }
  const chooser = fields.find(({ name }) =>
    /^(?:action|operation|op|type|status|state)$/i.test(name),
  );
  const choice = chooser?.choices().find((each) => DRASTIC_CHOICE.test(each));
  if (choice) return { kind: 'irreversible', evidence: `"${chooser?.name}" may be "${choice}"` };
  const signsIn = verbs.some((verb) => /^(?:login|signin|authenticate|update)$/.test(verb));
  const secret = operation.method === 'POST' && !signsIn && findSecretField(operation);
  return secret ? { kind: 'access', evidence: `its reply holds "${secret}"` } : undefined;
}

/** A write is ordinary only if it has a verb that APIs often use, or goes to what is plainly a record. */
function findDoubt(clause: Clause): Cause | undefined {
  const { operation, verbs, resource, methods, isPlural, hasItems } = clause;
  const [first] = verbs;
  if (first) return verbs.some(isVerb) ? undefined : quote('unrecognised', clause, first);
  const isRecord = isPlural || hasItems || methods.includes('GET') || findHead([resource], REMARKS);
  return operation.method === 'POST' && (!isRecord || /\}\/actions$/.test(operation.path))
    ? {
        kind: 'unrecognised',
        evidence: 'it is a POST with no known verb, and its path names no record',
      }
    : undefined;
}

export const findDanger = (clause: Clause): Cause | undefined =>
  findDangerInWords(clause) ??
  (clause.verbs.some((verb) => READING.has(verb)) ? findSecret(clause) : undefined) ??
  WARNINGS.map(([kind, pattern]) => quoteText(kind, clause, pattern)).find(Boolean) ??
  findDangerInFields(clause) ??
  findDoubt(clause);
