// The router step that keeps withheld fields from being read or probed.

import {
  type Capability,
  CapsmithError,
  type Context,
  copyJson,
  type Dispatch,
  FILE_SINK,
  findText,
  findUtf16Decoder,
  isForAgent,
  isHighRisk,
  mapItems,
  type Result,
  type RoutedCall,
  runAtOnce,
} from '../../runtime/core/index.js';
import { Fields } from './fields.js';
import { ANY_WITHHELD, WITHHELD } from './mark.js';
import { refuseProbes } from './probes.js';
import { withholdInError, withholdInResult } from './replies.js';
import { Search } from './search.js';

export { withholdEchoes } from './replies.js';

/** For callers who see credentials, and for those who do not. */
const known = [new WeakMap<Capability, Fields>(), new WeakMap<Capability, Fields>()] as const;

function getFields(capability: Capability, withCredentials: boolean): Fields {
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
): unknown => runAtOnce(new Search(getFields(capability, withCredentials)).inData(data));

/** Agreeing to a script, or to an hour of calls, is not agreeing to each secret that they meet. */
const mayReveal = (call: RoutedCall): boolean =>
  Boolean(call.confirmed || call.record.approval?.covers === 'call') && isHighRisk(call);

/** A mark that is still there stands for a value that could not be found. */
function refuseMark({ capability, arguments: values }: RoutedCall): void {
  const place = findText(values, ANY_WITHHELD);
  // Validation has a better message for what is no argument at all.
  if (place && Object.hasOwn(capability.input.properties ?? {}, place[0] ?? ''))
    throw new CapsmithError(
      'invalid_arguments',
      `${place.join('.')} holds ${WITHHELD}, and the value that it stands for could not be found. Writing it would overwrite the real one, so nothing was sent.`,
    );
}

export async function withholdFields(
  { secrets }: Context,
  call: RoutedCall,
  next: Dispatch,
): Promise<Result> {
  const { capability } = call;
  const guarded = getFields(capability, isForAgent(call));
  call.record.conceal = (values) => values && withholdData(copyJson(values), capability);
  // A person is asked further in, so what they agreed to is known only afterwards.
  const hidden = (): Fields => (mayReveal(call) ? getFields(capability, false) : guarded);
  const isDeclared = guarded.all.length > 0;
  if (isDeclared) refuseProbes(call, hidden());
  if (capability.mutates) {
    ANY_WITHHELD.refuseEncoded(call);
    refuseMark(call);
  }
  // Text has to be read whole to be judged, so only a binary file goes straight to disk.
  const given = FILE_SINK.get(call);
  const takes = (start: Uint8Array): boolean =>
    start.includes(0) && !findUtf16Decoder(start) && given?.takes?.(start) !== false;
  const sink = given && isDeclared ? { ...given, takes } : given;
  const send = () => next(FILE_SINK.with(call, sink));
  // A dry run shows only what the caller gave.
  if (call.dryRun || !(isDeclared || guarded.judging)) return send();
  const masker = secrets.of(call.caller);
  const inResult = (result: Result) => withholdInResult(result, hidden(), capability, masker);
  const inError = (thrown: unknown) => withholdInError(thrown, hidden(), masker);
  try {
    return mapItems(await inResult(await send()), inResult, inError);
  } catch (thrown) {
    throw inError(thrown);
  }
}
