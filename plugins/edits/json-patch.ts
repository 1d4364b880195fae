// Applies a JSON Patch (RFC 6902), and tells what each of its steps meets.
import { keyInPointer } from '../../runtime/core/index.js';
import { getAt, getMember, type Path, setAt } from './tree.js';

interface Step {
  op: unknown;
  path: Path;
  /** Where the step reads a stored value: what it tests, copies or moves. */
  source: Path | undefined;
  value: unknown;
  /** The record as the earlier steps have left it. */
  before: unknown;
  /** The value whose place it takes. An item that is inserted takes none. */
  replaced: unknown;
}

export const readPointer = (pointer: unknown): Path =>
  `${pointer}`.split('/').slice(1).map(keyInPointer);

/** Some APIs count a list's items from its end too. Any other key is taken for the first item. */
function locate(record: unknown, [key, ...rest]: Path): Path {
  if (key === undefined) return [];
  if (!Array.isArray(record)) return [key, ...locate(getMember(record, key), rest)];
  const given = key === '-' ? record.length : Math.trunc(Number(key)) || 0;
  const index = given < 0 ? Math.max(record.length + given, 0) : given;
  return [`${index}`, ...locate(record[index], rest)];
}

export function applyPatch(stored: unknown, patch: unknown): { record: unknown; steps: Step[] } {
  let record = stored;
  const steps = (patch as unknown[]).map((given): Step => {
    const { op, path: pointer, from, value } = Object(given);
    const [path, before] = [readPointer(pointer), record];
    if (op === 'test') return { op, path, source: path, value, before, replaced: undefined };
    const source = from === undefined ? undefined : readPointer(from);
    const isTaken = source && (op === 'move' || op === 'copy');
    const added = isTaken ? getAt(record, locate(record, source)) : value;
    if (source && op === 'move') record = setAt(record, locate(record, source), undefined);
    const target = locate(record, path);
    const [holder, key] = [target.slice(0, -1), target.at(-1)];
    const list = getAt(record, holder);
    const inserts = (op === 'add' || isTaken) && key !== undefined && Array.isArray(list);
    // An item that was only guessed must not lend its secrets.
    const isGuess = path.some((each, at) => each !== target[at] && !/^-?\d+$/.test(each));
    const replaced = inserts || isGuess ? undefined : getAt(record, target);
    record = inserts
      ? setAt(record, holder, list.toSpliced(Number(key), 0, added))
      : setAt(record, target, op === 'remove' ? undefined : added);
    return { op, path, source, value, before, replaced };
  });
  return { record, steps };
}
