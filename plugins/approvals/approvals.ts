// The life of an approval: it is opened for a call that waits, answered by a person, and used once.

import type {
  Approval,
  Call,
  Caller,
  Context,
  Dispatch,
  Result,
  RoutedCall,
} from '../../runtime/core/index.js';
import {
  CapsmithError,
  canonicalJson,
  secretVariablesOf,
  sha256,
} from '../../runtime/core/index.js';
import { composeQuestion, describeStep, listBaseUrls } from './question.js';
import { Records } from './records.js';
import { type ApprovalRecord, findAttempt, GIVEN, PENDING, type Step } from './state.js';

/** Where one caller's approval of one thing is kept, and what is there now. */
export interface Slot
  extends Pick<ApprovalRecord, 'key' | 'name' | 'caller' | 'scope' | 'isForReader'> {
  stored: ApprovalRecord | undefined;
  /** The stored record, unless it is for other credentials. */
  record: ApprovalRecord | undefined;
}

export interface PersonsAnswer {
  isYes: boolean;
  forAnHour?: boolean;
  by: string;
}

type Content = Pick<ApprovalRecord, 'question' | 'covers' | 'journal' | 'writeNote'>;

const HOUR_MS = 3_600_000;
const MAX_PENDING_OF_A_CALLER = 50;
/** A key is a kind, then a digest of the caller, then one of the call. An id ends in a nonce. */
const [OPEN, HOUR, USED] = ['open:', 'hour:', 'used:'];
const [CALLER_LENGTH, DIGEST_LENGTH] = [12, 32];

export const isSame = (one: unknown, other: unknown): boolean =>
  canonicalJson(one ?? null) === canonicalJson(other ?? null);

/** `reason` follows "was not run:". */
export function describeRefusal(
  code: CapsmithError['code'],
  record: ApprovalRecord,
  reason: string,
): CapsmithError {
  const { name, writeNote } = record;
  const error = new CapsmithError(
    code,
    `${name} ${writeNote ? 'has stopped' : 'was not run'}: ${reason}`,
  );
  if (!writeNote) return error;
  const note = `${writeNote}\nThe same call, made again within the hour, does not make them twice.`;
  return error.with({
    message: `${error.message}\n${note}`,
    writeOutcome: 'unknown',
    writeNote: note,
  });
}

export const describeDecline = (record: ApprovalRecord): CapsmithError =>
  describeRefusal(
    'forbidden',
    record,
    'the person did not confirm it, and declined. Do not try again unless they ask for it.',
  );

export function describeWait(record: ApprovalRecord, advice = ''): CapsmithError {
  const reasons = new Set(record.question.groups.flatMap((group) => group.reasons));
  const reason = ['it waits for a person.', ...reasons, advice].join(' ').trim();
  return PENDING.set(describeRefusal('confirmation_required', record, reason), record);
}

export class Approvals {
  readonly context: Context;
  readonly records: Records;
  /** Records are opened one at a time, so that a burst of calls cannot pass the limit. */
  #opening: Promise<unknown> = Promise.resolve();

  constructor(context: Context) {
    this.context = context;
    this.records = new Records(context);
  }

  /** The router's step, for a call that waits and for a dry run that a script lists. */
  async approve(call: RoutedCall, next: Dispatch): Promise<Result> {
    const attempt = findAttempt(call);
    if (call.dryRun) {
      attempt?.findApproval?.(await describeStep(this.context, call));
      return next(call);
    }
    const approval =
      attempt?.read?.id === call.id ? attempt.read.approval : await this.#findApproval(call);
    if (!approval) return next(call);
    if (attempt && !call.capability.mutates) attempt.read = { id: call.id, approval };
    call.record.approval = approval;
    return next(call);
  }

