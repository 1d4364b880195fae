// The router step that keeps withheld fields from being read, probed or erased.

import type { AppDeclarations, Capability } from '../../runtime/core/index.js';
import {
  type AuditRecord,
  CapsmithError,
  type Dispatch,
  dataOf,
  definitionsFor,
  domainOf,
  findText,
  type Interceptor,
  isForAgent,
  isHighRisk,
  LOCAL_CALLER,
  mapItems,
  type Result,
  type RoutedCall,
  runAtOnce,
  utf16DecoderFor,
} from '../../runtime/core/index.js';
import { Fields } from './fields.js';
import { ANY_WITHHELD } from './mark.js';
import { refuseProbes } from './probes.js';
import { withholdInError, withholdInResult } from './replies.js';
import { Search } from './search.js';
import { keepWithheld, type WriteBack } from './write-back.js';

/** The read before a write is a part of that write, and has no line of its own in the audit log. */
const UNRECORDED: AuditRecord = { start() {}, close() {} };

/** For callers who see credentials, and for those who do not. */
const known = [new WeakMap<Capability, Fields>(), new WeakMap<Capability, Fields>()] as const;

export function fieldsOf(capability: Capability, withCredentials: boolean): Fields {
  const cache = known[withCredentials ? 1 : 0];
  const fields = cache.get(capability) ?? createFields(capability, withCredentials);
  cache.set(capability, fields);
  return fields;
}

function createFields(capability: Capability, withCredentials: boolean): Fields {
  const { id, withhold = [], credentialFields, reveal = [], paging, endpoint } = capability;
  if (!withCredentials) return new Fields(withhold);
  const cursor = paging && 'next' in paging && paging.next?.split('.').at(-1);
  const top =
    endpoint?.path.split('/').findLast((step) => /^\w[\w-]*$/.test(step)) ?? id.split('.')[1];
  const revealed = new Fields(cursor ? [...reveal, cursor] : reveal);
  return new Fields(withhold, credentialFields, { top: top ?? '', revealed });
}

/** Small JSON data, as a result of this capability would show it. */
export const withholdData = (
  data: unknown,
  capability: Capability,
  withCredentials = true,
): unknown => runAtOnce(new Search(fieldsOf(capability, withCredentials)).inData(data));

/** Agreeing to a script, or to an hour of calls, is not agreeing to each secret that they meet. */
const mayReveal = (call: RoutedCall): boolean =>
  Boolean(call.confirmed || call.record.approval?.covers === 'call') && isHighRisk(call);

/** The GET at a write's own address. It is most often in the same domain. */
async function readerOf(
  app: AppDeclarations,
  { id, endpoint }: Capability,
): Promise<Capability | undefined> {
  if (!endpoint) return undefined;
  const reads = ({ endpoint: other, mutates, risk }: Capability): boolean =>
    other?.method === 'GET' &&
    other.path === endpoint.path &&
    other.api === endpoint.api &&
    !mutates &&
    risk !== 'high';
  for (const name of new Set([domainOf(id), ...Object.keys(app.domains)])) {
    const reader = (await app.domains[name]?.capabilities())?.find(reads);
    if (reader) return reader;
  }
  return undefined;
}

/** The write's arguments that say which object is meant, under the reader's names for them. */
function readArguments(call: RoutedCall, reader: Capability): Record<string, unknown> {
  const written = call.capability.endpoint?.parameters ?? [];
  const entries = reader.endpoint?.parameters.flatMap(({ argument, name, in: location }) => {
    const same = written.find((each) => each.in === location && each.name === name)?.argument;
    const value = same === undefined ? undefined : call.arguments[same];
    // A condition on the write, or a choice of fields, would change what the read gives.
    const isAside = location === 'body' || /^if-|^\$?(?:fields|select)$/i.test(name);
    return argument && value !== undefined && !isAside ? [[argument, value]] : [];
  });
  return Object.fromEntries(entries ?? []);
}

async function readStored(
  app: AppDeclarations,
  call: RoutedCall,
  next: Dispatch,
): ReturnType<WriteBack['readStored']> {
  const reader = await readerOf(app, call.capability);
  if (!reader) return 'unreadable';
  const fields = fieldsOf(reader, isForAgent(call));
  if (fields.all.length === 0 && !fields.judging && !call.capability.withhold) return 'absent';
  const { caller, surface, deadline, signal, parent, onRequest } = call;
  try {
    const real = await next({
      ...{ caller, surface, deadline, signal, parent, onRequest },
      id: reader.id,
      capability: reader,
      arguments: readArguments(call, reader),
      record: UNRECORDED,
    });
    if (real.kind !== 'json') return 'unreadable';
    const both = {
      ...reader,
      withhold: [...(reader.withhold ?? []), ...(call.capability.withhold ?? [])],
    };
    const shown = await withholdInResult(real, fieldsOf(both, isForAgent(call)), reader);
    return { real: dataOf(real), shown: dataOf(shown) };
  } catch (thrown) {
    const { code, message, apiStatus } = CapsmithError.from(withholdInError(thrown, fields));
    if (apiStatus === 404) return 'absent';
    throw new CapsmithError(
      code,
      `${call.id} was not sent, because ${reader.id} could not read the withheld values that it must keep. ${message}`,
      apiStatus,
    );
  }
}

export function withholdFields(app: AppDeclarations): Interceptor {
  let hasWithheld = false;
  return (next) => async (call) => {
    const { capability } = call;
    const guarded = fieldsOf(capability, isForAgent(call));
    // A person is asked further in, so what they agreed to is known only afterwards.
    const hidden = (): Fields => (mayReveal(call) ? fieldsOf(capability, false) : guarded);
    const isDeclared = guarded.all.length > 0;
    if (isDeclared) refuseProbes(call, hidden());
    if (capability.mutates) ANY_WITHHELD.refuseEncoded(call);
    const { values, restored } =
      capability.mutates && (isDeclared || findText(call.arguments, ANY_WITHHELD))
        ? await keepWithheld(call, {
            definitions: await definitionsFor(app, capability.input),
            fields: guarded,
            // A web caller may have read the object from another replica.
            mayHaveRead:
              hasWithheld || Boolean(capability.withhold) || call.caller.name !== LOCAL_CALLER,
            readStored: () => readStored(app, call, next),
          })
        : { values: call.arguments, restored: [] };
    // Text has to be read whole to be judged, so only a binary file goes straight to disk.
    const takes = (start: Uint8Array): boolean =>
      start.includes(0) && !utf16DecoderFor(start) && call.sink?.takes?.(start) !== false;
    const sink = call.sink && isDeclared ? { ...call.sink, takes } : call.sink;
    const send = () => next({ ...call, arguments: values, sink });
    // A dry run shows only what the caller gave.
    if (call.dryRun || !(isDeclared || guarded.judging)) return send();
    const inResult = async (result: Result): Promise<Result> => {
      const shown = await withholdInResult(result, hidden(), capability);
      hasWithheld ||= shown.meta?.notes !== result.meta?.notes;
      return shown;
    };
    const inError = (thrown: unknown) => withholdInError(thrown, hidden(), restored);
    try {
      return mapItems(await inResult(await send()), inResult, inError);
    } catch (thrown) {
      throw inError(thrown);
    }
  };
}
