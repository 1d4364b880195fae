// What `capsmith/declare/search` exports: the search entries of an app that runs from generated/.
// That holds no schemas of replies, so only a build also ranks by the fields that a reply has.
import type { AppDeclarations } from '../../runtime/core/app.js';
import type { SearchEntry } from '../../runtime/core/declarations.js';
import type { DescribedCapability } from '../declare/declaration.js';
import { describeAll } from './entries.js';

export async function deriveSearchEntries(app: AppDeclarations): Promise<SearchEntry[]> {
  const definitions = await app.definitions();
  const domains = await Promise.all(Object.values(app.domains).map((each) => each.capabilities()));
  const offered = domains.flat().filter(({ surfaces }) => surfaces?.includes('mcp') ?? true);
  return describeAll(offered as DescribedCapability[], {
    inputDefinitions: (name) => definitions[name],
    outputDefinitions: () => undefined,
  });
}
