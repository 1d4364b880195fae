// The life of an approval: it is opened for a call that waits, answered by a person, and used once.
import {
  type Call,
  type Caller,
  type CapsmithError,
  type Context,
  canonicalJson,
  listSecretVariables,
  sha256,
} from '../../runtime/core/index.js';
import { describeDecline, describeRefusal, describeWait } from './errors.js';
import { listBaseUrls } from './question.js';
import { Records } from './records.js';
import { type ApprovalRecord, GIVEN, type Place } from './state.js';

/** Where one caller's approval of one call is kept, and the record that is there. */
export interface Slot {
  place: Place;
  record: ApprovalRecord | undefined;
}

export interface Reply {
  isYes: boolean;
  forAnHour?: boolean;
  by: string;
}

type Content = Pick<ApprovalRecord, 'question' | 'covers' | 'journal' | 'writeNote'>;

const HOUR_MS = 3_600_000;
const MAX_PENDING = 50;
/** A key is a kind, then a digest of the caller, then one of the call. An id ends in a nonce. */
const [OPEN, HOUR, USED] = ['open:', 'hour:', 'used:'];
const [CALLER_LENGTH, DIGEST_LENGTH] = [12, 32];

export const isSame = (one: unknown, other: unknown): boolean =>
  canonicalJson(one) === canonicalJson(other);

export const isSameQuestion = (one: Content, other: Content): boolean =>
  isSame(
    [one.covers, one.question.approvers, one.writeNote],
    [other.covers, other.question.approvers, other.writeNote],
  );

async function makeKey(kind: string, caller: string, subject: unknown[]): Promise<string> {
  const digests = await Promise.all([sha256(caller), sha256(canonicalJson([caller, subject]))]);
  return kind + (digests[0].slice(0, CALLER_LENGTH) + digests[1]).slice(0, DIGEST_LENGTH);
}

const summarise = ({ journal, writeNote, ...record }: ApprovalRecord): ApprovalRecord => ({
  ...record,
  question: { ...record.question, groups: [] },
  covers: [],
});

export class Approvals {
  readonly context: Context;
  readonly records: Records;
  /** Records are opened one at a time, so that a burst of calls cannot pass the limit. */
  #opening: Promise<unknown> = Promise.resolve();

  constructor(context: Context) {
    this.context = context;
    this.records = new Records(context);
  }

  /** Rejects if the person has declined that very call. */
  async findSlot(call: Call): Promise<Slot> {
    const { id, caller } = call;
    // Two servers of one app, such as for staging and production, may share a store.
    const server = [listBaseUrls(this.context), this.context.config.STORE_KEY];
    const key = await makeKey(OPEN, caller.name, [id, GIVEN.get(call) ?? call.arguments, server]);
    const [stored, scope] = await Promise.all([this.records.get(key), this.#makeScope(caller)]);
    const record = stored?.scope === scope ? stored : undefined;
    if (record?.status === 'declined') throw describeDecline(record);
    const isForReader = caller.access === 'read';
    return { place: { key, name: id, caller: caller.name, scope, isForReader }, record };
  }

  /** Gives the record by which a person has allowed the capability for an hour. */
  async findHour({ id, caller }: Call): Promise<ApprovalRecord | undefined> {
    return this.records.get(await makeKey(HOUR, caller.name, [id, await this.#makeScope(caller)]));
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
    return pending.sort((one, other) => one.openedAt - other.openedAt);
  }

  /** Puts a question in the slot. Gives the error that says that its call waits. */
  open(slot: Slot, content: Content): Promise<CapsmithError> {
    const opened = this.#opening.then(() => this.#open(slot, content));
    this.#opening = opened.catch(() => {});
    return opened;
  }

  /** Resolves to the record as answered, or to nothing if it no longer waits. */
  async answer(id: string, { isYes, forAnHour, by }: Reply): Promise<ApprovalRecord | undefined> {
    const pending = await this.findById(id);
    if (pending?.status !== 'pending') return undefined;
    const status = isYes ? 'approved' : 'declined';
    const record: ApprovalRecord = { ...pending, status, by, expiresAt: Date.now() + HOUR_MS };
    if (!(await this.records.put(record, pending))) return undefined;
    for (const capability of isYes && forAnHour ? record.question.undecided : []) {
      const key = await makeKey(HOUR, record.caller, [capability, record.scope]);
      await this.records.put({ ...summarise(record), key }, await this.records.get(key));
    }
    return record;
  }

  /** The same for a person who is at hand, and so may ask for the call again after declining it. */
  async answerDirectly(id: string, reply: Reply): Promise<boolean> {
    const record = await this.answer(id, reply);
    if (record && !reply.isYes) await this.close(record, record.writeNote && record.journal);
    return record !== undefined;
  }

  /** Ends a record. With a journal it stays, to say what its script has done. */
  async close(record: ApprovalRecord, journal?: unknown): Promise<boolean> {
    if (journal) return this.records.put({ ...record, status: 'stopped', journal }, record);
    const status = record.status === 'declined' ? 'declined' : 'used';
    await this.records.put({ ...summarise(record), key: USED + record.id, status }, undefined);
    return this.records.remove(record);
  }

  async #open(slot: Slot, content: Content): Promise<CapsmithError> {
    const { key, scope } = slot.place;
    const id = key.slice(OPEN.length) + crypto.randomUUID().slice(-12);
    const times = { openedAt: Date.now(), expiresAt: Date.now() + HOUR_MS };
    const record: ApprovalRecord = {
      version: 1,
      id,
      status: 'pending',
      ...times,
      ...slot.place,
      ...content,
    };
    const stored = await this.records.get(key);
    const other = stored?.scope === scope ? stored : undefined;
    if (other?.status === 'declined') return describeDecline(other);
    if (other?.status === 'running' && slot.record?.status !== 'running')
      return describeRefusal('conflict', record, 'the same call is running. Wait for its result.');
    // A repeat keeps its link. If that has been approved meanwhile, the call is made again.
    const isOpen = other?.status === 'pending' || other?.status === 'approved';
    if (isOpen && isSameQuestion(other, record)) return describeWait(other);
    if (!stored && (await this.#isFull(key))) {
      const reason = `${MAX_PENDING} approvals already wait. Ask the person to answer those first.`;
      return describeRefusal('overloaded', record, reason);
    }
    return (await this.records.put(record, stored))
      ? describeWait(record)
      : this.#open(slot, content);
  }

  async #isFull(key: string): Promise<boolean> {
    const start = key.slice(0, OPEN.length + CALLER_LENGTH);
    if ((await this.records.listKeys(start)).length < MAX_PENDING) return false;
    return (await this.listPending(start)).length >= MAX_PENDING;
  }

  /** A yes to a call with a test key is none to the same call with a live key. */
  #makeScope({ credentials }: Caller): Promise<string> {
    const { app, env } = this.context;
    const values = listSecretVariables(app).map((name) => env[name]);
    return sha256(canonicalJson([listBaseUrls(this.context), values, credentials]));
  }
}
