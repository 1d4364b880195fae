// Unique ids that are canonical and short enough. A number is added only where no word will do.
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { addPhrase, DISTINCTIONS, type Draft, draftIds } from './drafts.js';
import { idFault } from './id-rules.js';
import type { Wording } from './wording.js';

export interface Neighbours {
  /** No new id shares a public name with one of these. */
  takenIds: string[];
  /** Words to put before a domain that another of the app's APIs has, by that domain. */
  qualifier?(domain: string): string[];
  /** The app's name, which clients count with a tool's. */
  app?: string;
}

/** Claude Code sends `mcp__APP__TOOL` within 64 characters, and Cursor allows the two names 60. */
const MAX_LENGTH_WITH_APP = 57;
/** Any shorter name counts as this long, so that most apps give an operation the same id. */
const USUAL_APP_LENGTH = 7;
const MIN_ROOM = 24;
const DIGITS = 'zero one two three four five six seven eight nine'.split(' ');

/** A token cannot open with a digit. */
function printToken(words: string[]): string {
  const token = words.join('_');
  const number = /^\d+/.exec(token)?.[0];
  if (!number) return token;
  if (number.length > 1) return `n${token}`;
  return DIGITS[Number(number)] + token.slice(1).replace(/^(?=[a-z])/, '_');
}

function fitToken(words: string[], length: number): string {
  const token = printToken(words);
  if (token.length <= length) return token;
  if (words.length === 1) return token.slice(0, length).replace(/_$/, '');
  // The first word tells a thing from its rivals and the last says what it is, so those between go
  // first. After them, a whole word reads better than two that are cut.
  return fitToken(words.toSpliced(words.length > 2 ? 1 : 0, 1), length);
}

function printId({ domain, action }: Draft, resource: string[], room: number, suffix = ''): string {
  const ending = `${suffix}.${fitToken([action], room / 3)}`;
  const start = `${fitToken(domain, Math.floor((room - ending.length) * 0.6))}.`;
  return start + fitToken(resource, room - start.length - ending.length) + ending;
}

/** A unique id for each of `wanted`, which are some of `wordings`. */
export function chooseIds(
  wordings: Wording[],
  wanted: Set<Wording>,
  { takenIds, qualifier, app = '' }: Neighbours,
): Map<Wording, string> {
  const ids = new Map<Wording, string>();
  if (wanted.size === 0) return ids;
  // Two ids that share a tool name or a command share a service method too.
  const taken = new Set(takenIds.map(capabilityIdToServiceMethod));
  const room = Math.max(MIN_ROOM, MAX_LENGTH_WITH_APP - Math.max(app.length, USUAL_APP_LENGTH));
  const claim = (draft: Draft, resource = draft.resource, suffix = ''): boolean => {
    const id = printId(draft, resource, room, suffix);
    const name = capabilityIdToServiceMethod(id);
    if (taken.has(name) || idFault(id)) return false;
    taken.add(name);
    ids.set(draft.wording, id);
    return true;
  };
  // Sorted, so that the document's order decides nothing.
  const sorted = wordings.toSorted(({ operation: a }, { operation: b }) =>
    (a.path === b.path ? a.method < b.method : a.path < b.path) ? -1 : 1,
  );
  const drafts = draftIds(sorted).filter(({ wording }) => wanted.has(wording));
  for (const draft of drafts)
    draft.domain = [...(qualifier?.(printToken(draft.domain)) ?? []), ...draft.domain];

  const lastNumbers = new Map<string, number>();
  for (const draft of drafts.filter((each) => !claim(each))) {
    const stem = printId(draft, draft.resource, room);
    const longer = DISTINCTIONS.flatMap((way) =>
      way
        .describe(draft)
        .slice(-1)
        .map((words) => addPhrase(draft, way, words)),
    );
    // Shortening may have dropped the very word that tells it apart.
    const ends = stem.includes(printToken(draft.resource))
      ? []
      : [...draft.resource.keys()].slice(1, -1);
    const others = [...ends.map((start) => draft.resource.slice(start)), ...longer];
    if (others.some((resource) => claim(draft, resource))) continue;
    let number = lastNumbers.get(stem) ?? 2;
    while (!claim(draft, draft.resource, `_${number}`)) number++;
    lastNumbers.set(stem, number);
  }
  return ids;
}
