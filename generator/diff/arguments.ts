// Changes to what callers may pass. More freedom in a write is wider, since one flag or one lost
// filter can change what it does.
import type { JsonSchema, Parameter } from '../../runtime/core/declarations.js';
import type { AppModel, CapabilityModel, Signature } from '../model/model.js';
import {
  breaking,
  differ,
  type Finding,
  harmless,
  paired,
  type Severity,
  wider,
} from './change.js';
import { compareFailureRules } from './failure.js';
import { keyParameters } from './requests.js';
import { createGapFinder, type Gap, isSameSchema } from './schemas.js';

const MAX_GAPS = 5;

/** Each place in the request, with the parameter that it had and the one that it has. */
type Slots = [string, Parameter | undefined, Parameter | undefined][];

const has = ({ input }: Signature, name: string): boolean =>
  Object.hasOwn(input.properties ?? {}, name);

/** The old name of each argument that keeps its place in the request under a new one. */
function findRenames(was: Signature, is: Signature, slots: Slots): Map<string, string> {
  const renames = new Map<string, string>();
  for (const [, { argument: old } = {}, { argument: now } = {}] of slots)
    if (old && now && !has(is, old) && !has(was, now)) renames.set(now, old);
  return renames;
}

function narrowing(name: string, { path, rule, accepted, demanded }: Gap): Finding {
  const at = name + path;
  if (rule === 'property') return breaking`${at} is removed.`;
  if (rule === 'required') return breaking`${at} is now required.`;
  if (rule === 'type') return breaking`${at} no longer takes every value of the type ${accepted}.`;
  if (rule === 'value') return breaking`${at} no longer takes ${accepted}.`;
  return breaking`${at} is narrowed: its ${rule} changes from ${accepted} to ${demanded}.`;
}

function loosening(
  name: string,
  { path, rule, accepted, demanded }: Gap,
  severity: Severity,
): Finding {
  const at = name + path;
  if (rule === 'property') return severity`${at} is added.`;
  if (rule === 'required') return severity`${at} is no longer required.`;
  if (rule === 'type') return severity`${at} now also takes values of the type ${accepted}.`;
  if (rule === 'value') return severity`${at} now also takes ${accepted}.`;
  return severity`${at} is loosened: its ${rule} changes from ${demanded} to ${accepted}.`;
}

function* compareUsage(
  was: Signature,
  is: Signature,
  toOldName: (name: string) => string,
): Generator<Finding> {
  const positional = is.positional.map(toOldName);
  if (differ(was.positional, positional)) {
    const isKept = was.positional.every((name, index) => positional[index] === name);
    yield (isKept
      ? harmless
      : breaking)`Its positional arguments change from ${was.positional} to ${is.positional}.`;
  }
  const byAlias = ({ aliases }: Signature): Record<string, string> =>
    Object.fromEntries(Object.entries(aliases).map(([name, alias]) => [`--${alias}`, name]));
  for (const [flag, earlier, later] of paired(byAlias(was), byAlias(is))) {
    if (!earlier) yield harmless`The flag ${flag} is added.`;
    else if (!later || toOldName(later) !== earlier)
      yield breaking`The flag ${flag} no longer stands for ${earlier}.`;
  }
  yield* compareFailureRules(was.failure, is.failure);
  if (differ(was.paging, is.paging))
    yield is.paging
      ? harmless`Its paging changes from ${was.paging} to ${is.paging}.`
      : breaking`Its paging is removed.`;
}

export function* compareArguments(
  old: CapabilityModel,
  now: CapabilityModel,
  { inputDefinitions: before }: AppModel,
  { inputDefinitions: after }: AppModel,
): Generator<Finding> {
  const [was, is] = [old.signature, now.signature];
  const freer = now.mutates || now.risk === 'high' ? wider : harmless;
  const slots = paired(keyParameters(was.endpoint), keyParameters(is.endpoint));
  const renames = findRenames(was, is, slots);
  const toOldName = (name: string): string => renames.get(name) ?? name;
  const earlierSchemas = new Map(Object.entries(was.input.properties ?? {}));
  const needs = ({ input }: Signature, name: string): string[] =>
    new Map(Object.entries(input.dependentRequired ?? {})).get(name) ?? [];
  // A document's default is left to the API, so it is never sent.
  const printDefault = ({ origin }: CapabilityModel, schema: JsonSchema): string | undefined =>
    origin === 'manifest' ? JSON.stringify(schema.default) : undefined;
  const wereFixed = slots.map(([, earlier, later]) => earlier?.fixed && later?.argument);

  for (const [name, later] of Object.entries(is.input.properties ?? {})) {
    const oldName = toOldName(name);
    const earlier = earlierSchemas.get(oldName);
    earlierSchemas.delete(oldName);
    const wasRequired = was.input.required?.includes(oldName);
    const isRequired = is.input.required?.includes(name);
    if (isRequired && !wasRequired) yield breaking`${name} is now required.`;
    if (!earlier) {
      if (!wereFixed.includes(name) && (!isRequired || freer === wider))
        yield freer`The argument ${name} is added.`;
      continue;
    }
    if (oldName !== name) yield breaking`The argument ${oldName} is renamed to ${name}.`;
    if (wasRequired && !isRequired) yield freer`${name} is no longer required.`;
    const needed = [...needs(was, oldName), ...(was.input.required ?? [])];
    const companions = needs(is, name).filter((other) => !needed.includes(toOldName(other)));
    if (companions.length > 0)
      yield breaking`${name} now needs ${companions.join(', ')} beside it.`;
    const [oldDefault, newDefault] = [printDefault(old, earlier), printDefault(now, later)];
    if (oldDefault !== newDefault && !wasRequired && !isRequired)
      yield (freer === wider
        ? wider
        : breaking)`The default of ${name} changes from ${oldDefault} to ${newDefault}.`;

    if (isSameSchema(earlier, later, before, after)) continue;
    const narrowed = createGapFinder(before, after)(earlier, later);
    const loosened = createGapFinder(after, before)(later, earlier);
    yield* narrowed.slice(0, MAX_GAPS).map((gap) => narrowing(name, gap));
    yield* loosened.slice(0, MAX_GAPS).map((gap) => loosening(name, gap, freer));
    if (narrowed.length > MAX_GAPS) yield breaking`${name} is narrowed in further ways.`;
    if (loosened.length > MAX_GAPS) yield freer`${name} is loosened in further ways.`;
    if (narrowed.length + loosened.length === 0 && oldDefault === newDefault)
      yield harmless`${name} is described differently, and takes the same values.`;
  }
  for (const name of earlierSchemas.keys()) {
    yield breaking`The argument ${name} is removed.`;
    const wasAlwaysSent =
      was.input.required?.includes(name) ||
      printDefault(old, was.input.properties?.[name] ?? {}) !== undefined;
    const isUnsent = slots.some(([, earlier, later]) => earlier?.argument === name && !later);
    if (wasAlwaysSent && isUnsent && freer === wider)
      yield wider`The write now goes out without ${name}, which it always carried.`;
  }
  yield* compareUsage(was, is, toOldName);
}
