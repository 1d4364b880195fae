// The router step that keeps withheld fields from being read, probed or erased.

import type { AppDeclarations } from '../../runtime/core/app.js';
import {
  type AuditRecord,
  type Dispatch,
  type Interceptor,
  LOCAL_CALLER,
  type RoutedCall,
} from '../../runtime/core/call.js';
import type { Capability } from '../../runtime/core/declarations.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { domainOf } from '../../runtime/core/names.js';
import { dataOf, type Result } from '../../runtime/core/result.js';
import { definitionsFor } from '../../runtime/core/router/validate.js';
import { isForAgent } from '../../runtime/core/router/verdict.js';
import { mapItems } from '../../runtime/core/stream.js';
import { Fields } from './fields.js';
import { refuseProbes } from './probes.js';
import { withholdInError, withholdInResult } from './replies.js';
import { keepWithheld, type WriteBack } from './write-back.js';

/** The read before a write is a part of that write, and has no line of its own in the audit log. */
const UNRECORDED: AuditRecord = { start() {}, close() {} };

const known = new Map<string, Fields>();

function fieldsOf(
  { withhold = [], credentialFields = [] }: Capability,
  withCredentials: boolean,
): Fields {
  const credentials = withCredentials ? credentialFields : [];
  const key = JSON.stringify([withhold, credentials]);
  const fields = known.get(key) ?? new Fields(withhold, credentials);
  known.set(key, fields);
  return fields;
}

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
  if (fields.all.length === 0 && !call.capability.withhold) return 'absent';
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
    // Agreeing to a script is not agreeing to each secret that its reads come across.
    const isConfirmed = call.confirmed && (!call.parent?.builtIn || capability.risk === 'high');
    const hidden = isConfirmed ? fieldsOf(capability, false) : guarded;
    refuseProbes(call, hidden);
    const { values, restored } = capability.mutates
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
    const takes = (start: Uint8Array) => start.includes(0) && call.sink?.takes?.(start) !== false;
    const send = () =>
      next({ ...call, arguments: values, sink: call.sink && { ...call.sink, takes } });
    // A dry run shows only what the caller gave.
    if (call.dryRun) return send();
    const inResult = async (result: Result): Promise<Result> => {
      const shown = await withholdInResult(result, hidden, capability);
      hasWithheld ||= shown.meta?.notes !== result.meta?.notes;
      return shown;
    };
    const inError = (thrown: unknown) => withholdInError(thrown, hidden, restored);
    try {
      return mapItems(await inResult(await send()), inResult, inError);
    } catch (thrown) {
      throw inError(thrown);
    }
  };
}
