// Reads the record that a write is about, through the router and as the write's caller.

import { REPLY_HEAD, REQUEST_HEADERS } from '../../runtime/client/index.js';
import {
  asCheck,
  type Call,
  type Capability,
  CapsmithError,
  type Context,
  getData,
  isRecord,
  MASK,
  type Parameter,
  type Result,
  type RoutedCall,
} from '../../runtime/core/index.js';
import { loadWithholding, WITHHELD } from '../withholding/index.js';
import type { Shape } from './fields.js';
import { readPointer, type Write } from './predict.js';
import { ON_REPLY } from './state.js';
import { getAt, getMember, isContainer, isEmpty, mapMembers, type Path } from './tree.js';

/** A record as the API holds it, and as its caller may see it. */
export interface Stored {
  real: unknown;
  shown: unknown;
}

export type Reading =
  | ({ state: 'found'; reader: Capability; etag?: string } & Stored)
  | { state: 'absent' }
  /** `isGuarded` says that the record is not for this caller to see unasked. */
  | { state: 'unchecked'; reason: string; isGuarded?: boolean };

export type Subject = Pick<RoutedCall, 'capability' | 'arguments'>;

/** A server may change a record's ETag when it compresses the reply. */
export const UNCOMPRESSED = { 'Accept-Encoding': 'identity' };
/** An envelope has little beside its record. */
const MAX_ENVELOPE_KEYS = 6;
const NOT_FOR_CALLER = [
  'unknown_capability',
  'forbidden',
  'confirmation_required',
  'invalid_arguments',
];

const listPlaceholders = ({ endpoint }: Capability): string[] =>
  [...(endpoint?.path ?? '').matchAll(/\{(.*?)\}/g)].map(([, name]) => name ?? '');

/** The parameter that names the record itself, and not one above it. */
export const findLastInPath = (capability: Capability): Parameter | undefined =>
  capability.endpoint?.parameters.find(
    (each) => each.in === 'path' && each.name === listPlaceholders(capability).at(-1),
  );

/** The write's arguments that say which record is meant, under the reader's names for them. */
function toReadArguments(
  { capability, arguments: values }: Subject,
  reader: Capability,
): Call['arguments'] {
  const [own, theirs] = [listPlaceholders(capability), listPlaceholders(reader)];
  const entries = reader.endpoint?.parameters.flatMap(({ argument, name, in: place }) => {
    const wanted = place === 'path' ? own[theirs.indexOf(name)] : name;
    const same = capability.endpoint?.parameters.find(
      (each) => each.in === place && each.name === wanted,
    );
    const value = getMember(values, same?.argument ?? '');
    // A condition on the write, or a choice of fields, would change what the read gives.
    const isAside = place === 'body' || /^if-|^\$?(?:fields|select)$/i.test(name);
    return argument && value !== undefined && !isAside ? [[argument, value]] : [];
  });
  return Object.fromEntries(entries ?? []);
}

/** `shown` with a mark for each value that masking or an interceptor took from it. */
function markHidden(real: unknown, shown: unknown): unknown {
  if (shown === real) return shown;
  if (shown === undefined || (typeof shown === 'string' && shown.includes(MASK))) return WITHHELD;
  if (Array.isArray(real) && Array.isArray(shown))
    return real.length === shown.length
      ? real.map((item, index) => markHidden(item, shown[index]))
      : WITHHELD;
  return isRecord(real) && isRecord(shown)
    ? mapMembers(real, (value, key) => markHidden(value, getMember(shown, key)))
    : shown;
}

export async function readRecord(
  context: Context,
  write: Subject,
  parent: RoutedCall,
): Promise<Reading> {
  const { capability } = write;
  const { caller, surface } = parent;
  if (!capability.reader)
    return {
      state: 'unchecked',
      reason: 'no read of the record runs unasked',
      isGuarded: Boolean(capability.edit),
    };
  let raw: Result | undefined;
  try {
    const reader = await context.catalog.find(capability.reader, surface, caller);
    const read: Call = {
      id: reader.id,
      arguments: toReadArguments(write, reader),
      caller,
      surface,
      parent,
    };
    // Nobody is to be asked about this read.
    if (context.app.policy || reader.risk === 'high') await context.call(asCheck(read));
    const watched = ON_REPLY.with(REQUEST_HEADERS.with(read, UNCOMPRESSED), (result) => {
      raw = result;
    });
    const result = await context.call(watched);
    const reply: Result = raw ?? result;
    if (reply.kind !== 'json' || !isContainer(reply.data))
      return { state: 'unchecked', reason: `${reader.id} gives no record` };
    const { withholdData } = await loadWithholding();
    const shown = markHidden(reply.data, withholdData(getData(result), capability, false));
    const etag = REPLY_HEAD.get(reply)?.header('etag');
    return {
      state: 'found',
      reader,
      real: reply.data,
      shown,
      etag: etag?.startsWith('"') ? etag : undefined,
    };
  } catch (thrown) {
    const error = CapsmithError.from(thrown);
    if (error.apiStatus === 404) return { state: 'absent' };
    if (!error.apiStatus && NOT_FOR_CALLER.includes(error.code))
      return {
        state: 'unchecked',
        reason: `${capability.reader} does not run unasked with these arguments`,
        isGuarded: error.code !== 'invalid_arguments',
      };
    throw error.with({
      message: `${capability.id} was not sent, because the record could not be read first. ${error.message}`,
    });
  }
}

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
