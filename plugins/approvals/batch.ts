// The calls of one run of a script. They are sent until one waits for a person. From there on the
// writes are only collected, and become one question. After a yes the script runs again, and each
// collected call may be sent once.
import type {
  Approval,
  Call,
  Capability,
  CapsmithError,
  RoutedCall,
} from '../../runtime/core/index.js';
import { canonicalJson, parseJson, sha256 } from '../../runtime/core/index.js';
import { type Approvals, isSame, type Slot } from './approvals.js';
import { describeRefusal } from './errors.js';
import { fillPlaceholders, hasPlaceholder, isComputed } from './placeholders.js';
import { composeQuestion, listArguments } from './question.js';
import { ATTEMPT, type Cover, type Step } from './state.js';

export interface Sending<Answer> {
  capability: Capability;
  /** It is asked about unless it is covered, even if it does not wait. */
  mustAsk?: boolean;
  /** Later placeholders are filled from the answer's `json`. */
  send(call: Call): Promise<Answer>;
  /** Is told that the call has used up its part of the answer. */
  onApproved?(): void;
  /** Makes a dry run. */
  preview(call: Call): Promise<unknown>;
}

export type Sent<Answer> =
  | { answer: Answer }
  /** The call was collected. `known` has the fields that its result will most likely have. */
  | { standIn: { name: string; known: object } }
  /** The collecting can tell no more, for this reason. */
  | { end: string };

interface Collected {
  step: Step;
  cover: Cover;
  mutates: boolean;
}

/** A read that does not wait is listed only for the sake of a later call that uses its result. */
const isListed = ({ step, mutates }: Collected): boolean => mutates || step.waits !== undefined;

/** A script that reads on like this is waiting for a write to take effect. */
const MAX_IDLE_READS = 8;
const IS_RUNNING =
  'it was approved, and is running or was cut off. Read what it has done, and write a new script for the rest.';

export class Batch<Journal> {
  /** What the earlier run of this script left. */
  readonly journal: Journal | undefined;
  isCollecting = false;
  /** Nothing that the script has seen could differ once the collected writes are made. */
  isExact = true;
  readonly #approvals: Approvals;
  readonly #slot: Slot;
  /** By their number in the question. One that is used is removed. */
  readonly #covers: Map<number, Cover>;
  readonly #hasTemplates: boolean;
  readonly #results = new Map<number, string>();
  readonly #collected: Collected[] = [];
  /** For each call that was made while collecting, how many reads had been by then. */
  readonly #seen = new Map<string, number>();
  #reads = 0;
  #idleReads = 0;

  /** Rejects if the script was declined, or is already running. */
  static async open<Journal>(approvals: Approvals, script: RoutedCall): Promise<Batch<Journal>> {
    const slot = await approvals.findSlot(script);
    const { place, record } = slot;
    // One that is pending runs too, since its calls may have been allowed in another way by now.
    if (!record || record.status === 'pending') return new Batch(approvals, slot);
    const covers = record.status === 'approved' ? record.covers : [];
    const running = { ...record, status: 'running' as const, covers };
    if (record.status === 'running' || !(await approvals.records.put(running, record)))
      throw describeRefusal('conflict', { ...record, writeNote: '' }, IS_RUNNING);
    return new Batch(approvals, { place, record: running });
  }

  private constructor(approvals: Approvals, slot: Slot) {
    this.#approvals = approvals;
    this.#slot = slot;
    this.journal = slot.record?.journal as Journal | undefined;
    const covers = slot.record?.status === 'running' ? slot.record.covers : [];
    this.#covers = new Map(covers.map((cover, index) => [index + 1, cover]));
    this.#hasTemplates = covers.some(({ template }) => template);
  }

  get hasQuestion(): boolean {
    return this.#collected.some(isListed);
  }

