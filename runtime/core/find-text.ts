// Searches the values of a call's arguments.
import { isRecord } from './json.js';

export type Path = (string | number)[];

interface Visit {
  value: unknown;
  step?: string | number;
  parent?: Visit;
}

function pathTo(visit: Visit): Path {
  const path: Path = [];
  for (let at: Visit | undefined = visit; at?.step !== undefined; at = at.parent)
    path.push(at.step);
  return path.reverse();
}

/**
 * The path to a key or a string in `root` that fits. The arguments may not have been validated
 * yet, so it copes with any depth, and with cycles.
 */
export function findText(
  root: unknown,
  pattern: { test(text: string): boolean },
): Path | undefined {
  const pending: Visit[] = [{ value: root }];
  const seen = new Set<unknown>();
  for (let visit = pending.pop(); visit; visit = pending.pop()) {
    const { value, step } = visit;
    if (typeof step === 'string' && pattern.test(step)) return pathTo(visit);
    if (typeof value === 'string' && pattern.test(value)) return pathTo(visit);
    if (typeof value !== 'object' || ArrayBuffer.isView(value) || seen.has(value)) continue;
    seen.add(value);
    const members = Array.isArray(value)
      ? value.entries()
      : isRecord(value) && Object.entries(value);
    for (const [key, member] of members || [])
      pending.push({ value: member, step: key, parent: visit });
  }
  return undefined;
}
