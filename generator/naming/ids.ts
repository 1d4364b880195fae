// Unique ids for a document's operations, told apart by words, and by a number only where no word
// will do.
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { groupBy } from '../collections.js';
import type { Operation } from '../openapi/document.js';
import { chooseAction } from './action.js';
import {
  DISTINCTIONS,
  type Distinction,
  type Draft,
  distinguish,
  markCollections,
  SCOPE,
} from './distinctions.js';
import { chooseDomains } from './domains.js';
import { idFault } from './id-rules.js';
import { printId, roomBeside, token } from './print-id.js';
import { chooseResource } from './resource.js';
import type { Wording } from './wording.js';
import { singular } from './words.js';

const findRivals = (drafts: Draft[], toKey: (draft: Draft) => string): Draft[][] =>
  [...groupBy(drafts, toKey).values()].filter((group) => group.length > 1);

/** `POST /user/projects` is the plain way to create a project, since the user is the caller. */
const createsForCaller = ({ action, domain, resource, wording: { segments } }: Draft): boolean =>
  action === 'create' &&
  resource.join() === domain.join() &&
  segments.length === 2 &&
  segments[0]?.keys.length === 0 &&
  segments[0].words.join() === 'user';

function draftAll(wordings: Wording[]): Draft[] {
  const domains = chooseDomains(wordings);
  const drafts = wordings.map((wording, index): Draft => {
    const [domain = [], action] = [domains[index], chooseAction(wording)];
    return { wording, domain, action, ...chooseResource(wording, domain, action) };
  });
  // Scopes part resources, not single operations, so that all the operations on one collection
  // share its name.
  const nameResource = ({ domain, resource }: Draft): string =>
    `${domain} ${resource.map(singular)}`;
  for (const rivals of findRivals(drafts, nameResource))
    distinguish(rivals, SCOPE, rivals.find(createsForCaller));
  const countUses = (draft?: Draft): number => draft?.wording.methods.length ?? 0;
  // `/pulls/{index}`, which is also changed there, is the way to a pull, and `/pulls/{base}/{head}`
  // is not.
  const findMain = (rivals: Draft[]): Draft | undefined => {
    const [first, second] = rivals.toSorted((one, other) => countUses(other) - countUses(one));
    return first?.wording.isItem && countUses(first) > countUses(second) ? first : undefined;
  };
  let contested = drafts;
  for (const distinction of [SCOPE, SCOPE, ...DISTINCTIONS]) {
    const groups = findRivals(
      contested,
      ({ domain, resource, action }) => `${domain.join()} ${resource.join()} ${action}`,
    );
    for (const rivals of groups)
      distinguish(rivals, distinction, distinction.sparesMain ? findMain(rivals) : undefined);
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
  const claim = (draft: Draft, number?: number): boolean => {
    const id = printId(draft, room, number);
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
    .map((draft) => {
      const words = qualifier?.(token(draft.domain));
      return words?.length ? { ...draft, domain: [...words, ...draft.domain] } : draft;
    })
    .sort((one, other) => (isBefore(one.wording.operation, other.wording.operation) ? -1 : 1));

  const lastNumbers = new Map<string, number>();
  for (const draft of drafts.filter((draft) => !claim(draft))) {
    const claimWith = ({ describe, apply }: Distinction): boolean => {
      const phrases = describe(draft).filter((phrase) => phrase.length > 0);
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
