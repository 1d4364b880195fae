// Unique ids for a document's operations, told apart by words, and by a number only where no word will do.
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { groupBy } from '../collections.js';
import type { Operation } from '../openapi/document.js';
import { DISTINCTIONS, type Distinction, distinguish, SCOPE } from './distinctions.js';
import { chooseDomains } from './domains.js';
import { type Draft, draftId } from './draft.js';
import { idFault } from './id-rules.js';
import { printId, token } from './print-id.js';
import type { Wording } from './wording.js';
import { singular } from './words.js';

const rivalsBy = (drafts: Draft[], keyOf: (draft: Draft) => string): Draft[][] =>
  [...groupBy(drafts, keyOf).values()].filter((group) => group.length > 1);

function draftAll(wordings: Wording[]): Draft[] {
  const domains = chooseDomains(wordings);
  const drafts = wordings.map((wording, index) => draftId(wording, domains[index] ?? []));
  // Scopes part resources, not single operations, so that all the operations on one collection share its name.
  for (const rivals of rivalsBy(
    drafts,
    ({ domain, resource }) => `${domain} ${resource.map(singular)}`,
  ))
    distinguish(rivals, SCOPE);
  let contested = drafts;
  for (const distinction of [SCOPE, SCOPE, ...DISTINCTIONS]) {
    const groups = rivalsBy(
      contested,
      ({ domain, resource, action }) => `${domain},${resource},${action}`,
    );
    for (const rivals of groups) distinguish(rivals, distinction);
    contested = groups.flat();
  }
  return drafts;
}

export interface Neighbours {
  /** No new id shares a public name with one of these. */
  takenIds: string[];
  /** Words to put before a domain that another of the app's APIs has, by that domain. */
  qualifier?(domain: string): string[];
}

/** A unique id for each of `wanted`, which are some of `wordings`. */
export function chooseIds(
  wordings: Wording[],
  wanted: Set<Wording>,
  { takenIds, qualifier }: Neighbours,
): Map<Wording, string> {
  const ids = new Map<Wording, string>();
  if (wanted.size === 0) return ids;
  // Two ids that share a tool name or a command share a service method too.
  const taken = new Set(takenIds.map(capabilityIdToServiceMethod));
  const claim = (draft: Draft, number?: number): boolean => {
    const id = printId(draft, number);
    const name = capabilityIdToServiceMethod(id);
    if (taken.has(name) || idFault(id)) return false;
    taken.add(name);
    ids.set(draft.wording, id);
    return true;
  };
  const isBefore = ({ path, method }: Operation, other: Operation): boolean =>
    path === other.path ? method < other.method : path < other.path;
  // Sorted, so that the document's order decides nothing.
  const drafts = draftAll(wordings)
    .filter(({ wording }) => wanted.has(wording))
    .map((draft) => ({
      ...draft,
      domain: [...(qualifier?.(token(draft.domain)) ?? []), ...draft.domain],
    }))
    .sort((one, other) => (isBefore(one.wording.operation, other.wording.operation) ? -1 : 1));

  const lastNumbers = new Map<string, number>();
  for (const draft of drafts.filter((draft) => !claim(draft))) {
    const claimWith = ({ of, apply }: Distinction): boolean => {
      const phrases = of(draft).filter((phrase) => phrase.length > 0);
      return phrases.length > 0 && claim(apply(draft, phrases));
    };
    if ([SCOPE, ...DISTINCTIONS].some(claimWith)) continue;
    const stem = printId(draft);
    let number = lastNumbers.get(stem) ?? 2;
    while (!claim(draft, number)) number++;
    lastNumbers.set(stem, number);
  }
  return ids;
}
