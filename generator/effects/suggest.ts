// What `capsmith policy review` proposes for each imported write. A person decides.
import { groupBy } from '../collections.js';
import { type AppModel, type CapabilityModel, capabilitiesOf } from '../model/model.js';
import { actionOf } from '../naming/id-rules.js';
import { pathPattern } from '../naming/route.js';
import { READING } from '../naming/verbs.js';
import { singular, wordSet, wordsOf } from '../naming/words.js';
import { findRiskyFields, type RiskyField } from './risky-fields.js';
import { HARMLESS_VERBS } from './signs.js';

export interface SuggestedVerdict {
  suggestion: 'allow' | 'ask';
  /** One or more whole sentences. */
  reason: string;
  riskyFields: RiskyField[];
  /** Other writes to the same address whose flags differ. `difference` follows the sibling's id. */
  siblings: { id: string; difference: string }[];
}

/** Where money is at stake, a write deserves a question even though nothing flags it. */
const MONEY = wordSet('payment card transfer deposit charge payroll wallet');
/** On one of these, so does any action that is more than keeping its record. */
const SUBJECTS =
  wordSet(`server cluster node instance host container deployment volume user account order
  subscription billing invoice credit batch`);
const RECORD_KEEPING = wordSet('create add update replace set upsert write');

function describeSubject({ id, http }: CapabilityModel): string | undefined {
  const action = actionOf(id);
  if (HARMLESS_VERBS.has(action) || READING.has(action)) return undefined;
  const lastSegments = pathPattern(http?.path ?? '')
    .split(/\/(?!\{)/)
    .slice(-3);
  const money = wordsOf(lastSegments.slice(-2).join(' ')).find((word) => MONEY.has(singular(word)));
  if (money) return `Its path says "${money}", so money may be at stake.`;
  const subject = wordsOf(lastSegments.join(' ')).find((word) => SUBJECTS.has(singular(word)));
  return subject && !RECORD_KEEPING.has(action)
    ? `Its action is "${action}" and its path says "${subject}", so it may do more than keep records.`
    : undefined;
}

const isFlagged = ({ risk, destructive }: CapabilityModel): boolean =>
  destructive || risk === 'high';

function describeFlags({ risk, destructive }: CapabilityModel): string {
  if (destructive) return 'destructive';
  return risk === 'high' ? 'high risk' : 'an ordinary write';
}

function suggestVerdict(
  write: CapabilityModel,
  neighbours: CapabilityModel[],
  model: AppModel,
): SuggestedVerdict {
  const riskyFields = findRiskyFields(write.signature().input, model.inputDefinitions);
  // A DELETE differs from every edit, which is no news.
  const differing = neighbours.filter(
    (other) =>
      ![write, other].some(({ http }) => http?.method === 'DELETE') &&
      describeFlags(other) !== describeFlags(write),
  );
  const siblings = differing.map((other) => ({
    id: other.id,
    difference: `is the ${other.http?.method} of the same address, and is ${describeFlags(other)}`,
  }));
  const [field] = riskyFields;
  const stricter = siblings[differing.findIndex(isFlagged)];

  const doubt =
    (isFlagged(write) && write.grounds.map(({ text }) => text).join(' ')) ||
    (field && `It takes "${field.path}", which ${field.why}.`) ||
    (stricter && `${stricter.id} ${stricter.difference}.`) ||
    describeSubject(write);
  return {
    suggestion: doubt ? 'ask' : 'allow',
    reason: doubt || 'No flag is raised, and no field of its request looks risky.',
    riskyFields,
    siblings,
  };
}

/** By id, for every exposed imported write. */
export function suggestVerdicts(model: AppModel): Map<string, SuggestedVerdict> {
  const writes = capabilitiesOf(model).filter(
    ({ origin, mutates }) => origin === 'document' && mutates,
  );
  const findAddress = ({ http }: CapabilityModel): string =>
    `${http?.api} ${pathPattern(http?.path ?? '')}`;
  const byAddress = groupBy(writes, findAddress);
  return new Map(
    writes
      .filter(({ exposed }) => exposed)
      .map((write) => [
        write.id,
        suggestVerdict(write, byAddress.get(findAddress(write)) ?? [], model),
      ]),
  );
}
