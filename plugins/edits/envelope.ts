// Finds the record in a reply that may wrap it.
import { isRecord } from '../../runtime/core/index.js';
import type { Shape } from './fields.js';
import { readPointer } from './json-patch.js';
import { getAt, getMember, isContainer, isEmpty, type Path } from './tree.js';
import type { Write } from './write.js';

/** An envelope has little beside its record. */
const MAX_ENVELOPE_KEYS = 6;

/** Where a reply holds the record, and the key in which the request wraps it, if it does. */
export interface Envelope {
  path: Path;
  wrapper?: string;
}

/** The reply in the form of the request. */
export const unwrap = (reply: unknown, { path, wrapper }: Envelope): unknown =>
  wrapper ? { [wrapper]: getAt(reply, path) } : getAt(reply, path);

/** The fields that the request's schema names, and those that its body gives. */
function listFields(body: unknown, { properties }: Shape): string[] {
  const given = Array.isArray(body)
    ? body.flatMap((step) => readPointer(getMember(step, 'path')).slice(0, 1))
    : Object.keys(isRecord(body) ? body : {});
  return [...new Set([...properties.keys(), ...given])];
}

/** The paths to the members of what is at `path`, if that is small enough to be an envelope. */
function listInner(reply: unknown, path: Path): Path[] {
  const value = getAt(reply, path);
  if (Array.isArray(value)) return value.length === 1 ? [[...path, '0']] : [];
  const members = Object.entries(isRecord(value) ? value : {});
  const filled = members.filter(([, member]) => isContainer(member) || !isEmpty(member));
  return filled.length > MAX_ENVELOPE_KEYS ? [] : filled.map(([key]) => [...path, key]);
}

/** Gives nothing for a reply that has none of the request's fields. */
export function findEnvelope(reply: unknown, { body, shape }: Write): Envelope | undefined {
  const inner = listInner(reply, []);
  const paths = [[], ...inner, ...inner.flatMap((path) => listInner(reply, path))].filter((path) =>
    isRecord(getAt(reply, path)),
  );
  const findBest = (fields: string[]): Path | undefined => {
    const match = (path: Path): string[] =>
      fields.filter((key) => getMember(getAt(reply, path), key) !== undefined);
    const counts = paths.map((path) => match(path).length);
    const most = Math.max(0, ...counts);
    const best = most > 0 ? paths[counts.indexOf(most)] : undefined;
    // An envelope may have the name of one of its record's fields, as in `{data: {data: …}}`.
    const below = best && most === 1 && [...best, ...match(best)];
    return below && match(below).length > 0 ? below : best;
  };
  const path = findBest(listFields(body, shape));
  if (path) return { path };
  // A schema that names no fields says nothing against the reply being the record.
  if (shape.properties.size === 0) return isRecord(reply) ? { path: [] } : undefined;
  const [wrapper = '', ...others] = shape.properties.keys();
  const wrapped =
    others.length === 0 && findBest(listFields(getMember(body, wrapper), shape.member(wrapper)));
  return wrapped ? { path: wrapped, wrapper } : undefined;
}
