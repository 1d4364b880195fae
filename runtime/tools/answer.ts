// Runs a tool's call, and turns its result into what the model is shown.
import type { Call } from '../core/call.js';
import type { Capability } from '../core/declarations.js';
import { type Result, withData } from '../core/result.js';
import type { Runtime } from '../runtime.js';
import type { ListReader } from './pages/list-reader.js';
import { resumeArgumentOf } from './pages/resume-argument.js';
import { presentResult, type ToolResult } from './present.js';

export interface PreparedCall {
  routed: Call;
  capability: Capability;
  filter?: (result: Result) => Result | Promise<Result>;
}

const SCRIPT_ADVICE =
  'The script ran to its end, so its writes must not be repeated. To see the rest, read it with a script that returns less.';

export async function answerCall(
  runtime: Runtime,
  { routed, capability, filter }: PreparedCall,
  limit: number,
): Promise<ToolResult> {
  if (routed.builtIn && !capability.endpoint) {
    const cutAdvice = routed.builtIn.asks ? SCRIPT_ADVICE : 'Ask for less.';
    return presentResult(await runtime.call(routed), { mutates: false, cutAdvice }, limit);
  }
  const openReader = async (): Promise<ListReader> =>
    new (await import('./pages/list-reader.js')).ListReader(runtime, capability, routed);
  const isList =
    !capability.mutates &&
    (capability.paging || routed.arguments?.[resumeArgumentOf(capability.input)] !== undefined);
  let reader = isList ? await openReader() : undefined;
  const call = reader?.call ?? { acceptsIncomplete: true, ...routed };
  const result =
    runtime.files && !filter
      ? await (await runtime.files()).callAndSave(call, capability)
      : await runtime.call(filter ? { ...call, needsData: true } : call);
  // A Link header makes a list of a read that declares no paging, and its last page may have none.
  const mayBeCut = !capability.mutates && result.kind === 'json' && result.text.length > limit / 2;
  if (result.page || mayBeCut) reader ??= await openReader();
  const filtered = filter && (async (whole: Result) => filter(await withData(whole)));
  if (!reader) return presentResult((await filtered?.(result)) ?? result, capability, limit);
  const [shown, continuation] = await reader.read(result, filtered);
  return presentResult(shown, capability, limit, continuation);
}
