// What the policy comes to for each capability, for the matrix, the docs page, `diff` and review.
import type { Policy, PolicyEntry } from '../../runtime/core/declarations.js';
import { stringifyJson } from '../../runtime/core/json.js';
import { type AppModel, type CapabilityModel, capabilitiesOf } from '../model/model.js';

export interface Ruling {
  verdict: 'allow' | 'ask' | 'deny' | 'conditional' | 'undecided';
  /** The entries that select the capability. */
  entries: PolicyEntry[];
  /** Nobody has decided it for the callers and arguments that `entries` leave out. */
  isUndecided: boolean;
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

export const isBounded = ({ when, unless, limit }: PolicyEntry): boolean =>
  Boolean(when || unless || limit);

/** It holds for every caller and every call. */
const isAbsolute = (entry: PolicyEntry): boolean => !entry.callers && !isBounded(entry);

export function ruleOn(capability: CapabilityModel, { policy }: AppModel): Ruling {
  const { id, exposed, risk, mutates, origin, surfaces } = capability;
  const entries = listEntries(policy, id);
  const ruling = (verdict: Ruling['verdict'], isUndecided = false): Ruling => ({
    verdict,
    entries,
    isUndecided,
  });
  const settled = (effect: PolicyEntry['effect']): PolicyEntry[] =>
    entries.filter((entry) => entry.effect === effect && isAbsolute(entry));
  if (!exposed || settled('deny').length > 0) return ruling('deny');
  const mayDeny = entries.some(({ effect }) => effect === 'deny');
  if (settled('ask').length > 0) return ruling(mayDeny ? 'conditional' : 'ask');

  const reachesAgents = surfaces.some((surface) => surface !== 'cli' && surface !== 'service');
  const isAllowed = entries.some(({ effect }) => effect === 'allow');
  const isUndecided =
    origin === 'document' && mutates && risk !== 'high' && reachesAgents && !isAllowed;
  if (!entries.every(isAbsolute)) return ruling('conditional', isUndecided);
  if (isUndecided) return ruling('undecided', true);
  const isCovered = risk !== 'high' || entries.some(({ coversHighRisk }) => coversHighRisk);
  return ruling(isCovered ? 'allow' : 'ask');
}

export const listUndecided = (model: AppModel): CapabilityModel[] =>
  capabilitiesOf(model).filter((capability) => ruleOn(capability, model).isUndecided);

/** An entry in words, such as "ask for group:support when {…}". */
export function describeEntry({
  effect,
  callers,
  when,
  unless,
  missing,
  limit,
  approvers,
}: PolicyEntry): string {
  return [
    effect,
    callers && `for ${callers.join(', ')}`,
    when && `when ${stringifyJson(when)}`,
    unless && `unless ${stringifyJson(unless)}`,
    missing && '(a missing value is ignored)',
    limit && `up to ${limit.calls} calls each ${limit.per}`,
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
