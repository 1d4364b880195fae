// Finds the parameters that are really the credential, in documents that do not say so in a
// security scheme.
import { tally } from '../../runtime/core/collections.js';
import { listMedia } from './media-type.js';
import type { FoundOperation, FoundParameter } from './paths.js';
import type { Scheme } from './security-scheme.js';

type KeyScheme = Extract<Scheme, { type: 'key' }>;

/** From this many operations on, being on most of them is evidence in itself. */
const MANY_OPERATIONS = 5;
const PLAIN_NAME =
  /(?:api[-_]?(?:key|token)|(?:access|auth|authentication|private|bearer)[-_]?token|subscription[-_]?key)$/i;
/** On most operations of many, these too. */
const COMMON_NAME = /(?:token|secret|(?:app|application|access|secret|user)[-_]?key)$/i;
const POSSIBLE_NAME = /(?:token|key|auth|secret|appid)$/i;
const OTHER_USE =
  /reset|pag(?:e|ing|inat)|next|cursor|continu|sync|verif|confirm|invit|refresh|csrf|xsrf|idempot|captcha|device|push/i;
const SAYS_AUTHENTICATION =
  /\b(?:auth(?:entication|ori[sz]ation)?|bot) (?:token|key)\b|\b(?:for|to) authenticat/i;
const SAYS_SECRET = /\b(?:api|access) (?:token|key)\b/i;
/** "The API key to revoke" is what the operation acts on. */
const SAYS_OBJECT =
  /\b(?:token|key) to (?!use|auth)|\b(?:id|name|identifier) of (?:\w+ ){0,2}(?:token|key)\b|\b(?:token|key)(?:'s)? (?:id|name)\b/i;
const LOCATIONS: Record<string, KeyScheme['in']> = {
  header: 'header',
  query: 'query',
  cookie: 'cookie',
  path: 'path',
  formdata: 'body',
};

/** The operation's parameters, and the fields of its body. */
function listValues({ node, parameters }: FoundOperation): FoundParameter[] {
  const fields = listMedia(node.get('requestBody')).flatMap(({ schema }) =>
    schema.resolved().get('properties').children(),
  );
  return [...parameters(), ...fields.map((node) => ({ in: 'formdata', name: node.key, node }))];
}

function isEvidence(
  { in: location, name, node }: FoundParameter,
  hasSchemes: boolean,
  areMany: boolean,
): boolean {
  if (!POSSIBLE_NAME.test(name) || OTHER_USE.test(name)) return false;
  const description = node.text('description') ?? '';
  if (!Object.hasOwn(LOCATIONS, location) || isOtherValue(description)) return false;
  if (SAYS_AUTHENTICATION.test(description)) return true;
  // A path and a body hold what the request is about, which may be somebody else's key.
  const isNamed = SAYS_SECRET.test(description) || PLAIN_NAME.test(name);
  if (location === 'path') return areMany && SAYS_SECRET.test(description);
  if (location === 'formdata') return areMany && isNamed;
  if (areMany) return isNamed || COMMON_NAME.test(name);
  return (isNamed && !hasSchemes) || (location === 'header' && /^(?:x-)?token$/i.test(name));
}

/**
 * Every place where a credential stands as a parameter: it is named or described as one, and most
 * operations take it.
 */
export function findCredentialParameters(
  operations: FoundOperation[],
  hasSchemes: boolean,
): KeyScheme[] {
  const areMany = operations.length >= MANY_OPERATIONS;
  const evidence = operations.map((operation) =>
    listValues(operation).filter((value) => isEvidence(value, hasSchemes, areMany)),
  );
  const counts = tally(evidence.flatMap((values) => [...new Set(values.map(({ name }) => name))]));
  const found = new Map<string, KeyScheme>();
  for (const { in: written, name, node } of evidence.flat()) {
    const location = LOCATIONS[written] as KeyScheme['in'];
    const slot = `${location} ${name}`;
    if ((counts.get(name) ?? 0) * 2 <= operations.length || found.has(slot)) continue;
    node.note('A parameter is really the credential, so it is read from its variable.', slot);
    found.set(slot, { type: 'key', in: location, name });
  }
  return [...found.values()];
}

/** Whether a value that bears a credential's name is described as something else. */
export const isOtherValue = (description = ''): boolean =>
  SAYS_OBJECT.test(description) || OTHER_USE.test(description.split(/[.\n]/, 1)[0] ?? '');
