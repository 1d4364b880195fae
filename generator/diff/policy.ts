// What a change of the policy lets through. Whatever is not surely stricter counts as wider.
import type {
  Conditions,
  JsonSchema,
  Policy,
  PolicyEntry,
} from '../../runtime/core/declarations.js';
import { isBounded } from '../../runtime/core/policy-entry.js';
import { findChoices } from '../../runtime/core/schema/walk.js';
import type { AppModel, CapabilityModel } from '../model/model.js';
import { listFields } from '../policy/fields.js';
import { describeEntry, type Ruling, ruleOn } from '../policy/verdicts.js';
import { breaking, differ, type Finding, harmless, paired, wider, without } from './change.js';

const isSubset = (part: string[] | undefined, whole: string[] | undefined): boolean =>
  !whole || (part?.every((name) => whole.includes(name)) ?? false);

/** Whether a value that fits `inner` surely fits `outer`. */
function isWithin(inner: JsonSchema, outer: JsonSchema): boolean {
  return Object.entries(outer).every(([keyword, bound]) => {
    const own = Reflect.get(inner, keyword);
    if (keyword === 'enum' || keyword === 'const')
      return findChoices(inner)?.every((each) =>
        findChoices(outer)?.some((choice) => !differ(choice, each)),
      );
    if (/^(?:exclusive)?min/i.test(keyword)) return Number(own) >= Number(bound);
    return /^(?:exclusive)?max/i.test(keyword) ? Number(own) <= Number(bound) : !differ(own, bound);
  });
}

const implies = (inner: Conditions = {}, outer: Conditions = {}): boolean =>
  Object.entries(outer).every(([path, schema]) => inner[path] && isWithin(inner[path], schema));

/** Whether `outer` holds for every call that `inner` holds for. */
function spans(outer: PolicyEntry, inner: PolicyEntry): boolean {
  const hasSameDoubts = !(outer.when || outer.unless) || outer.missing === inner.missing;
  const [most, own] = [outer.limit, inner.limit];
  const hasRoom =
    !most ||
    (own !== undefined && own.calls <= most.calls && (own.per === most.per || own.per === 'day'));
  return (
    isSubset(inner.callers, outer.callers) &&
    hasSameDoubts &&
    implies(inner.when, outer.when) &&
    (!outer.unless || (inner.unless !== undefined && implies(outer.unless, inner.unless))) &&
    hasRoom
  );
}

/** Whether `other` stops all that the deny or ask `entry` stops, as firmly. */
const restrictsAsMuch = (other: PolicyEntry, entry: PolicyEntry): boolean =>
  spans(other, entry) &&
  (other.effect === 'deny' ||
    (other.effect === 'ask' &&
      entry.effect === 'ask' &&
      isSubset(other.approvers, entry.approvers)));

/** Whether `entry` lets nothing through that the entries of `before` did not. */
function allowsNoMore(entry: PolicyEntry, before: PolicyEntry[], ranFreely: boolean): boolean {
  const allows = before.filter(({ effect }) => effect === 'allow');
  const bounds = allows.filter(isBounded);
  // A bounded entry overrules the plain ones, so only such a one shows what ran.
  const ruling = isBounded(entry) && bounds.length > 0 ? bounds : allows;
  const covered =
    !entry.coversHighRisk || allows.some((each) => each.coversHighRisk && spans(each, entry));
  if (!covered) return false;
  return (
    (ranFreely && (bounds.length === 0 || !isBounded(entry))) ||
    ruling.some((each) => spans(each, entry))
  );
}

/** Whether the callers of the bounded allow `entry` are still held to bounds. */
const staysBound = (entry: PolicyEntry, after: PolicyEntry[]): boolean =>
  after.some(
    (other) =>
      isSubset(entry.callers, other.callers) &&
      (other.effect === 'deny' || isSubset(other.approvers, entry.approvers)) &&
      isBounded(other) === (other.effect === 'allow'),
  );

export function* comparePolicies(
  old: CapabilityModel,
  now: CapabilityModel,
  before: AppModel,
  after: AppModel,
): Generator<Finding> {
  const [was, is] = [ruleOn(old, before), ruleOn(now, after)];
  const terms = ({ ids, label, terms: _, reason, ...rest }: PolicyEntry): object => rest;
  const keepUnmatched = (entries: PolicyEntry[], others: PolicyEntry[]): PolicyEntry[] =>
    entries.filter((entry) => others.every((other) => differ(terms(entry), terms(other))));
  const runsUnlisted = (each: CapabilityModel): boolean =>
    each.origin === 'manifest' || !each.mutates;

  for (const entry of keepUnmatched(was.entries, is.entries)) {
    const isLoosened =
      entry.effect === 'allow'
        ? isBounded(entry) && !staysBound(entry, is.entries)
        : !is.entries.some((other) => restrictsAsMuch(other, entry));
    const isNoChange = entry.effect !== 'allow' || (runsUnlisted(now) && !entry.coversHighRisk);
    const severity = isLoosened ? wider : isNoChange ? harmless : breaking;
    yield severity`The policy no longer says ${describeEntry(entry)}.`;
  }
  for (const entry of keepUnmatched(is.entries, was.entries)) {
    const isIdle =
      entry.effect === 'allow' &&
      !isBounded(entry) &&
      !entry.coversHighRisk &&
      (runsUnlisted(now) || now.risk === 'high');
    if (isIdle) continue;
    const isLoosened =
      entry.effect === 'allow' && !allowsNoMore(entry, was.entries, runsUnlisted(old));
    const scope = entry.coversHighRisk
      ? `${describeEntry(entry)}, even at high risk`
      : describeEntry(entry);
    yield (isLoosened ? wider : breaking)`The policy now says ${scope}.`;
  }
  const countLimits = ({ entries }: Ruling): number => entries.filter(({ limit }) => limit).length;
  if (countLimits(was) > 0 && countLimits(is) > countLimits(was))
    yield wider`More entries have a limit, and each counts its own calls.`;
  if (!now.mutates || !is.entries.some(({ effect }) => effect === 'allow')) return;
  const gained = without(listFields(now, after), listFields(old, before));
  if (gained.length > 0)
    yield wider`The policy allows it, and its request has gained the fields ${gained.join(', ')}.`;
}

/** What the policy makes of a write that was not there before. */
export function* describeNewWrite(now: CapabilityModel, after: AppModel): Generator<Finding> {
  const { isUndecided, entries } = ruleOn(now, after);
  if (isUndecided)
    yield harmless`It is undecided, so an agent must ask. To decide, run ${`capsmith policy review ${after.name}`}.`;
  for (const entry of now.mutates ? entries : [])
    if (entry.effect === 'allow')
      yield wider`The policy's entry ${entry.label} already selects it.`;
}

export function* compareGroups(old?: Policy, now?: Policy): Generator<Finding> {
  const entries = [...(old?.entries ?? []), ...(now?.entries ?? [])];
  for (const [group, was, is] of paired(old?.groups, now?.groups)) {
    const name = `group:${group}`;
    const own = entries.filter(({ callers }) => callers?.includes(name));
    const grants =
      own.some(({ effect }) => effect === 'allow') ||
      entries.some(({ approvers }) => approvers?.includes(name));
    const restricts = own.some((entry) => entry.effect !== 'allow' || isBounded(entry));
    const joining = grants ? wider : restricts ? breaking : harmless;
    const leaving = restricts ? wider : grants ? breaking : harmless;
    for (const member of without(is, was)) yield joining`${member} joins the group ${group}.`;
    for (const member of without(was, is)) yield leaving`${member} leaves the group ${group}.`;
  }
}
