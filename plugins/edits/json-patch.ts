// Applies a JSON Patch (RFC 6902), and tells what each of its steps meets.
import { keyInPointer } from '../../runtime/core/index.js';
import { getAt, type Path, setAt } from './tree.js';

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

export function applyPatch(stored: unknown, patch: unknown): { record: unknown; steps: Step[] } {
  let record = stored;
  const steps = (patch as unknown[]).map((given): Step => {
    const { op, path: pointer, from, value } = Object(given);
    const [path, before] = [readPointer(pointer), record];
    if (op === 'test') return { op, path, source: path, value, before, replaced: undefined };
    const source = from === undefined ? undefined : readPointer(from);
    const isTaken = source && (op === 'move' || op === 'copy');
    const added = isTaken ? getAt(record, source) : value;
    if (source && op === 'move') record = setAt(record, source, undefined);
    const [holder, key] = [path.slice(0, -1), path.at(-1)];
    const list = getAt(record, holder);
    const inserts = (op === 'add' || isTaken) && key !== undefined && Array.isArray(list);
    const replaced = inserts ? undefined : getAt(record, path);
    record = inserts
      ? setAt(record, holder, list.toSpliced(key === '-' ? list.length : Number(key), 0, added))
      : setAt(record, path, op === 'remove' ? undefined : added);
    return { op, path, source, value, before, replaced };
  });
  return { record, steps };
}
