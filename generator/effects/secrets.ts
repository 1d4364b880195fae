// Operations that give out secrets.
import { listWords, READING } from '../naming/verbs.js';
import { wordSet } from '../naming/words.js';
import type { Field, Operation } from '../openapi/document.js';
import { type Clause, findHead, plainName, quote } from './clause.js';
import type { Cause } from './kinds.js';

const SECRETS = wordSet(`secret password credential credentials cred kubeconfig private_key keystore
  secret_key recovery_code backup_code connection_string decrypt decrypted reveal unmasked`);
/** These are what a store of secrets keeps, whatever its reply is declared to hold. */
const STORED = wordSet('secret_value secret_version secret_data secret_access vault_item');
/** A server's own storage holds its secrets, and is read past the rules that guard them. */
const OWN_STORAGE =
  /(?:^(?:\/api)?(?:\/v\d+)?\/|\/(?:sys|system|admin|debug|internal)\/(?:[^{]*[/_-])?)(raw|dump|backup|snapshot)(?:\/\{[^/]*\})?\/?$/i;
const SECRET_VALUE =
  /^(?:values?|data|stringdata|payload|content|plaintext|fields|properties|kubeconfig|key|codes)$|keyvalue$|(?:primary|secondary)key$|connectionstring$|secret(?:value|string|binary|key|data)?$|password$|privatekey|(?<!page|next|continuation)token$/;
const NEW_SECRET =
  /^(?:(?:access|refresh|api|auth|bearer|session)?token|apikey|secretkey|privatekey|secretaccesskey|plaintext|jwt|(?:root|temporary|initial)password)$/;

function holdsSecret(field: Field, depth = 0): boolean {
  const name = plainName(field);
  const inner = depth < 2 && name !== 'fields' && name !== 'payload' ? field.fields() : [];
  return inner[0] ? inner.some((each) => holdsSecret(each, depth + 1)) : SECRET_VALUE.test(name);
}

/** A list of secrets whose reply is declared to hold only their names is an ordinary read. */
export function findSecret(clause: Clause): Cause | undefined {
  const { operation, verbs, objects, parent, path, summary } = clause;
  const onlyChecks = /verify|validate|check|test|reset/.test(summary.verb + path.verb);
  if (operation.method === 'HEAD' || onlyChecks) return undefined;
  const stored = findHead([[...parent, ...(objects[0] ?? [])]], STORED);
  if (stored) return quote('secret', clause, stored);
  // Keys are mostly public, but not those that are exported, or are fetched by POST.
  if ((verbs.includes('export') || path.verb === 'export') && objects.flat().includes('key'))
    return quote('secret', clause, 'export', 'key');
  const guardsKeys = operation.method === 'POST' && verbs.some((verb) => READING.has(verb));
  const reveals = listWords(path)
    .concat(listWords(summary))
    .filter((word) => /^(?:decr|reve|unma)/.test(word));
  const phrases = [...objects.filter((words) => !words.includes('or')), reveals];
  const noun =
    findHead(phrases, { has: (word) => SECRETS.has(word) || (guardsKeys && word === 'key') }) ??
    OWN_STORAGE.exec(operation.path)?.[1]?.toLowerCase();
  const fields = noun ? operation.replyFields() : [];
  if (!noun || (fields[0] && !fields.some((field) => holdsSecret(field)))) return undefined;
  return quote('secret', clause, noun);
}

/** The field of the reply that holds a credential, unless the request brought it. */
export function findSecretField(operation: Operation): string | undefined {
  const isNew = (name: string): boolean =>
    NEW_SECRET.test(name) && !operation.requestFields().map(plainName).includes(name);
  return operation.replyFields().find((field) => isNew(plainName(field)))?.name;
}
