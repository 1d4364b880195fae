// Finds the record in a reply that may wrap it.
import { isRecord } from '../../runtime/core/index.js';
import type { Shape } from './fields.js';
import { readPointer, type Write } from './predict.js';
import { getAt, getMember, isContainer, isEmpty, type Path } from './tree.js';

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

/** Gives nothing for a reply that has none of the request's fields. */
export function findEnvelope(
  reply: unknown,
  { body, shape }: Pick<Write, 'body' | 'shape'>,
): Envelope | undefined {
  const listGiven = (given: unknown): string[] =>
    Array.isArray(given)
      ? given.flatMap((step) => readPointer(getMember(step, 'path')).slice(0, 1))
      : Object.keys(isRecord(given) ? given : {});
  const listFields = (given: unknown, { properties }: Shape): string[] => [
    ...new Set([...properties.keys(), ...listGiven(given)]),
  ];
  const listInner = (path: Path): Path[] => {
    const value = getAt(reply, path);
    const keys = Object.keys(isContainer(value) ? value : {}).filter(
      (key) =>
        Array.isArray(value) ||
        !isEmpty(getMember(value, key)) ||
        isContainer(getMember(value, key)),
    );
    return keys.length > (Array.isArray(value) ? 1 : MAX_ENVELOPE_KEYS)
      ? []
      : keys.map((key) => [...path, key]);
  };
  const paths = [[], ...listInner([]), ...listInner([]).flatMap(listInner)].filter((path) =>
    isRecord(getAt(reply, path)),
  );
  const findBest = (fields: string[]): Path | undefined => {
    const match = (path: Path): string[] =>
      fields.filter((key) => getMember(getAt(reply, path), key) !== undefined);
    const counts = paths.map((path) => match(path).length);
    const most = Math.max(0, ...counts);
    const best = most > 0 ? paths[counts.indexOf(most)] : undefined;
    // An envelope may have the name of one of its record's fields, as in `{data: {data: …}}`.
    const inner = best && most === 1 && [...best, ...match(best)];
    return inner && match(inner).length > 0 ? inner : best;
  };
  const path = findBest(listFields(body, shape));
  if (path) return { path };
  // A schema that names no fields says nothing against the reply being the record.
  if (shape.properties.size === 0) return isRecord(reply) ? { path: [] } : undefined;
  const [wrapper = '', ...others] = shape.properties.keys();
  const inner =
    others.length === 0 && findBest(listFields(getMember(body, wrapper), shape.member(wrapper)));
  return inner ? { path: inner, wrapper } : undefined;
}
