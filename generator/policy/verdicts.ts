// What the policy comes to for each capability, for the matrix, the docs page, `diff` and review.
import type { Policy, PolicyEntry } from '../../runtime/core/declarations.js';
import { chooseSpelling, isBounded } from '../../runtime/core/policy-entry.js';
import { type AppModel, type CapabilityModel, listCapabilities } from '../model/model.js';

export interface Ruling {
  verdict: 'allow' | 'ask' | 'deny' | 'conditional' | 'undecided';
  /** The entries that select the capability. */
  entries: PolicyEntry[];
  /** Nobody has decided it for the callers and arguments that `entries` leave out. */
  isUndecided: boolean;
  /** A call runs unasked if no entry with callers, a condition or a limit bears on it. */
  runsOtherwise: boolean;
}

const indexes = new WeakMap<Policy, Map<string, PolicyEntry[]>>();

function listEntries(policy: Policy | undefined, id: string): PolicyEntry[] {
  if (!policy) return [];
  let index = indexes.get(policy);
  if (!index) {
    index = new Map();
    for (const entry of policy.entries)
      for (const each of entry.ids) index.set(each, [...(index.get(each) ?? []), entry]);
    indexes.set(policy, index);
  }
  return index.get(id) ?? [];
}

function namesAny(entry: PolicyEntry, names: string[]): boolean {
  const spell = chooseSpelling(entry);
  return entry.callers?.some((caller) => names.map(spell).includes(spell(caller))) ?? true;
}

/** The names by which an entry means some of a group: its members, and their other groups. */
function listNames(group: string, groups: Policy['groups'] = {}): string[] {
  const members = Object.hasOwn(groups, group) ? (groups[group] ?? []) : [];
  const shared = Object.keys(groups).filter((other) =>
    groups[other]?.some((member) => members.includes(member)),
  );
  return [...members, ...[group, ...shared].map((name) => `group:${name}`)];
}

/** The ruling for all callers, or for the members of `group`. */
export function ruleOn(capability: CapabilityModel, { policy }: AppModel, group?: string): Ruling {
  const { id, exposed, risk, mutates, origin, surfaces } = capability;
  const names = group === undefined ? undefined : listNames(group, policy?.groups);
  const entries = listEntries(policy, id).filter((entry) => !names || namesAny(entry, names));
  const isForAll = (entry: PolicyEntry): boolean =>
    namesAny(entry, names ? [`group:${group}`] : []);
  const isAbsolute = (entry: PolicyEntry): boolean => isForAll(entry) && !isBounded(entry);
  const settled = (effect: PolicyEntry['effect']): PolicyEntry[] =>
    entries.filter((entry) => entry.effect === effect && isAbsolute(entry));
  const stopped = { entries, isUndecided: false, runsOtherwise: false };
  if (!exposed || settled('deny').length > 0) return { ...stopped, verdict: 'deny' };
  const mayDeny = entries.some(({ effect }) => effect === 'deny');
  const staysHighRisk = risk === 'high' && !entries.some(({ coversHighRisk }) => coversHighRisk);
  if (settled('ask').length > 0 || staysHighRisk)
    return { ...stopped, verdict: mayDeny ? 'conditional' : 'ask' };

  const reachesAgents = surfaces.some((surface) => surface !== 'cli' && surface !== 'service');
  const needsAllowing = origin === 'document' && mutates && reachesAgents;
  const allows = entries.filter(({ effect }) => effect === 'allow');
  const isUndecided = needsAllowing && risk !== 'high' && allows.length === 0;
  const isFree =
    risk === 'high'
      ? settled('allow').some(({ coversHighRisk }) => coversHighRisk)
      : !needsAllowing || settled('allow').length > 0;
  const runsOtherwise = isFree && !allows.some((entry) => isBounded(entry) && isForAll(entry));
  const plain = isUndecided ? 'undecided' : isFree ? 'allow' : 'ask';
  const verdict = entries.every(isAbsolute) ? plain : 'conditional';
  return { verdict, entries, isUndecided, runsOtherwise };
}

/** The groups that the policy defines or that its entries name, with the members that it lists. */
export function listGroups({ policy }: AppModel): Map<string, string[]> {
  const named = (policy?.entries ?? [])
    .flatMap(({ callers = [], approvers = [] }) => [...callers, ...approvers])
    .filter((name) => name.startsWith('group:'))
    .map((name): [string, string[]] => [name.slice('group:'.length), []]);
  return new Map([...named, ...Object.entries(policy?.groups ?? {})]);
}

export const listUndecided = (model: AppModel): CapabilityModel[] =>
  listCapabilities(model).filter((capability) => ruleOn(capability, model).isUndecided);

/** An entry in words, such as "ask for group:support when amount is above 100". */
export function describeEntry({ effect, callers, terms, missing, approvers }: PolicyEntry): string {
  return [
    effect,
    callers && `for ${callers.join(', ')}`,
    terms,
    missing && '(a missing value is ignored)',
    // An allow entry's approvers answer the calls that it does not let run.
    approvers && effect === 'allow' && 'and otherwise',
    approvers && `with approval by ${approvers.join(' or ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Sentences that say why a capability has its verdict, beyond what its flags say. */
export function explainRuling({ entries, isUndecided }: Ruling): string[] {
  const sentences = entries.map(
    (entry) => `Policy: ${describeEntry(entry)}.${entry.reason ? ` ${entry.reason}` : ''}`,
  );
  return isUndecided
    ? [...sentences, 'Nobody has allowed this write, so an agent must ask.']
    : sentences;
}

/** What decides the calls that no entry settles, which `explainRuling` leaves unsaid. */
export function explainDefault(capability: CapabilityModel, ruling: Ruling): string[] {
  const { exposed, exposureReason, risk, mutates, origin } = capability;
  const { verdict, entries, isUndecided, runsOtherwise } = ruling;
  if (!exposed) return [`No surface offers it. ${exposureReason}`];
  if (verdict === 'deny' || isUndecided) return [];
  const allows = entries.filter(({ effect }) => effect === 'allow');
  if (risk === 'high' && !allows.some(({ coversHighRisk }) => coversHighRisk)) {
    const advice = 'An allow entry frees it only by naming its full id, with a reason.';
    return ['It is high risk, so it waits for a person.', ...(allows.length > 0 ? [advice] : [])];
  }
  if (verdict === 'conditional') {
    if (!runsOtherwise) return ['Any other call waits for a person.'];
    const bound = [...new Set(allows.filter(isBounded).flatMap(({ callers = [] }) => callers))];
    const waits = bound.length > 0 ? [`Other calls by ${bound.join(', ')} wait for a person.`] : [];
    return [...waits, 'Any other call runs.'];
  }
  if (entries.some(({ reason }) => reason)) return [];
  // An entry that lists many ids has a long label.
  if (entries[0])
    return [`The entry "${entries[0].label.replace(/(?<=^.{80}).+/s, '…')}" gives no reason.`];
  if (!mutates) return ['It only reads.'];
  return [origin === 'manifest' ? 'A hand-written write runs unasked.' : 'No agent can reach it.'];
}
