// One write on its way through the router: read first, checked, sent on condition, and reported.

import { REQUEST_HEADERS } from '../../runtime/client/index.js';
import {
  type Capability,
  CapsmithError,
  type Context,
  type Definitions,
  type Dispatch,
  findText,
  isEqualJson,
  isForAgent,
  isRecord,
  jsonResult,
  type Preview,
  type Result,
  type RoutedCall,
  withMeta,
} from '../../runtime/core/index.js';
import { ANY_WITHHELD, loadWithholding } from '../withholding/index.js';
import type { KeptEdit } from './changes.js';
import { findEnvelope, unwrap } from './envelope.js';
import { refuseErasure } from './erasure.js';
import { isPatchStep } from './kinds.js';
import {
  describeOutcome,
  detailChanges,
  findTitle,
  type Plan,
  showsAll,
  withholdChanges,
} from './outcome.js';
import { predict } from './predict.js';
import {
  type Found,
  findLastInPath,
  isReadingOf,
  pickAddress,
  type Reading,
  readRecord,
  SOURCE,
  UNCOMPRESSED,
} from './record.js';
import { dropReply, keepWithheld } from './reply.js';
import {
  type Filling,
  fill,
  findFillings,
  refuseRevealingSteps,
  refuseUnreadSteps,
  removeMarks,
} from './restore.js';
import type { Steps } from './state.js';
import { isContainer, isSame, listChanges, printPath } from './tree.js';
import { describeWrite, type Subject, type Write } from './write.js';

type Values = RoutedCall['arguments'];

/** The field that the path gives too, which a PUT so need not repeat. */
function pickOwnName({ capability, arguments: values }: Subject, record: unknown): Values {
  const { name = '', argument = '' } = findLastInPath(capability) ?? {};
  const own = Object.entries(Object(record)).filter(
    ([key, value]) =>
      name.toLowerCase().endsWith(key.toLowerCase()) && isSame(value, values[argument]),
  );
  return Object.fromEntries(own);
}

/** Its body has no fields, so reading the record would tell nothing. */
function isOpaqueEdit({ endpoint, edit, reader, isReadAbove }: Capability): boolean {
  const isWhole = ['text', 'bytes'].includes(endpoint?.body?.encoding ?? '') && !edit;
  return isWhole && Boolean(reader) && !isReadAbove && endpoint?.method !== 'POST';
}

function warnUnchecked({ kind }: Write): string {
  const loss = kind === 'replace' ? 'It may erase whatever it leaves out. ' : '';
  return `${loss}It was not checked against the stored record, and cannot be undone.`;
}

export class Edit implements Steps {
  /** Is set once the write has been made, if it can be undone. */
  kept: KeptEdit | undefined;
  readonly #context: Context;
  readonly #definitions: Definitions;
  /** The arguments with which a read, once it has passed the interceptors, reaches the record. */
  #address: Values;
  #reading: Promise<Reading> | undefined;
  /** The body holds values of the record that was read, so it may go to no other. */
  #isBound: boolean;
  #fillings: Filling[] = [];
  /** The record that the write must still find. */
  #condition: Found | undefined;
  #plan: Plan | undefined;
  #uncheckedReason: string | undefined;

  constructor(context: Context, call: RoutedCall, definitions: Definitions) {
    const source = SOURCE.get(call);
    this.#context = context;
    this.#definitions = definitions;
    this.#address = pickAddress(call, definitions);
    this.#reading = source && Promise.resolve(source);
    this.#isBound = source !== undefined;
  }

