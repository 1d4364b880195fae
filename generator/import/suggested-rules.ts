// The rules that `init` writes: one for each method and suggestion, naming every path in full, so
// that an operation which the document gains later is never swept up by them.
import { groupBy } from '../../runtime/core/collections.js';
import type { Suggestion } from '../effects/effect.js';
import type { Rule } from '../manifest/format.js';
import { pathPattern } from '../naming/route.js';
import type { NamedOperation } from './pins.js';

export interface Suggested {
  named: NamedOperation;
  suggestion: Suggestion;
}

/** A path that holds `*`, or that reads like another, would match too much. Its id is used. */
export function suggestRules(suggested: Suggested[], all: NamedOperation[]): Rule[] {
  const alike = groupBy(all, ({ key }) => pathPattern(key));
  const isExact = ({ key }: NamedOperation): boolean =>
    !/[*\p{Cc}\p{Zl}\p{Zp}]/u.test(key) && alike.get(pathPattern(key))?.length === 1;
  const groups = groupBy(suggested, ({ named, suggestion }) =>
    JSON.stringify([suggestion, named.operation.method, isExact(named)]),
  );
  return [...groups.values()].map((group) => {
    const [{ named, suggestion }] = group as [Suggested];
    const match = isExact(named)
      ? { method: named.operation.method, path: group.map((each) => each.named.operation.path) }
      : { id: group.map((each) => each.named.pinned.id) };
    return { match, ...suggestion };
  });
}