  /** Rejects if the person has declined that very call. */
  async findSlot(call: Call): Promise<Slot> {
    const { caller } = call;
    // Two servers of one app, such as for staging and production, may share a store.
    const server = [listBaseUrls(this.context), this.context.config.STORE_KEY];
    const key = await this.#makeKey(OPEN, caller.name, [
      call.id,
      GIVEN.get(call) ?? call.arguments,
      server,
    ]);
    const [stored, scope] = await Promise.all([this.records.get(key), this.#makeScope(caller)]);
    const record = stored?.scope === scope ? stored : undefined;
    if (record?.status === 'declined') throw describeDecline(record);
    return {
      key,
      name: call.id,
      caller: caller.name,
      scope,
      isForReader: caller.access === 'read',
      stored,
      record,
    };
  }

  /** Puts a question in the slot. Gives the error that says that its call waits. */
  open(slot: Slot, content: Content): Promise<CapsmithError> {
    const { stored, record: _, ...place } = slot;
    const { key } = place;
    const id = key.slice(OPEN.length) + crypto.randomUUID().slice(-12);
    const openedAt = Date.now();
    const times = { openedAt, expiresAt: openedAt + HOUR_MS };
    const record: ApprovalRecord = {
      version: 1,
      id,
      ...place,
      status: 'pending',
      ...times,
      ...content,
    };
    const opened = this.#opening.then(async () => {
      if (!stored && (await this.#isFull(key)))
        return describeRefusal(
          'overloaded',
          { ...record, writeNote: undefined },
          `${MAX_PENDING_OF_A_CALLER} approvals already wait for this caller. Ask the person to answer those first.\n${record.writeNote ?? ''}`.trim(),
        );
      if (await this.records.put(record, stored)) return describeWait(record);
      // The same call came twice at once, and the two share a question.
      const other = await this.records.get(key);
      if (other?.status === 'pending') return describeWait(other);
      return describeRefusal(
        'conflict',
        record,
        'the same call is under way. Check what that one did.',
      );
    });
    this.#opening = opened.catch(() => {});
    return opened;
  }

  async findById(id: string): Promise<ApprovalRecord | undefined> {
    const record = await this.records.get(OPEN + id.slice(0, DIGEST_LENGTH));
    return record?.id === id ? record : this.records.get(USED + id);
  }

  /** The oldest first. */
  async listPending(start = OPEN): Promise<ApprovalRecord[]> {
    const pending: ApprovalRecord[] = [];
    for (const key of await this.records.listKeys(start)) {
      const record = await this.records.get(key);
      if (record?.status === 'pending') pending.push({ ...record, journal: undefined });
    }
    return pending.sort((one, other) => one.expiresAt - other.expiresAt);
  }

  /** Resolves to the record as answered, or to nothing if it no longer waits. */
  async answer(
    id: string,
    { isYes, forAnHour, by }: PersonsAnswer,
  ): Promise<ApprovalRecord | undefined> {
    const pending = await this.findById(id);
    if (pending?.status !== 'pending') return undefined;
    const expiresAt = Date.now() + HOUR_MS;
    const record: ApprovalRecord = {
      ...pending,
      status: isYes ? 'approved' : 'declined',
      by,
      expiresAt,
    };
    if (!(await this.records.put(record, pending))) return undefined;
    for (const capability of isYes && forAnHour ? record.question.undecided : []) {
      const key = await this.#makeKey(HOUR, record.caller, [capability, record.scope]);
      await this.records.put({ ...summarise(record), key }, await this.records.get(key));
    }
    return record;
  }

  /** Ends a record. With a journal it stays, to say what its script has done. */
  async close(record: ApprovalRecord, journal?: unknown): Promise<boolean> {
    if (journal)
      return this.records.put({ ...record, status: 'stopped', covers: [], journal }, record);
    const status = record.status === 'declined' ? 'declined' : 'used';
    await this.records.put({ ...summarise(record), key: USED + record.id, status }, undefined);
    return this.records.remove(record);
  }

  async #findApproval(call: RoutedCall): Promise<Approval | undefined> {
    const { waits } = call.record.verdict ?? {};
    const attempt = findAttempt(call);
    const isAsked = attempt && (waits === 'policy' || !attempt.onlyPolicy);
    const slot = isAsked && !attempt.findApproval ? await this.findSlot(call) : undefined;
    // A call that was approved by itself uses that up, so that it cannot run again after the hour.
    if (waits === 'undecided' && slot?.record?.status !== 'approved') {
      const scope = await this.#makeScope(call.caller);
      const hour = await this.records.get(
        await this.#makeKey(HOUR, call.caller.name, [call.id, scope]),
      );
      if (hour?.by) return { covers: 'hour', by: hour.by };
    }
    if (!isAsked) return undefined;
    const step = await describeStep(this.context, call);
    return slot ? this.#useOrOpen(slot, step) : attempt.findApproval?.(step);
  }

  async #useOrOpen(slot: Slot, step: Step): Promise<Approval> {
    const { record } = slot;
    const cover = { digest: '', before: step.before };
    const question = await composeQuestion(this.context, step.id, [step], []);
    const isCurrent =
      isSame(record?.covers, [cover]) && isSame(record?.question.approvers, question.approvers);
    if (record && isCurrent) {
      if (record.status === 'pending') throw describeWait(record);
      if (await this.close(record)) return { covers: 'call', by: record.by as string };
      slot.stored = undefined;
    } else if (record?.status === 'approved')
      question.notes.push('It was approved before, but things have changed since.');
    throw await this.open(slot, { question, covers: [cover] });
  }

  async #isFull(key: string): Promise<boolean> {
    const start = key.slice(0, OPEN.length + CALLER_LENGTH);
    if ((await this.records.listKeys(start)).length < MAX_PENDING_OF_A_CALLER) return false;
    return (await this.listPending(start)).length >= MAX_PENDING_OF_A_CALLER;
  }

  async #makeKey(kind: string, caller: string, subject: unknown): Promise<string> {
    const [who, what] = await Promise.all([
      sha256(caller),
      sha256(canonicalJson([caller, subject])),
    ]);
    return kind + (who.slice(0, CALLER_LENGTH) + what).slice(0, DIGEST_LENGTH);
  }

  /** A yes to a call with a test key is none to the same call with a live key. */
  #makeScope({ credentials }: Caller): Promise<string> {
    const { app, env } = this.context;
    const values = secretVariablesOf(app).map((name) => env[name]);
    return sha256(canonicalJson([listBaseUrls(this.context), values, credentials]));
  }
}

const summarise = ({ journal, writeNote, ...record }: ApprovalRecord): ApprovalRecord => ({
  ...record,
  question: { ...record.question, groups: [] },
  covers: [],
});
