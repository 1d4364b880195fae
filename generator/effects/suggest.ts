// What `capsmith policy review` proposes for each imported write. A person decides.

import { groupBy } from '../../runtime/core/collections.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { type Definitions, listBranches, listProperties } from '../../runtime/core/schema/walk.js';
import { type AppModel, type CapabilityModel, listCapabilities } from '../model/model.js';
import { getAction } from '../naming/id-rules.js';
import { pathPattern } from '../naming/route.js';
import { READING } from '../naming/verbs.js';
import { singular, toWords, wordMap, wordSet } from '../naming/words.js';
import { HARMLESS_VERBS } from './signs.js';

export interface SuggestedVerdict {
  suggestion: 'allow' | 'ask';
  /** One or more whole sentences. */
  reason: string;
  /** `path` is an argument's name, or a dotted path into it. */
  riskyFields: { path: string; why: string }[];
  /** Other writes to the same address whose flags differ. `difference` follows the sibling's id. */
  siblings: { id: string; difference: string }[];
}

/** These count at the top of a request, since deeper down they mostly describe other records. */
const TOP_FIELDS = wordMap({
  'may be an amount of money': 'amount amountcents amountmoney',
  'may say how something is paid': 'iban cardnumber routingnumber autorenew',
  'may grant rights': `role roles roleid roleids rolearn roleref permission permissions privileges
    scopes policies tokenpolicies policy acl grants admin isadmin accesslevel`,
  'may change who can see it': 'private isprivate public ispublic visibility publiclyaccessible',
  'may set a password': 'password newpassword',
  'may set how long something lasts': 'ttl maxttl explicitmaxttl tokenttl tokenmaxttl',
  'may say who can connect': 'cidr cidrs allowedips whitelist allowlist',
  'may say who is written to': 'recipient recipients',
});
const DEEP_FIELDS = wordMap({
  'may say what code runs': 'containerimage containers command cmd script entrypoint sql userdata',
  'may say how much of it runs': 'replicas minreplicas maxreplicas nodecount instancetype',
});
/** Most images are pictures. Beside one of these, it is a program. */
const BESIDE_IMAGE = /\b(?:env|ports|command|cmd|args|tag|registry|replicas|region|memory|cpu)\b/i;
/** Deep enough for `spec.template.spec.containers`. */
const MAX_DEPTH = 4;
const MAX_FIELDS = 2000;
/** A write to one of these deserves a question even though nothing flags it. */
const MONEY = wordSet('payment card transfer deposit charge payroll wallet');
/** On one of these, so does any action that is more than keeping its record. */
const SUBJECTS = wordSet(`server cluster node instance host container deployment volume user account
  order subscription billing invoice credit batch`);

/** Shallow fields come first. The fields inside a risky one are left out. */
function findRiskyFields(
  input: JsonSchema,
  definitions: Definitions,
): SuggestedVerdict['riskyFields'] {
  const found = [];
  const pending = [{ schema: input, prefix: '', depth: 1 }];
  for (const { schema, prefix, depth } of pending) {
    const items = listBranches(schema, definitions).flatMap(({ items }) => (items ? [items] : []));
    const properties = listProperties({ anyOf: [schema, ...items] }, definitions);
    for (const [name, property] of properties) {
      const isProgram = /^image$/i.test(name) && BESIDE_IMAGE.test(`${[...properties.keys()]}`);
      const plain = isProgram ? 'containerimage' : toWords(name).join('');
      const why = DEEP_FIELDS.get(plain) ?? (depth === 1 && TOP_FIELDS.get(plain));
      // An envelope is no level of its own.
      const next = /^(?:body|data|attributes|properties)$/.test(name) ? depth : depth + 1;
      if (why) found.push({ path: prefix + name, why });
      else if (next <= MAX_DEPTH && pending.length < MAX_FIELDS)
        pending.push({ schema: property, prefix: `${prefix}${name}.`, depth: next });
    }
  }
  return found;
}

function describeSubject({ id, http }: CapabilityModel): string | undefined {
  const action = getAction(id);
  if (HARMLESS_VERBS.has(action) || READING.has(action)) return undefined;
  const keepsRecords = /^(?:create|add|update|replace|set|upsert|write)$/.test(action);
  const isAtStake = (word: string): boolean =>
    MONEY.has(word) || (!keepsRecords && SUBJECTS.has(word));
  const words = toWords(
    `${pathPattern(http?.path ?? '')
      .split(/\/(?!\{)/)
      .slice(keepsRecords ? -2 : -3)}`,
  );
  const subject = words.find((word) => isAtStake(singular(word)));
  return (
    subject && `Its action is "${action}" and its path says "${subject}", so much is at stake.`
  );
}

const ORDINARY = 'an ordinary write';
const describeFlags = ({ risk, destructive }: CapabilityModel): string =>
  destructive ? 'destructive' : risk === 'high' ? 'high risk' : ORDINARY;

/** By id, for every exposed imported write. */
export function suggestVerdicts(model: AppModel): Map<string, SuggestedVerdict> {
  const writes = listCapabilities(model).filter(
    (each) => each.origin === 'document' && each.mutates,
  );
  // A DELETE differs from every edit, which is no news.
  const findAddress = ({ http }: CapabilityModel): string =>
    `${http?.api} ${http?.method === 'DELETE'} ${pathPattern(http?.path ?? '')}`;
  const byAddress = groupBy(writes, findAddress);
  const verdicts = new Map<string, SuggestedVerdict>();
  for (const write of writes.filter(({ exposed }) => exposed)) {
    const riskyFields = findRiskyFields(write.signature.input, model.inputDefinitions);
    const siblings = (byAddress.get(findAddress(write)) ?? [])
      .filter((other) => describeFlags(other) !== describeFlags(write))
      .map((other) => ({
        id: other.id,
        difference: `is the ${other.http?.method} of the same address, and is ${describeFlags(other)}`,
      }));
    const doubt =
      (describeFlags(write) !== ORDINARY && write.grounds.map(({ text }) => text).join(' ')) ||
      (riskyFields[0] && `It takes "${riskyFields[0].path}", which ${riskyFields[0].why}.`) ||
      (siblings[0] && `${siblings[0].id} ${siblings[0].difference}.`) ||
      describeSubject(write);
    const reason = doubt || 'No flag is raised, and no field of its request looks risky.';
    verdicts.set(write.id, { suggestion: doubt ? 'ask' : 'allow', reason, riskyFields, siblings });
  }
  return verdicts;
}
