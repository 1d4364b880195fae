// The rules that `init` writes: one for each method and suggestion, naming every path in full, so
// that an operation which the document gains later is never swept up by them.
import { groupBy } from '../../runtime/core/collections.js';
import type { Rule } from '../manifest/format.js';
import { pathPattern } from '../naming/route.js';
import type { NamedOperation } from './pins.js';

/** A path that holds `*`, or that reads like another, would match too much. Its id is used. */
export function suggestRules(selected: NamedOperation[], all: NamedOperation[]): Rule[] {
  const alike = groupBy(all, ({ key }) => pathPattern(key));
  const isExact = ({ key }: NamedOperation): boolean =>
    !/[*\p{Cc}\p{Zl}\p{Zp}]/u.test(key) && alike.get(pathPattern(key))?.length === 1;
  const groups = groupBy(
    selected.filter(({ effect }) => effect.suggestion),
    (each) => JSON.stringify([each.effect.suggestion, each.operation.method, isExact(each)]),
  );
  return [...groups.values()].map((group) => {
    const [first] = group as [NamedOperation];
    const match = isExact(first)
      ? { method: first.operation.method, path: group.map(({ operation }) => operation.path) }
      : { id: group.map(({ pinned }) => pinned.id) };
    return { match, ...first.effect.suggestion };
  });
}
