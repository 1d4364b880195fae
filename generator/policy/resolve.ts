// From a policy as it is written to entries that list the ids which they select.
import { groupBy } from '../../runtime/core/collections.js';
import type {
  Conditions,
  JsonSchema,
  Policy,
  PolicyEntry,
} from '../../runtime/core/declarations.js';
import { isRecord } from '../../runtime/core/json.js';
import { findChoices, listBranches, listTypes } from '../../runtime/core/schema/walk.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import { type Locate, within } from '../manifest/format.js';
import { type AppModel, type CapabilityModel, listCapabilities } from '../model/model.js';
import { checkSelector, matches, type Selectable } from '../model/selector.js';
import { pathPattern } from '../naming/route.js';
import type { Problem } from '../problems.js';
import { EFFECTS, type PolicyManifest, type WrittenEntry } from './format.js';
import { describeTerms } from './words.js';

export interface PolicySources {
  manifest: PolicyManifest;
  locate?: Locate;
  model: AppModel;
  /** All that a selector may name, with the operations that are excluded or gone. */
  items: Selectable[];
}

const SELECTOR_KEYS = ['id', 'method', 'path', 'tag', 'mutates'] as const;
const WATCH = /\/watch(?=\/|$)/;

const toList = (value: string | string[] | undefined): string[] | undefined =>
  value === undefined ? undefined : [value].flat();

const toSchemas = (conditions: WrittenEntry['when']): Conditions | undefined =>
  conditions &&
  Object.fromEntries(
    Object.entries(conditions).map(([path, each]) => [
      path,
      isRecord(each) ? each : { const: each },
    ]),
  );

/** How the audit log and the matrix name an entry. A limit is counted under it. */
function nameEntry(effect: string, entry: WrittenEntry): string {
  const parts = [...SELECTOR_KEYS, 'callers' as const]
    .filter((key) => entry[key] !== undefined)
    .map((key) => `${key === 'id' ? '' : `${key}=`}${[entry[key]].flat().join(',')}`);
  return [effect, ...parts].join(' ');
}

/** The schemas at a dotted path, or nothing if no value can be there. */
function findSchemas(
  schema: JsonSchema,
  path: string[],
  model: AppModel,
  isRoot = false,
): JsonSchema[] {
  if (path.length === 0) return [schema];
  const branches = listBranches(schema, model.inputDefinitions);
  const [key = '', ...rest] = path;
  const found = branches.flatMap(({ items, properties = {}, additionalProperties }) => {
    if (items) return findSchemas(items, /^\d+$/.test(key) ? rest : path, model);
    const named = path.flatMap((_, index) => {
      const name = path.slice(0, index + 1).join('.');
      const part = Object.hasOwn(properties, name) && properties[name];
      return part ? findSchemas(part, path.slice(index + 1), model) : [];
    });
    return named.length === 0 && additionalProperties && !isRoot ? [{}] : named;
  });
  const isOpen =
    !isRoot &&
    branches.every(
      ({ items, properties = {}, type = 'object' }) =>
        !items && Object.keys(properties).length === 0 && [type].flat().includes('object'),
    );
  return isOpen ? [{}] : found;
}

/** A misspelt choice would switch a deny off. A document's list may be stale, so only a near miss counts. */
function findSlip(condition: unknown, schemas: JsonSchema[], model: AppModel): string | undefined {
  const known = schemas
    .flatMap((schema) => listBranches(schema, model.inputDefinitions))
    .flatMap((branch) => findChoices(branch) ?? (branch.type === 'string' ? [undefined] : []));
  // Some selected capability takes any text.
  if (!known.every((choice) => typeof choice === 'string')) return undefined;
  const isKnown = (value: string): boolean =>
    known.some((choice) => choice.toLowerCase() === value.toLowerCase());
  const values = isRecord(condition) ? (findChoices(condition) ?? []) : [condition];
  const slip = values.find(
    (value) => typeof value === 'string' && !isKnown(value) && didYouMean(value, known),
  );
  const advice = 'If the API has that value, give it as a pattern.';
  return slip === undefined ? undefined : `"${slip}".${didYouMean(`${slip}`, known)} ${advice}`;
}

/** What is wrong with one condition, for the capabilities that its entry selects. */
function findFault(
  [path, condition]: [string, unknown],
  inputs: JsonSchema[],
  model: AppModel,
): string | undefined {
  const schemas = inputs.flatMap((input) => findSchemas(input, path.split('.'), model, true));
  if (schemas.length === 0) {
    const names = inputs.flatMap(({ properties = {} }) => Object.keys(properties));
    return `No capability that this entry selects has the argument "${path}".${didYouMean(path, names)}`;
  }
  const takesList = schemas.some((each) => listTypes(each, model.inputDefinitions).has('array'));
  if (Array.isArray(condition) && !takesList)
    return `"${path}" is not a list. For one of several values, write { enum: [...] }.`;
  const slip = findSlip(condition, schemas, model);
  return slip && `"${path}" is never ${slip}`;
}

