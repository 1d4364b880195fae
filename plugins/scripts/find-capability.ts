// The capability that a script names, or the nearest one in any domain.
import type { Call } from '../../runtime/core/call.js';
import { type Catalog, isWithinAccess } from '../../runtime/core/catalog.js';
import type { Capability } from '../../runtime/core/declarations.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { didYouMean } from '../../runtime/core/suggestion.js';

const wordsOf = (id: string): string[] =>
  id.split(/[._]|(?=[A-Z])/).map((word) => word.toLowerCase().replace(/s$/, ''));

export async function findCapability(
  catalog: Catalog,
  { id, surface, caller }: Call,
): Promise<Capability> {
  try {
    return await catalog.find(id, surface, caller.access);
  } catch (error) {
    const { code, message } = CapsmithError.from(error);
    if (code !== 'unknown_capability') throw error;
    const shown = (await catalog.onSurface(surface))
      .filter((each) => isWithinAccess(each, caller.access))
      .map((each) => each.id);
    // Models drop a repeated word, as in api.issue.list, or write a name in the plural.
    const typed = wordsOf(id);
    const [shortest] = shown
      .filter((each) => typed.every((word) => wordsOf(each).includes(word)))
      .sort((one, other) => one.length - other.length);
    if (!shortest && message.includes('Did you mean')) throw error;
    const advice = shortest ? ` Did you mean "${shortest}"?` : didYouMean(id, shown);
    throw new CapsmithError(
      code,
      `There is no capability ${JSON.stringify(id.slice(0, 200))}.${advice}`,
    );
  }
}
