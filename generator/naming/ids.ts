// Unique ids for a document's operations, told apart by words, and by a number only where no word
// will do.
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { groupBy, tally } from '../collections.js';
import type { Operation } from '../openapi/document.js';
import { compoundSplitter } from './compounds.js';
import {
  DISTINCTIONS,
  type Distinction,
  distinguish,
  markCollections,
  SCOPE,
} from './distinctions.js';
import { chooseDomains } from './domains.js';
import { type Draft, draftId } from './draft.js';
import { idFault } from './id-rules.js';
import { printId, roomBeside, token } from './print-id.js';
import { reread } from './reread.js';
import type { Wording } from './wording.js';
import { singular } from './words.js';

const rivalsBy = (drafts: Draft[], keyOf: (draft: Draft) => string): Draft[][] =>
  [...groupBy(drafts, keyOf).values()].filter((group) => group.length > 1);

/** `POST /user/projects` is the plain way to create a project, since the user is the caller. */
const createsForCaller = ({ action, wording: { route } }: Draft): boolean =>
  action === 'create' &&
  route.segments.length === 2 &&
  route.segments[0]?.keys.length === 0 &&
  route.segments[0].words.join() === 'user';

function draftAll(wordings: Wording[]): Draft[] {
  const split = compoundSplitter(wordings);
  const readings = wordings.map((wording) => reread(wording, split));
  const domains = chooseDomains(readings, split);
  const drafts = readings.map((wording, index) => draftId(wording, domains[index] ?? []));
  // Scopes part resources, not single operations, so that all the operations on one collection
  // share its name.
  for (const rivals of rivalsBy(
    drafts,
    ({ domain, resource }) => `${domain.join()} ${resource.map(singular).join()}`,
  ))
    distinguish(
      rivals,
      SCOPE,
      rivals.find((draft) => createsForCaller(draft) && `${draft.resource}` === `${draft.domain}`),
    );
  const uses = tally(wordings.map(({ operation }) => operation.path));
  const usesOf = (draft?: Draft): number => uses.get(draft?.wording.operation.path ?? '') ?? 0;
  // `/pulls/{index}`, which is also changed there, is the way to a pull, and `/pulls/{base}/{head}`
  // is not.
  const mainOf = (rivals: Draft[]): Draft | undefined => {
    const [first, second] = rivals.toSorted((one, other) => usesOf(other) - usesOf(one));
    return first?.wording.route.isItem && usesOf(first) > usesOf(second) ? first : undefined;
  };
  let contested = drafts;
  for (const distinction of [SCOPE, SCOPE, ...DISTINCTIONS]) {
    const groups = rivalsBy(
      contested,
      ({ domain, resource, action }) => `${domain.join()} ${resource.join()} ${action}`,
    );
    for (const rivals of groups)
      distinguish(rivals, distinction, distinction.sparesMain ? mainOf(rivals) : undefined);
    contested = groups.flat();
  }
  markCollections(drafts);
  return drafts;
}

export interface Neighbours {
  /** No new id shares a public name with one of these. */
  takenIds: string[];
  /** Words to put before a domain that another of the app's APIs has, by that domain. */
  qualifier?(domain: string): string[];
  /** The app's name, which clients count with a tool's. */
  app?: string;
}

/** A unique id for each of `wanted`, which are some of `wordings`. */
export function chooseIds(
  wordings: Wording[],
  wanted: Set<Wording>,
  { takenIds, qualifier, app }: Neighbours,
): Map<Wording, string> {
  const ids = new Map<Wording, string>();
  if (wanted.size === 0) return ids;
  // Two ids that share a tool name or a command share a service method too.
  const taken = new Set(takenIds.map(capabilityIdToServiceMethod));
  const room = roomBeside(app);
  const originals = new Map([...wanted].map((wording) => [wording.operation, wording]));
  const claim = (draft: Draft, number?: number): boolean => {
    const id = printId(draft, room, number);
    const name = capabilityIdToServiceMethod(id);
    if (taken.has(name) || idFault(id)) return false;
    taken.add(name);
    ids.set(originals.get(draft.wording.operation) as Wording, id);
    return true;
  };
  const isBefore = ({ path, method }: Operation, other: Operation): boolean =>
    path === other.path ? method < other.method : path < other.path;
  // Sorted, so that the document's order decides nothing.
  const drafts = draftAll(wordings)
    .filter(({ wording }) => originals.has(wording.operation))
    .map((draft) => {
      const words = qualifier?.(token(draft.domain));
      return words?.length ? { ...draft, domain: [...words, ...draft.domain] } : draft;
    })
    .sort((one, other) => (isBefore(one.wording.operation, other.wording.operation) ? -1 : 1));

  const lastNumbers = new Map<string, number>();
  for (const draft of drafts.filter((draft) => !claim(draft))) {
    const claimWith = ({ of, apply }: Distinction): boolean => {
      const phrases = of(draft).filter((phrase) => phrase.length > 0);
      return phrases.length > 0 && claim(apply(draft, phrases));
    };
    // Shortening may have dropped the very word that tells it apart.
    const claimEnd = (_: string, start: number): boolean =>
      start < draft.resource.length - 1 &&
      claim({ ...draft, resource: draft.resource.slice(start) });
    const wasShortened = !printId(draft, room).includes(`.${token(draft.resource)}.`);
    if (wasShortened && draft.resource.some(claimEnd)) continue;
    if ([SCOPE, ...DISTINCTIONS].some(claimWith)) continue;
    const stem = printId(draft, room);
    let number = lastNumbers.get(stem) ?? 2;
    while (!claim(draft, number)) number++;
    lastNumbers.set(stem, number);
  }
  return ids;
}
