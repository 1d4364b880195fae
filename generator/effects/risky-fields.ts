// The fields of a request that a reviewer should look at. They only advise, and raise no flag.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { branchesOf, type Definitions, propertiesOf } from '../../runtime/core/schema/walk.js';
import { wordsOf } from '../naming/words.js';

export interface RiskyField {
  /** The argument's name, or a dotted path into it. */
  path: string;
  why: string;
}

/** Deep enough for `spec.template.spec.containers`. */
const MAX_DEPTH = 4;
const MAX_FIELDS = 2000;
const ENVELOPE = /^(?:body|data|attributes|properties)$/;

/**
 * Each pattern is tried on a field's words, in lower case and joined by spaces. `depth` limits a
 * sign to fields near the top, since a deeper one mostly describes some other record.
 */
const SIGNS: { why: string; depth: number; name: RegExp }[] = [
  { why: 'may be an amount of money', depth: 1, name: /^amount(?: cents| minor| money)?$/ },
  {
    why: 'may say how something is paid',
    depth: 1,
    name: /^(?:iban|card number|routing number|auto renew)$/,
  },
  {
    why: 'may grant rights',
    depth: 1,
    name: /^(?:(?:user |member |default )?roles?(?: ids?| arn| ref)?|permissions?|privileges?|scopes|(?:token )?policies|policy|acls?|grants|(?:is )?(?:admin|superuser)|access level)$/,
  },
  {
    why: 'may change who can see it',
    depth: 1,
    name: /^(?:is )?(?:private|public|visibility|publicly accessible)$/,
  },
  {
    why: 'may set a password',
    depth: 1,
    name: /^(?:new )?password$/,
  },
  {
    why: 'may set how long access lasts',
    depth: 2,
    name: /^(?:explicit max|max|token|token max|lease|default lease|max lease) ttl$|^ttl$/,
  },
  {
    why: 'may say what code runs',
    depth: MAX_DEPTH,
    name: /^(?:(?:docker|container) image|containers|commands?|cmd|script|entrypoint|sql|source code|user data)$/,
  },
  {
    why: 'may say how much of it runs',
    depth: 2,
    name: /^(?:(?:min |max )?replicas|(?:replica|instance|node|desired) (?:count|capacity)|(?:instance|machine) type)$/,
  },
  {
    why: 'may say who can connect',
    depth: 2,
    name: /(?:^| )(?:cidrs?|allowed ips|whitelist|allowlist|ingress)(?: |$)/,
  },
];
/** Most images are pictures. Beside one of these, it is a program. */
const BESIDE_IMAGE = /^(?:env|ports|command|cmd|args|tag|registry|replicas|region|memory|cpu)$/i;

function listProperties(schema: JsonSchema, definitions: Definitions): Map<string, JsonSchema> {
  const items = branchesOf(schema, definitions).flatMap(({ items }) => (items ? [items] : []));
  return propertiesOf({ anyOf: [schema, ...items] }, definitions);
}

/** Shallow fields come first. The fields inside a risky one are left out. */
export function findRiskyFields(input: JsonSchema, definitions: Definitions): RiskyField[] {
  const found: RiskyField[] = [];
  const pending = [{ schema: input, prefix: '', depth: 1 }];
  for (const { schema, prefix, depth } of pending) {
    const properties = listProperties(schema, definitions);
    for (const [name, property] of properties) {
      const isProgram =
        name === 'image' && [...properties.keys()].some((other) => BESIDE_IMAGE.test(other));
      const words = isProgram ? 'container image' : wordsOf(name).join(' ');
      const sign = SIGNS.find((each) => depth <= each.depth && each.name.test(words));
      // An envelope is no level of its own.
      const next = ENVELOPE.test(name) ? depth : depth + 1;
      if (sign) found.push({ path: prefix + name, why: sign.why });
      else if (next <= MAX_DEPTH && pending.length < MAX_FIELDS)
        pending.push({ schema: property, prefix: `${prefix}${name}.`, depth: next });
    }
  }
  return found;
}
