// Operations that give or change the same thing share the strictest flags: a watch of secrets with
// their list, and `POST /kilns/batch/archive` with the DELETE that archives one kiln.
import { standardiseVerb } from '../naming/verbs.js';
import type { Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { type Cause, KINDS } from './kinds.js';

export interface Judged {
  wording: Wording;
  /** That of its id. */
  action: string;
  isRead: boolean;
  causes: Cause[];
}

/** These say how a thing is reached, and not which. */
const MANNERS = wordSet('watch stream batch bulk multiple many all');

/**
 * What it does and to what, in terms that are equal for twins: first as the path has it, and for a
 * batch also as its single items would. A list and an item differ, since a list may hold only names.
 */
function describeTargets({ wording, action, isRead }: Judged): string[] {
  const { segments, variant, path } = wording;
  const verb = standardiseVerb(path.verb ?? action);
  const isSaid = isRead ? /^(?:get|list|search|watch|stream)$/.test(verb) : verb === action;
  const named = isSaid
    ? segments.with(-1, { keys: [], ...segments.at(-1), words: path.rest })
    : segments;
  const nouns = named.map(
    ({ words, keys }) =>
      words
        .filter((word) => !MANNERS.has(word))
        .map(singular)
        .join('') + '*'.repeat(keys.length),
  );
  const target = `${isRead ? 'read' : action.replace('replace', 'update')} ${variant} ${nouns.join('')}`;
  const isBatch = !isRead && segments.some(({ words }) => words.some((word) => MANNERS.has(word)));
  return isBatch ? [target, `${target}*`] : [target];
}

/** Gives each operation the causes of flags that its twins have and it lacks. */
export function shareCauses(operations: Judged[]): void {
  const shared = new Map<string, Cause[]>();
  const targets = operations.map((each) =>
    each.wording.segments.length > 0 ? describeTargets(each) : [],
  );
  operations.forEach(({ wording: { operation }, isRead, causes }, index) => {
    const { method, path } = operation;
    const twin = `it ${isRead ? 'reads' : 'does'} the same as ${method} ${path}`;
    const own = causes
      .filter(({ kind }) => kind !== 'change')
      .map((cause) => ({
        ...cause,
        evidence: `${twin}, where ${cause.evidence.replace(/^its /, 'the ')}`,
      }));
    if (method === 'DELETE') own.unshift({ kind: 'deletion', evidence: twin });
    const target = targets[index]?.[0];
    if (target && own.length > 0) shared.set(target, [...(shared.get(target) ?? []), ...own]);
  });
  operations.forEach(({ wording, causes }, index) => {
    if (/^(?:DELETE|HEAD|OPTIONS)$/.test(wording.operation.method)) return;
    for (const cause of targets[index]?.flatMap((target) => shared.get(target) ?? []) ?? [])
      if (!causes.some(({ kind }) => KINDS[kind].flag === KINDS[cause.kind].flag))
        causes.push(cause);
  });
}
