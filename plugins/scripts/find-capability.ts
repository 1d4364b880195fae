// The capability that a script names, or the nearest one in any domain.
import type { Call, Capability } from '../../runtime/core/index.js';
import { CapsmithError, type Catalog, didYouMean } from '../../runtime/core/index.js';

const splitWords = (id: string): string[] =>
  id.split(/[._]|(?=[A-Z])/).map((word) => word.toLowerCase().replace(/s$/, ''));

export async function findCapability(
  catalog: Catalog,
  { id, surface, caller }: Call,
): Promise<Capability> {
  const found = await catalog.get(id, surface);
  if (found) return found;
  const shown = (await catalog.listShown(surface, caller)).map((each) => each.id);
  // Models drop a repeated word, as in api.issue.list, or write a name in the plural.
  const typed = splitWords(id);
  const [shortest] = shown
    .filter((each) => typed.every((word) => splitWords(each).includes(word)))
    .sort((one, other) => one.length - other.length);
  const advice = shortest ? ` Did you mean "${shortest}"?` : didYouMean(id, shown);
  throw new CapsmithError(
    'unknown_capability',
    `There is no capability ${JSON.stringify(id.slice(0, 200))}.${advice}`,
  );
}
