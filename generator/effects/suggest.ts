// What `capsmith policy review` proposes for each imported write. A person decides.
import { groupBy } from '../collections.js';
import { type AppModel, type CapabilityModel, capabilitiesOf } from '../model/model.js';
import { pathPattern } from '../naming/route.js';
import { findRiskyFields, type RiskyField } from './risky-fields.js';

export interface SuggestedVerdict {
  suggestion: 'allow' | 'ask';
  /** One or more whole sentences. */
  reason: string;
  riskyFields: RiskyField[];
  /** Other writes to the same address whose flags differ. `difference` follows the sibling's id. */
  siblings: { id: string; difference: string }[];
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
    (stricter && `${stricter.id} ${stricter.difference}.`);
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
