// The policy's table of verdicts, row by row.
import {
  type Caller,
  CapsmithError,
  type Context,
  chooseSpelling,
  type Interceptor,
  isBounded,
  isWaiting,
  type Policy,
  type PolicyEntry,
  type RoutedCall,
  StateKey,
  type Verdict,
} from '../../runtime/core/index.js';
import { holdsFor } from './conditions.js';

const PERIOD_MS = { hour: 3_600_000, day: 86_400_000 };
/** On a verdict that rests on a limit: counts the call, and gives the verdict that follows. */
const COUNT = new StateKey<() => Promise<Verdict>>('count');

/** A call counts towards its limit only once it has passed the other checks, such as an edit's. */
export const countCall: Interceptor = (next) => async (call) => {
  const count = COUNT.get(call.record.verdict ?? {});
  if (count) call.record.verdict = await count();
  return next(call);
};

/** What follows "The policy refuses it" or "The policy asks about it". */
function explainRestriction({ when, unless, terms, missing, reason }: PolicyEntry): string {
  const names = Object.keys({ ...when, ...unless }).join(' or ');
  const doubt = `${missing ? '' : 'left out, '}null, or of another type or letter case`;
  const scope = names ? ` ${terms}. That also holds if ${names} is ${doubt}` : '';
  return `${scope}.${reason ? ` ${reason}` : ''}`;
}

/** `entries` may each name approvers, and whoever answers must be among all of them. */
function waitFor(entries: PolicyEntry[], reason: string): Verdict {
  const approvers = entries.flatMap((entry) => (entry.approvers ? [entry.approvers] : []));
  const entry = entries[0]?.label;
  return { waits: 'policy', reason, entry, ...(approvers.length > 0 && { approvers }) };
}

export class PolicyJudge {
  readonly #context: Context;
  readonly #groups: [string, string[]][];
  readonly #byId = new Map<string, PolicyEntry[]>();
  /** The entries that refuse a call whatever its arguments. */
  readonly #bars: PolicyEntry[];
  /** By which of those entries apply. */
  readonly #barred = new Map<string, ReadonlySet<string>>();

  constructor(context: Context, { groups, entries }: Policy) {
    this.#context = context;
    this.#groups = Object.entries(groups);
    this.#bars = entries.filter((entry) => entry.effect === 'deny' && !isBounded(entry));
    for (const entry of entries)
      for (const id of entry.ids) this.#byId.set(id, [...(this.#byId.get(id) ?? []), entry]);
  }

  async decide(call: RoutedCall, byFlags: Verdict): Promise<Verdict> {
    const entries = this.#byId.get(call.id)?.filter((entry) => this.#selects(entry, call.caller));
    if (!entries) return byFlags;
    const holding = (effect: PolicyEntry['effect']): PolicyEntry[] =>
      entries.filter((entry) => entry.effect === effect && holdsFor(entry, call));

    const [denial] = holding('deny');
    if (denial) {
      call.record.verdict = { entry: denial.label };
      throw new CapsmithError(
        'forbidden',
        `The policy refuses ${call.id}${explainRestriction(denial)}`,
      );
    }
    const allows = holding('allow');
    const bounds = entries.filter((entry) => entry.effect === 'allow' && isBounded(entry));
    const fitting = allows.filter(isBounded);
    const asks = holding('ask');
    if (asks[0]) {
      const unmet = fitting.some(({ limit }) => !limit) ? [] : bounds;
      return waitFor([...asks, ...unmet], `The policy asks about it${explainRestriction(asks[0])}`);
    }

    const isRisky = byFlags.waits === 'risk';
    const cover = allows.find((entry) => !isRisky || entry.coversHighRisk);
    const verdict = cover ? { entry: cover.label } : byFlags;
    if (bounds.length === 0) return verdict;
    const allowed = `The policy allows it only ${bounds.map(({ terms }) => terms).join(', or ')}.`;
    if (fitting.length === 0) return waitFor(bounds, allowed);
    // A call that goes to a person in any case uses up no limit.
    if (isWaiting({ ...call, record: { ...call.record, verdict } })) {
      const isGuarded =
        bounds.some(({ approvers }) => approvers) && fitting.every(({ limit }) => limit);
      return isGuarded ? waitFor(bounds, `${byFlags.reason}`) : verdict;
    }
    // An entry that does not cover high risk must not lift the limit of one that does.
    const covering = fitting.filter((entry) => isRisky && entry.coversHighRisk);
    return COUNT.with(verdict, async () => {
      try {
        const entry = await this.#reserve(covering.length > 0 ? covering : fitting, call);
        if (entry) return { ...verdict, entry: entry.label };
        return waitFor(bounds, `${allowed} That limit is used up.`);
      } catch {
        return waitFor(bounds, `${allowed} The count cannot be checked, since the store is down.`);
      }
    });
  }

  listBarred(caller: Caller): ReadonlySet<string> {
    const bars = this.#bars.filter((entry) => this.#selects(entry, caller));
    const key = bars.map((entry) => this.#bars.indexOf(entry)).join();
    const barred = this.#barred.get(key) ?? new Set(bars.flatMap(({ ids }) => ids));
    this.#barred.set(key, barred);
    return barred;
  }

  mayApprove(caller: Caller, approvers: string[][]): boolean {
    const names = this.#listNames(caller);
    return approvers.every((list) => list.some((name) => names.includes(name)));
  }

  /** Every name by which an entry may mean this caller. A task is the caller who made it. */
  #listNames({ name: own, owner, groups = [] }: Caller, spell = (name: string) => name): string[] {
    const name = spell(owner?.name ?? own);
    const listed = this.#groups.filter(([, members]) => members.map(spell).includes(name));
    const all = [...groups, ...listed.map(([group]) => group)];
    // A caller's own name must not pass for a group.
    const names = name.startsWith('group:') ? [] : [name];
    return [...names, ...all.map((group) => spell(`group:${group}`))];
  }

  #selects(entry: PolicyEntry, caller: Caller): boolean {
    if (!entry.callers) return true;
    const spell = chooseSpelling(entry);
    const names = this.#listNames(caller, spell);
    return entry.callers.some((name) => names.includes(spell(name)));
  }

  /** The first of `entries` that has room for one more call. A dry run takes none. */
  async #reserve(entries: PolicyEntry[], call: RoutedCall): Promise<PolicyEntry | undefined> {
    const free = entries.find(({ limit }) => !limit);
    if (free) return free;
    const store = await this.#context.store();
    const { name } = call.caller.owner ?? call.caller;
    for (const entry of entries) {
      const { calls = 0, per = 'day' } = entry.limit ?? {};
      const key = `limit:1:${JSON.stringify([entry.label, per, name])}`;
      // The period starts with the first call, so that no change of date doubles the allowance.
      const count = call.dryRun
        ? Number((await store.get(key)) ?? 0) + 1
        : await store.increment(key, PERIOD_MS[per]);
      if (count <= calls) return entry;
    }
    return undefined;
  }
}
