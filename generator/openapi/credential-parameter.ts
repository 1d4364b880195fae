// Finds the parameters that are really the credential, in documents that do not say so in a
// security scheme.
import { tally } from '../../runtime/core/collections.js';
import type { DocumentNode } from './document-node.js';
import { listMedia } from './media-type.js';
import type { FoundOperation } from './paths.js';
import type { Scheme } from './security-scheme.js';

export type KeyScheme = Extract<Scheme, { type: 'key' }>;

/** A credential is on most operations, so a sample of them finds it. */
const SAMPLE_SIZE = 40;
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

interface Candidate {
  scheme: KeyScheme;
  node: DocumentNode;
}

function listCandidates(
  operation: FoundOperation,
  isWanted: (name: string) => boolean,
): Candidate[] {
  const fields = listMedia(operation.node.get('requestBody')).flatMap(({ schema }) =>
    schema.resolved().get('properties').children(),
  );
  const values = [
    ...operation.parameters().map((node) => ({
      node,
      name: node.text('name') ?? '',
      location: LOCATIONS[`${node.text('in')}`.toLowerCase()],
    })),
    ...fields.map((node) => ({ node, name: node.key, location: 'body' as const })),
  ];
  return values.flatMap(({ node, name, location }) =>
    location && isWanted(name) ? { node, scheme: { type: 'key', in: location, name } } : [],
  );
}

function isEvidence({ scheme, node }: Candidate, hasSchemes: boolean, areMany: boolean): boolean {
  const description = node.text('description') ?? '';
  if (isOtherValue(description)) return false;
  if (SAYS_AUTHENTICATION.test(description)) return true;
  // A path and a body hold what the request is about, which may be somebody else's key.
  const isNamed = SAYS_SECRET.test(description) || PLAIN_NAME.test(scheme.name);
  if (scheme.in === 'path') return areMany && SAYS_SECRET.test(description);
  if (scheme.in === 'body') return areMany && isNamed;
  if (areMany) return isNamed || COMMON_NAME.test(scheme.name);
  return (
    (isNamed && !hasSchemes) || (scheme.in === 'header' && /^(?:x-)?token$/i.test(scheme.name))
  );
}

/**
 * Every place where a credential stands as a parameter: it is named or described as one, and most
 * operations take it.
 */
export function findCredentialParameters(
  operations: FoundOperation[],
  hasSchemes: boolean,
): KeyScheme[] {
  const stride = Math.ceil(operations.length / SAMPLE_SIZE);
  const sample = operations.filter((_, index) => index % stride === 0);
  const isPossible = (name: string): boolean => POSSIBLE_NAME.test(name) && !OTHER_USE.test(name);
  const areMany = operations.length >= MANY_OPERATIONS;
  const namesIn = (operation: FoundOperation): string[] => {
    const evidence = listCandidates(operation, isPossible).filter((candidate) =>
      isEvidence(candidate, hasSchemes, areMany),
    );
    return [...new Set(evidence.map(({ scheme }) => scheme.name))];
  };
  const counts = tally(sample.flatMap(namesIn));
  const names = new Set(
    [...counts].flatMap(([name, count]) => (count * 2 > sample.length ? name : [])),
  );
  const found = new Map<string, KeyScheme>();
  for (const operation of names.size > 0 ? operations : []) {
    for (const candidate of listCandidates(operation, (name) => names.has(name))) {
      const { scheme, node } = candidate;
      if (!isEvidence(candidate, hasSchemes, areMany) || found.has(`${scheme.in} ${scheme.name}`))
        continue;
      node.note(
        'A parameter is really the credential, so it is read from its variable.',
        `${scheme.in} ${scheme.name}`,
      );
      found.set(`${scheme.in} ${scheme.name}`, scheme);
    }
  }
  return [...found.values()];
}

/** Whether a value that bears a credential's name is described as something else. */
export const isOtherValue = (description = ''): boolean =>
  SAYS_OBJECT.test(description) || OTHER_USE.test(description.split(/[.\n]/, 1)[0] ?? '');