  async send<Answer extends object>(call: Call, sending: Sending<Answer>): Promise<Sent<Answer>> {
    const { capability, mustAsk, send } = sending;
    const [number, cover] = (await this.#takeCover(call)) ?? [];
    if (mustAsk && !cover) this.isCollecting = true;
    if (this.isCollecting && !cover) {
      if (this.#isGoingRound(call, capability))
        return { end: 'It repeats its calls until its writes take effect.' };
      if (isComputed(call.arguments)) return { end: 'It computes with the result of a write.' };
      if (capability.mutates || hasPlaceholder(call.arguments))
        return this.#collect(call, capability, await this.#preview(call, sending));
      this.isExact = false;
    }
    let waiting: Step | undefined;
    const findApproval = (step: Step): Approval | undefined => {
      const { by = '', question } = this.#slot.record ?? {};
      const isAnswered = step.approvers?.every((list) =>
        question?.approvers?.some((each) => isSame(each, list)),
      );
      if (cover && isUnchanged(cover, step) && (isAnswered ?? true)) {
        sending.onApproved?.();
        return { covers: 'script', by };
      }
      this.isCollecting = true;
      waiting = step;
      return undefined;
    };
    try {
      const answer = await send(ATTEMPT.with(call, { findApproval }));
      if (number && this.#hasTemplates && 'json' in answer)
        this.#results.set(number, `${answer.json}`);
      return { answer };
    } catch (error) {
      if (!waiting) throw error;
      return this.#collect(call, capability, waiting);
    }
  }

  /** Puts the question. Gives the error that says that the script waits. */
  async ask(ending: {
    journal?: Journal;
    writeNote?: string;
    isPartial?: boolean;
  }): Promise<CapsmithError> {
    const { journal, writeNote, isPartial } = ending;
    const last = this.#collected.findLastIndex(isListed);
    const collected = this.#collected.slice(0, last + 1);
    const covers = collected.map(({ cover }) => cover);
    const hasTemplate = covers.some(({ template }) => template);
    const steps = collected.map(
      ({ step }, index): Step =>
        hasTemplate ? { ...step, cells: [['Call number', `${index + 1}`], ...step.cells] } : step,
    );
    const notes = [
      this.#slot.record?.by && 'The earlier answer for this job does not cover these calls.',
      hasTemplate && '‹result 1.id› stands for the id that call number 1 gives.',
      isPartial && 'The preview could not follow the script to its end. Any other call asks again.',
    ].filter((note): note is string => Boolean(note));
    const question = await composeQuestion(this.#approvals.context, steps, notes);
    return this.#approvals.open(this.#slot, { question, covers, journal, writeNote });
  }

  /** A script that has failed leaves its journal, so that a repeat goes on from where it was. */
  async close(failure?: { journal?: Journal }): Promise<void> {
    const { record } = this.#slot;
    if (!record) return;
    const { records } = this.#approvals;
    const closing =
      failure && record.status === 'pending'
        ? records.put({ ...record, journal: failure.journal ?? record.journal }, record)
        : this.#approvals.close(record, failure?.journal);
    // The writes are made by now. If this fails, the record stays, and refuses a repeat.
    await closing.catch(() => {});
  }

  async #takeCover({ id, arguments: values }: Call): Promise<[number, Cover] | undefined> {
    if (this.isCollecting || this.#covers.size === 0) return undefined;
    const digest = await sha256(canonicalJson([id, values]));
    const fits = ({ digest: own, template: [ownId, json = ''] = [] as never }: Cover): boolean =>
      own === digest ||
      (ownId === id && isSame(fillPlaceholders(parseJson(json), this.#results), values));
    const found = [...this.#covers].find(([, cover]) => fits(cover));
    if (found) this.#covers.delete(found[0]);
    return found;
  }

  /** Whether the script is in a loop that only a real write would end. */
  #isGoingRound({ id, arguments: values }: Call, { mutates }: Capability): boolean {
    const key = canonicalJson([id, values]);
    const readsBefore = this.#seen.get(key);
    this.#seen.set(key, this.#reads);
    if (mutates) {
      this.#idleReads = 0;
      return readsBefore !== undefined && readsBefore < this.#reads;
    }
    this.#reads++;
    return (
      (readsBefore !== undefined || hasPlaceholder(values)) && ++this.#idleReads > MAX_IDLE_READS
    );
  }

  async #preview(call: Call, { capability, preview }: Sending<unknown>): Promise<Step> {
    const known = Object.entries(call.arguments).filter(([, value]) => !hasPlaceholder(value));
    const isWhole = known.length === Object.keys(call.arguments).length;
    let found: Step | undefined;
    const findApproval = (step: Step): undefined => {
      found = step;
    };
    // The API must never be sent a placeholder, as it would be by the read before an edit.
    const dryRun = ATTEMPT.with(
      { ...call, arguments: Object.fromEntries(known), dryRun: true },
      { findApproval },
    );
    await preview(dryRun).catch((error) => {
      if (isWhole) throw error;
    });
    if (found && isWhole) return found;
    const risk = capability.risk === 'high' && {
      waits: 'risk' as const,
      reason: 'It is high risk.',
    };
    const given = await listArguments(this.#approvals.context, call, capability);
    const unknown = given.filter(([name]) => !found?.cells.some(([each]) => each === name));
    return { id: call.id, ...risk, ...found, cells: [...(found?.cells ?? []), ...unknown] };
  }

  async #collect(
    { id, arguments: values }: Call,
    { mutates, endpoint }: Capability,
    step: Step,
  ): Promise<Sent<never>> {
    const cover: Cover = { digest: await sha256(canonicalJson([id, values])) };
    if (!this.#collected.some((earlier) => mayChange(earlier, step))) cover.before = step.before;
    if (hasPlaceholder(values)) cover.template = [id, canonicalJson(values)];
    const number = this.#collected.push({ step, cover, mutates });
    const inBody = endpoint?.parameters.filter(
      (each) => each.in === 'body' && (each.argument ?? '') in values,
    );
    const known = Object.fromEntries(
      (inBody ?? []).map(({ name, argument = '' }) => [name, values[argument]]),
    );
    return { standIn: { name: `result ${number}`, known } };
  }
}

/** Whether the script's own earlier write will have changed the old values or the title shown. */
function mayChange({ step: earlier, mutates }: Collected, { address, before = [] }: Step): boolean {
  const [title, ...changes] = earlier.before ?? [];
  return (
    mutates && (earlier.address === address || (changes.length > 0 && isSame(before, [title])))
  );
}

/** A call with placeholders was previewed without them, so it may change more fields. */
function isUnchanged({ before, template }: Cover, step: Step): boolean {
  if (!before) return true;
  return template
    ? before.every((each) => step.before?.includes(each))
    : isSame(before, step.before);
}
