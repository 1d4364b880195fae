// Reads the record that a write is about, through the router and as the write's caller.

import { REPLY_HEAD, REQUEST_HEADERS } from '../../runtime/client/index.js';
import {
  asCheck,
  type Call,
  type Capability,
  CapsmithError,
  type Context,
  type Definitions,
  getData,
  isRecord,
  MASK,
  type Parameter,
  type Result,
  type RoutedCall,
  StateKey,
} from '../../runtime/core/index.js';
import { loadWithholding, WITHHELD } from '../withholding/index.js';
import { Shape } from './fields.js';
import { STEPS } from './state.js';
import { getMember, isContainer, isSame, mapMembers } from './tree.js';
import type { Subject } from './write.js';

/** A record as the API holds it, and as its caller may see it. */
export interface Stored {
  real: unknown;
  shown: unknown;
}

export type Found = Stored & { state: 'found'; reader: Capability; etag?: string };
/** `isGuarded` says that the record is not for this caller to see unasked. */
type Unchecked = { state: 'unchecked'; reason: string; isGuarded?: boolean };
/** `sent` is the read as it left the app's interceptors, which may have changed its address. */
export type Reading = (Found | Unchecked | { state: 'absent' }) & { sent?: Subject };
type Values = Call['arguments'];

/** On a write: the reading from which its body was made. */
export const SOURCE = new StateKey<Found>('source of the body');

/** A server may change a record's ETag when it compresses the reply. */
export const UNCOMPRESSED = { 'Accept-Encoding': 'identity' };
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

/**
 * The arguments outside the body, without those that hold only for one request. They get the
 * defaults that validation gives the write, since its read may have others.
 */
export function pickAddress(
  { capability, arguments: values }: Subject,
  definitions: Definitions,
): Values {
  const findDefault = (argument: string): unknown => {
    const input = new Shape(capability.input, definitions);
    const isFilled = capability.applyDefaults || input.required.includes(argument);
    return isFilled ? input.member(argument).default : undefined;
  };
  const parameters = (capability.endpoint?.parameters ?? []).filter(
    (each) =>
      each.in !== 'body' && each.argument !== capability.idempotencyKey && !/^if-/i.test(each.name),
  );
  return Object.fromEntries(
    parameters.flatMap(({ argument = '' }) => {
      const value = getMember(values, argument) ?? findDefault(argument);
      return value === undefined ? [] : [[argument, value]];
    }),
  );
}

/** The write's arguments that say which record is meant, under the reader's names for them. */
function toReadArguments({ capability, arguments: values }: Subject, reader: Capability): Values {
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

/** Whether the read went to the record that `write`, past the interceptors, goes to. */
export function isReadingOf({ sent }: Reading, write: Subject): boolean {
  if (!sent) return true;
  const wanted = toReadArguments(write, sent.capability);
  return (sent.capability.endpoint?.parameters ?? []).every(({ argument = '', in: place }) => {
    const [value, own] = [getMember(wanted, argument), getMember(sent.arguments, argument)];
    // A header may be new for each request, as a request's id is.
    return value === undefined || (place === 'header' ? own !== undefined : isSame(value, own));
  });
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
  capability: Capability,
  address: Values,
  parent: RoutedCall,
): Promise<Reading> {
  const write = { capability, arguments: address };
  const { caller, surface } = parent;
  const isGuarded = Boolean(capability.edit);
  if (!capability.reader)
    return { state: 'unchecked', reason: 'no read of the record runs unasked', isGuarded };
  let raw: Result | undefined;
  let sent: Subject | undefined;
  try {
    const reader = await context.catalog.find(capability.reader, surface, caller);
    sent = { capability: reader, arguments: toReadArguments(write, reader) };
    const read: Call = { id: reader.id, arguments: sent.arguments, caller, surface, parent };
    // Nobody is to be asked about this read.
    if (context.app.policy || reader.risk === 'high') await context.call(asCheck(read));
    const watched = STEPS.with(REQUEST_HEADERS.with(read, UNCOMPRESSED), {
      async send(call, next) {
        sent = call;
        raw = await next(call);
        return raw;
      },
    });
    const result = await context.call(watched);
    const reply: Result = raw ?? result;
    if (reply.kind !== 'json' || !isContainer(reply.data))
      return { state: 'unchecked', reason: `${reader.id} gives no record`, sent };
    const { withholdData } = await loadWithholding();
    const shown = markHidden(reply.data, withholdData(getData(result), capability, false));
    const tag = REPLY_HEAD.get(reply)?.header('etag');
    // If-Match never holds for a weak ETag.
    const etag = tag?.startsWith('"') ? tag : undefined;
    return { state: 'found', reader, real: reply.data, shown, sent, etag };
  } catch (thrown) {
    const error = CapsmithError.from(thrown);
    if (error.apiStatus === 404) return { state: 'absent', sent };
    if (!error.apiStatus && NOT_FOR_CALLER.includes(error.code))
      return {
        state: 'unchecked',
        reason: `${capability.reader} does not run unasked with these arguments`,
        isGuarded: error.code !== 'invalid_arguments',
        sent,
      };
    throw error.with({
      message: `${capability.id} was not sent, because the record could not be read first. ${error.message}`,
    });
  }
}