/** Whether doubt makes a deny or an ask hold for every call, since the arguments cannot be given. */
function alwaysHolds(entry: PolicyEntry, capability: CapabilityModel): boolean {
  if (entry.effect === 'allow' || entry.missing || !(entry.when || entry.unless)) return false;
  const { properties = {} } = capability.signature.input;
  const isAbsent = (path: string): boolean =>
    !Object.keys(properties).some((name) => `${path}.`.startsWith(`${name}.`));
  return (
    Object.keys(entry.when ?? {}).every(isAbsent) &&
    (!entry.unless || Object.keys(entry.unless).some(isAbsent))
  );
}

/** Gives the watches of a read, such as `/watch/secrets` for `/secrets`, which show the same data. */
function indexWatches(
  capabilities: CapabilityModel[],
): (read: CapabilityModel) => CapabilityModel[] {
  const toAddress = ({ http }: CapabilityModel): string =>
    `${http?.api} ${http?.method} ${pathPattern(http?.path ?? '')}`;
  const watches = groupBy(
    capabilities.filter(({ http }) => http?.method === 'GET' && WATCH.test(http.path)),
    (watch) => toAddress(watch).replace(WATCH, ''),
  );
  return (read) => watches.get(toAddress(read)) ?? [];
}

export function resolvePolicy({ manifest, locate, model, items }: PolicySources): {
  policy: Policy;
  problems: Problem[];
} {
  const capabilities = new Map(listCapabilities(model).map((each) => [each.id, each]));
  const itemsById = new Map(
    items.toReversed().flatMap((item) => item.ids.map((id) => [id, item] as const)),
  );
  const findWatches = indexWatches([...capabilities.values()]);
  const problems: Problem[] = [];
  const entries: PolicyEntry[] = [];
  const uses = new Map<string, number>();

  const resolve = (effect: PolicyEntry['effect'], entry: WrittenEntry, at?: Locate): void => {
    const { mutates, missing, limit, reason } = entry;
    // Most entries are one full id, and searching every operation for each would be quadratic.
    const named = typeof entry.id === 'string' && itemsById.get(entry.id);
    const candidates = named ? [named] : items;
    const selected = candidates
      .filter((item) => matches(entry, item))
      .flatMap(({ ids }) => capabilities.get(ids.at(-1) ?? '') ?? [])
      .filter((capability) => mutates === undefined || capability.mutates === mutates);
    problems.push(...checkSelector(entry, candidates, at));
    const inputs = selected.map(({ signature }) => signature.input);
    for (const key of ['when', 'unless'] as const)
      for (const condition of Object.entries(entry[key] ?? {})) {
        const message = inputs.length > 0 && findFault(condition, inputs, model);
        if (message) problems.push({ place: at?.(key, condition[0]), message });
      }

    const name = nameEntry(effect, entry);
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    const label = use > 1 ? `${name} (${use})` : name;
    const [callers, approvers] = [toList(entry.callers), toList(entry.approvers)];
    const [when, unless] = [toSchemas(entry.when), toSchemas(entry.unless)];
    /** The entry for some of its capabilities, with the conditions that bear on those. */
    const createPart = (conditions: Pick<PolicyEntry, 'when' | 'unless'>): PolicyEntry => {
      const terms = describeTerms({ ...conditions, limit }) || undefined;
      const named = { effect, label, ids: [], callers };
      return { ...named, ...conditions, missing, limit, terms, approvers, reason };
    };
    const [whole, certain] = [createPart({ when, unless }), createPart({})];
    const covering: PolicyEntry = { ...whole, ids: [], coversHighRisk: true };
    const held = effect === 'allow' ? selected : [...selected, ...selected.flatMap(findWatches)];
    for (const capability of new Set(held.filter(({ exposed }) => exposed))) {
      const covers = effect === 'allow' && reason && toList(entry.id)?.includes(capability.id);
      const part = covers ? covering : alwaysHolds(whole, capability) ? certain : whole;
      part.ids.push(capability.id);
    }
    for (const part of [whole, certain, covering])
      if (part.ids.sort().length > 0) entries.push(part);
  };

  for (const effect of EFFECTS)
    for (const [index, entry] of (manifest[effect] ?? []).entries())
      if (typeof entry === 'string')
        resolve(effect, { id: entry }, locate && (() => locate(effect, index)));
      else resolve(effect, entry, locate && within(locate, effect, index));
  return { policy: { groups: manifest.groups ?? {}, entries }, problems };
}
