// Operations that give out secrets.
import { READING } from '../naming/verbs.js';
import { singular, wordSet } from '../naming/words.js';
import type { Field, Operation } from '../openapi/document.js';
import { type Clause, findHead, plainName, quote } from './clause.js';
import type { Cause } from './kinds.js';

const SECRETS =
  wordSet(`secret secret_value secret_version secret_data secret_access vault_item password
  credential credentials creds kubeconfig private_key secret_key recovery_code backup_code
  connection_string keystore`);
/** Few operations have any of these, which spares the others a closer look. */
export const HINT_OF_SECRET =
  /secret|vault|passw|cred|kubec|private|code|connection|keystore|decrypt|reveal|unmask|export/i;
const SECRET_VALUE =
  /^(?:values?|data|stringdata|payload|content|plaintext|fields|properties|kubeconfig|key|codes)$|keyvalue$|(?:primary|secondary)key$|connectionstring$|secret(?:value|string|binary|key|data)?$|password$|privatekey|(?<!page|next|continuation)token$/;
const NEW_SECRET =
  /^(?:(?:access|refresh|api|auth|bearer|session)?token|apikey|secretkey|privatekey|secretaccesskey|plaintext|jwt|(?:root|temporary|initial)password)$/;

function holdsSecret(fields: Field[], depth = 0): boolean {
  return fields.some((field) => {
    const name = plainName(field);
    const inner = depth < 2 && name !== 'fields' && name !== 'payload' ? field.fields() : [];
    return inner.length > 0 ? holdsSecret(inner, depth + 1) : SECRET_VALUE.test(name);
  });
}

/** A list of secrets whose reply is declared to hold only their names is an ordinary read. */
export function findSecret(clause: Clause): Cause | undefined {
  const { operation, verbs, objects, resource, parent, path, summary } = clause;
  if (
    operation.method === 'HEAD' ||
    /^(?:verify|validate|check|test)$/.test(summary.verb ?? '') ||
    path.verb === 'reset'
  )
    return undefined;
  const store = findHead([[...parent, ...resource]], SECRETS);
  if (store?.includes('_')) return quote('secret', clause, store);
  // Keys are mostly public, but not those that are exported, or fetched by POST to keep them from readers.
  const fetchesKey = verbs.some((verb) =>
    operation.method === 'POST' ? READING.has(verb) : verb === 'export',
  );
  const noun =
    findHead(
      objects.filter((object) => !object.includes('or')),
      SECRETS,
    ) ??
    (fetchesKey
      ? objects.map((object) => object.at(-1)).find((head) => head === 'key')
      : undefined) ??
    [path.verb ?? '', ...path.rest, ...summary.rest].find((word) =>
      /^(?:decrypt(?:ed)?|reveal|unmasked)$/.test(singular(word)),
    );
  const fields = noun ? operation.replyFields() : [];
  return noun && (fields.length === 0 || holdsSecret(fields))
    ? quote('secret', clause, noun)
    : undefined;
}

/** The field of the reply that holds a credential, unless the request brought it. */
export function findSecretField(operation: Operation): string | undefined {
  const reply = operation.replyFields();
  // Without a client's id, a "client secret" only lets a browser finish what was begun.
  const hasClient = reply.some((field) => plainName(field) === 'clientid');
  return reply.find((field) => {
    const name = plainName(field);
    const isSecret = NEW_SECRET.test(name) || (hasClient && name === 'clientsecret');
    return isSecret && !operation.requestFields().map(plainName).includes(name);
  })?.name;
}
