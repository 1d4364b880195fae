// Which capabilities are new, gone or renamed, and how the flags of the others changed.

import { groupBy } from '../../runtime/core/collections.js';
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import {
  type AppModel,
  type CapabilityModel,
  listCapabilities,
  printTarget,
  type Reach,
} from '../model/model.js';
import { compareArguments } from './arguments.js';
import { breaking, type Change, differ, type Finding, harmless, wider, without } from './change.js';
import { comparePolicies, describeNewWrite } from './policy.js';
import { createReplyComparer } from './replies.js';
import { compareRequests, keyParameters, printRoute } from './requests.js';
import { compareWithholding, newlyRevealed } from './withholding.js';

/** A new read is harmless unless it is a way round something. `twins` already had its endpoint. */
function newRead(now: CapabilityModel, twins: CapabilityModel[], before: AppModel): Finding {
  const target = printTarget(now);
  const { endpoint } = now.signature;
  if (!endpoint) return harmless`A read is added: ${target}.`;
  // Only its author's word makes it a read, and read-only callers may run it.
  if (!isReadMethod(endpoint.method))
    return wider`${target} is exposed, and is declared to change nothing.`;
  const own = keyParameters(endpoint);
  const fixesMore = ({ signature }: CapabilityModel): boolean =>
    Object.entries(keyParameters(signature.endpoint)).some(
      ([slot, { fixed }]) => fixed && differ(fixed, own[slot]?.fixed),
    );
  const stricter = twins.find(
    (twin) => !twin.exposed || twin.mutates || twin.risk === 'high' || fixesMore(twin),
  );
  if (stricter)
    return wider`A read is added at ${target}, the endpoint of ${stricter.id} without its limits.`;
  const inPath = endpoint.parameters.filter((each) => each.in === 'path' && each.argument);
  if (inPath.some(({ allowReserved, segments }) => allowReserved || segments))
    return wider`A read is added at ${target}, whose argument may hold slashes and so reach other paths.`;
  if (endpoint.server && !before.apis[endpoint.api]?.servers?.includes(endpoint.server))
    return wider`A read is added with a server of its own: ${target} at ${endpoint.server}.`;
  const secrets = endpoint.parameters.flatMap(({ fixed }) =>
    fixed && 'variable' in fixed && fixed.secret !== false ? fixed.variable : [],
  );
  const [secret] = without(secrets, before.secretVariables);
  return secret
    ? wider`A read is added that sends ${secret}: ${target}.`
    : harmless`A read is added: ${target}.`;
}

function arrival(now: CapabilityModel): Finding | undefined {
  const target = printTarget(now);
  if (!now.exposed) return harmless`Added and hidden: ${target}.`;
  if (now.destructive)
    return wider`A destructive write is exposed: ${target}, approved with ${now.exposureReason}.`;
  if (now.risk === 'high') return wider`A high-risk capability is exposed: ${target}.`;
  return now.mutates ? wider`A write is exposed: ${target}.` : undefined;
}

/** Handlers also reach whatever agents do. */
const listReach = ({ surfaces }: CapabilityModel): Reach[] =>
  surfaces.includes('mcp') ? [...surfaces, 'handler'] : surfaces;

