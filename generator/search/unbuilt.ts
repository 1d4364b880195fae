// What `capsmith/declare/search` exports: the search entries of an app that runs from generated/.
// That holds no schemas of replies, so only a build also ranks by the fields that a reply has.
import type { AppDeclarations } from '../../runtime/core/app.js';
import type { SearchEntry } from '../../runtime/core/declarations.js';
import type { DescribedCapability } from '../declare/declaration.js';
import { type CapabilityModel, SURFACES } from '../model/model.js';
import { declareSearchEntries } from './entries.js';

function restoreModel(capability: DescribedCapability): CapabilityModel {
  const { id, surfaces = [...SURFACES], input, endpoint, paging, applyDefaults } = capability;
  return {
    ...capability,
    origin: applyDefaults ? 'manifest' : 'document',
    source: id,
    place: () => ({ file: id, line: 1, column: 1 }),
    exposed: true,
    grounds: [],
    surfaces,
    http: endpoint && {
      ...endpoint,
      template: () => ({ path: endpoint.path, segments: new Map() }),
    },
    signature: { input, endpoint, paging, positional: [], aliases: {} },
  };
}

export async function deriveSearchEntries(app: AppDeclarations): Promise<SearchEntry[]> {
  const definitions = await app.definitions();
  const domains = Object.entries(app.domains).map(async ([name, domain]) => ({
    name,
    description: domain.description,
    capabilities: ((await domain.capabilities()) as DescribedCapability[]).map(restoreModel),
  }));
  return declareSearchEntries({
    domains: await Promise.all(domains),
    inputDefinitions: (name) => definitions[name],
    outputDefinitions: () => undefined,
  });
}