  /** Before validation, since a mark may stand for a number or for a required field. */
  async shield(call: RoutedCall, next: Dispatch): Promise<Result> {
    const values = await this.#restore(call);
    const restored = this.#fillings.flatMap(({ real }) => (real === undefined ? [] : [real]));
    const result = await next({ ...call, arguments: values }).catch(async (thrown) => {
      if (restored.length === 0) throw thrown;
      // An API's error may quote what it was sent.
      const [error, { withholdEchoes }] = [CapsmithError.from(thrown), await loadWithholding()];
      throw error.code === 'would_erase'
        ? error
        : error.with({ message: withholdEchoes(error.message, restored) });
    });
    // A dry run must not show what was filled in.
    if (call.dryRun) return restored.length > 0 ? jsonResult(null) : result;
    const reported = this.#plan ? await this.#report(call, this.#plan, result) : result;
    const shown = isForAgent(call) ? await this.#limitReply(call, reported) : reported;
    const note = `This edit was not checked against the stored record, and cannot be undone: ${this.#uncheckedReason}.`;
    return this.#uncheckedReason ? withMeta(shown, { notes: [note] }) : shown;
  }

  /** After validation and the policy, and before anyone is asked. */
  async check(call: RoutedCall): Promise<void> {
    const isChecked = isForAgent(call) && Boolean(!call.dryRun || call.parent);
    await this.#compare(call, isChecked);
    if (isChecked && !this.#plan && call.capability.endpoint?.method === 'PATCH')
      refuseUnreadSteps(describeWrite(call, this.#definitions));
  }

  /** Makes the plan, if the record can be read and the body compared with it. */
  async #compare(call: RoutedCall, isChecked: boolean): Promise<void> {
    const { capability } = call;
    if (isChecked && isOpaqueEdit(capability)) this.#uncheckedReason = 'its body is text or a file';
    const edit = isChecked && capability.edit;
    if (!edit && !this.#isBound) return;
    const reading = await this.#readTarget(call);
    if (reading.state === 'unchecked') this.#uncheckedReason = reading.reason;
    if (reading.state !== 'found') return;
    this.#condition = reading;
    if (!edit) return;
    const given = describeWrite(call, this.#definitions);
    const envelope = isContainer(given.body) && findEnvelope(reading.real, given);
    const leaveUnchecked = (): void => {
      this.#uncheckedReason = `its body cannot be compared with what ${reading.reader.id} gives`;
    };
    if (!envelope) return leaveUnchecked();
    const before = unwrap(reading.shown, envelope);
    const body = fill(given.body, this.#fillings, 'shown');
    const write = {
      ...given,
      body: given.kind === 'replace' ? { ...pickOwnName(call, before), ...Object(body) } : body,
    };
    refuseRevealingSteps(before, write);
    if (Array.isArray(body) && !(write.kind === 'steps' && body.some(isPatchStep)))
      return leaveUnchecked();
    const { record: expected, losses } = predict(before, write);
    const allowed = (call.arguments[edit.allowErase] ?? []) as string[];
    refuseErasure(capability, write.kind, losses, allowed);
    const intended = listChanges(before, expected);
    this.#plan = {
      capability,
      reader: reading.reader,
      envelope,
      before,
      write,
      expected,
      intended,
    };
  }

  async preview(call: RoutedCall): Promise<Preview> {
    // A question is worth asking without its title.
    const reading = isOpaqueEdit(call.capability)
      ? undefined
      : await this.#readTarget(call).catch(() => undefined);
    const title = reading?.state === 'found' ? findTitle(reading.shown) : undefined;
    const shown = this.#plan ? await withholdChanges(this.#plan.intended, this.#plan) : [];
    const changes = detailChanges(shown).map((each) => ({ ...each, path: printPath(each.path) }));
    const warning = this.#uncheckedReason && warnUnchecked(describeWrite(call, this.#definitions));
    return this.#context.secrets.maskData({ title, warning, changes }) as Preview;
  }

  /** Sends the write only if the record is still the one that was read. */
  async send(call: RoutedCall, next: Dispatch): Promise<Result> {
    const own = call.capability.endpoint?.parameters.find(({ name }) => /^if-match$/i.test(name));
    const isOwn = own && (own.fixed || call.arguments[own.argument ?? ''] !== undefined);
    const { etag, real } = this.#condition ?? {};
    if (!etag || call.dryRun || isOwn) return next(call);
    try {
      return await next(REQUEST_HEADERS.with(call, { ...UNCOMPRESSED, 'If-Match': etag }));
    } catch (thrown) {
      // After a retry, the change may be this write's own first try.
      const { apiStatus, writeOutcome } = CapsmithError.from(thrown);
      if (apiStatus !== 412 || writeOutcome) throw thrown;
    }
    // A proxy may alter ETags, so only a record that has really changed is a conflict.
    const now = await this.#read(call);
    if (now.state === 'found' && (now.etag === etag || isEqualJson(real, now.real)))
      return next(call);
    throw new CapsmithError(
      'conflict',
      `${call.id} changed nothing, because someone else changed the record meanwhile. Read it again, and repeat the edit if it still fits.`,
    );
  }

  #read(call: RoutedCall): Promise<Reading> {
    return readRecord(this.#context, call.capability, this.#address, call);
  }

  #readOnce(call: RoutedCall): Promise<Reading> {
    this.#reading ??= this.#read(call);
    return this.#reading;
  }

  /** The record that `call` goes to, although an interceptor may treat reads and writes apart. */
  async #readTarget(call: RoutedCall): Promise<Reading> {
    const first = await this.#readOnce(call);
    if (isReadingOf(first, call) || (first.state === 'unchecked' && first.isGuarded)) return first;
    const reason = 'an interceptor sends it to another record than its read';
    if (this.#isBound)
      throw new CapsmithError('misconfigured', `${call.id} was not sent, because ${reason}.`);
    this.#address = pickAddress(call, this.#definitions);
    this.#reading = this.#read(call).then((second) =>
      isReadingOf(second, call) ? second : { state: 'unchecked', reason, isGuarded: true },
    );
    return this.#reading;
  }

  async #limitReply(call: RoutedCall, result: Result): Promise<Result> {
    const reading = call.capability.isReadAbove ? undefined : await this.#reading?.catch(() => {});
    if (reading?.state === 'unchecked' && reading.isGuarded) return dropReply(call, result);
    return reading?.state === 'found' ? keepWithheld(result, reading) : result;
  }

  /** Gives the arguments with the withheld values put back. */
  async #restore(call: RoutedCall): Promise<Values> {
    const { capability, dryRun, parent, arguments: given } = call;
    if (!isRecord(given)) return given;
    const write = describeWrite(call, this.#definitions);
    const isMarked = findText(write.body, ANY_WITHHELD) !== undefined;
    const mayUpdate =
      write.kind === 'replace' || capability.edit || capability.endpoint?.method === 'PATCH';
    if (!mayUpdate || !capability.endpoint?.body || isOpaqueEdit(capability)) return given;
    if (dryRun && !parent) return isMarked ? write.toArguments(removeMarks(write.body)) : given;
    this.#fillings = await findFillings(call, write, isMarked, () => this.#readOnce(call));
    if (this.#fillings.every(({ real }) => real === undefined)) return given;
    this.#isBound = true;
    return write.toArguments(fill(write.body, this.#fillings, 'real'));
  }

  /** The record after the write: from the reply if that shows all of it, or else read again. */
  async #findAfter(call: RoutedCall, plan: Plan, result: Result): Promise<unknown> {
    const { reader, envelope, write } = plan;
    // A write that was only accepted has yet to take effect.
    if (result.meta?.status === 202) return undefined;
    const { withholdData } = await loadWithholding();
    const reply = result.kind === 'json' ? withholdData(result.data, reader, true) : undefined;
    const answered = findEnvelope(reply, write);
    const after = answered && unwrap(reply, answered);
    if (after && showsAll(after, plan)) return after;
    const reading = await this.#read(call).catch(() => undefined);
    return reading?.state === 'found' ? unwrap(reading.shown, envelope) : undefined;
  }

  async #report(call: RoutedCall, plan: Plan, result: Result): Promise<Result> {
    const after = await this.#findAfter(call, plan, result);
    const { changed, notes, kept } = await describeOutcome(after, plan);
    const changes = this.#context.secrets.of(call.caller).maskData(kept) as typeof kept;
    if (changes.length > 0)
      this.kept = { id: call.id, address: this.#address, envelope: plan.envelope, changes };
    return withMeta(result, { changed, ...(notes.length > 0 && { notes }) });
  }
}