function* compareFlags(old: CapabilityModel, now: CapabilityModel): Generator<Finding> {
  if (now.mutates && !old.mutates) yield wider`It was a read, and now changes data.`;
  if (old.mutates && !now.mutates)
    yield wider`It is now declared to change nothing, so read-only callers may run it, with no audit line.`;
  if (old.risk !== now.risk)
    yield now.risk === 'high'
      ? breaking`Its risk is raised, so calls need confirming.`
      : wider`Its risk is lowered, so calls no longer need confirming.`;
  if (old.destructive !== now.destructive)
    yield now.destructive
      ? breaking`It is now marked destructive, so the CLI asks first.`
      : wider`It is no longer marked destructive, so it needs no approval and nobody is asked.`;
  if (old.mutates && now.mutates && old.idempotent !== now.idempotent)
    yield now.idempotent
      ? wider`It is now marked idempotent, so a failed write is sent again.`
      : harmless`It is no longer retried.`;
  for (const surface of without(now.surfaces, listReach(old)))
    yield wider`It is now on the ${surface} surface too.`;
  for (const surface of without(old.surfaces, listReach(now)))
    yield breaking`It is no longer on the ${surface} surface.`;
  const danger = now.mutates ? 'deletion' : 'secrets';
  if (old.risk === now.risk && old.trustsArguments !== now.trustsArguments)
    yield now.trustsArguments
      ? wider`A call whose arguments ask for ${danger} no longer needs confirming.`
      : breaking`A call whose arguments ask for ${danger} now needs confirming.`;
  if (old.isEdit && old.reader && !(now.isEdit && now.reader))
    yield wider`Its record is no longer read first, so nothing stops an edit that erases fields.`;
  if (old.replaces !== now.replaces)
    yield now.replaces === false
      ? wider`It is now declared to keep the fields that it is not given, so leaving them out is not stopped.`
      : breaking`A call that leaves out stored fields is now stopped.`;
  if (old.validate !== now.validate)
    yield now.validate === false
      ? wider`Its arguments' values are no longer checked, and are left to the API.`
      : breaking`Its arguments' values are now checked against their schemas.`;
  if (old.timeoutMs !== now.timeoutMs)
    yield harmless`Its deadline in milliseconds changes from ${old.timeoutMs ?? 'the default'} to ${now.timeoutMs ?? 'the default'}.`;
  if (old.exposureReason !== now.exposureReason && now.exposureReason)
    yield harmless`It is now approved with ${now.exposureReason}.`;
  if (old.title !== now.title || old.description !== now.description)
    yield harmless`Its title or description changes.`;
  if (now.deprecated && !old.deprecated) yield harmless`It is now deprecated.`;
}

/** Pairs by id, and what is left by endpoint, which finds renames. */
function pairUp(
  before: CapabilityModel[],
  after: CapabilityModel[],
): [CapabilityModel | undefined, CapabilityModel | undefined][] {
  const byId = new Map(before.map((capability) => [capability.id, capability]));
  const ids = new Set(after.map(({ id }) => id));
  const gone = new Set(before.filter(({ id }) => !ids.has(id)));
  const byRoute = new Map([...gone].map((capability) => [printRoute(capability), capability]));
  const pairs = after.map((now): [CapabilityModel | undefined, CapabilityModel] => {
    const renamed = byId.has(now.id) || !now.http ? undefined : byRoute.get(printRoute(now));
    return [renamed && gone.delete(renamed) ? renamed : byId.get(now.id), now];
  });
  return [...pairs, ...[...gone].map((old): [CapabilityModel, undefined] => [old, undefined])];
}

export function compareCapabilities(before: AppModel, after: AppModel): Change[] {
  const compareReplies = createReplyComparer(before.outputDefinitions, after.outputDefinitions);
  const byRoute = groupBy(
    listCapabilities(before).filter(({ http }) => http),
    printRoute,
  );
  const getOutput = ({ signature }: CapabilityModel, model: AppModel): unknown =>
    flatten(signature.output ?? {}, model.outputDefinitions);

  function* compare(old?: CapabilityModel, now?: CapabilityModel): Generator<Finding> {
    if (!now)
      return yield old?.exposed ? breaking`Removed.` : harmless`Removed, and it was hidden.`;
    if (!old) {
      const twins = byRoute.get(printRoute(now)) ?? [];
      yield arrival(now) ?? newlyRevealed(now, twins, after) ?? newRead(now, twins, before);
      return yield* describeNewWrite(now, after);
    }
    if (!old.exposed && now.exposed)
      return yield now.exposureReason
        ? wider`It was hidden, and is now exposed: ${printTarget(now)}, approved with ${now.exposureReason}.`
        : wider`It was hidden, and is now exposed: ${printTarget(now)}.`;
    if (old.exposed && !now.exposed) yield breaking`It is now hidden: ${now.exposureReason}`;
    if (old.id !== now.id) yield (old.exposed ? breaking : harmless)`Renamed from ${old.id}.`;
    if (!now.exposed) return;
    yield* compareFlags(old, now);
    yield* comparePolicies(old, now, before, after);
    yield* compareRequests(old, now, before, after);
    yield* compareArguments(old, now, before, after);
    yield* compareWithholding(old, now, before, after);
    const findings = compareReplies(old.signature.output, now.signature.output);
    yield* findings;
    if (findings.length === 0 && differ(getOutput(old, before), getOutput(now, after)))
      yield harmless`The declared shape of its result changes.`;
  }

  return pairUp(listCapabilities(before), listCapabilities(after)).flatMap(([old, now]) =>
    [...compare(old, now)].map((finding) => ({
      app: after.name,
      capability: (now ?? old)?.id,
      ...finding,
    })),
  );
}
