// One write on its way through the router: read first, checked, sent on condition, and reported.

import { REQUEST_HEADERS } from '../../runtime/client/index.js';
import {
  type Capability,
  CapsmithError,
  type Context,
  type Definitions,
  type Dispatch,
  definitionsFor,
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
import { readBody } from './body.js';
import type { KeptEdit } from './changes.js';
import { type Envelope, findEnvelope, unwrap } from './envelope.js';
import { refuseErasure } from './erasure.js';
import { Shape } from './fields.js';
import { chooseVariant, classifyWrite } from './kinds.js';
import {
  compareRecord,
  detailChanges,
  findReference,
  findTitle,
  listOverwritten,
  type Outcome,
  reportOutcome,
  showsAll,
  withholdChanges,
} from './outcome.js';
import { predict, type Write } from './predict.js';
import {
  findLastInPath,
  isReadingOf,
  type Reading,
  readRecord,
  type Subject,
  UNCOMPRESSED,
} from './record.js';
import { dropReply, keepWithheld } from './reply.js';
import {
  type Filling,
  fill,
  findFillings,
  findOmitted,
  refuseRevealingSteps,
  removeMarks,
} from './restore.js';
import type { Steps } from './state.js';
import {
  type Change,
  getAt,
  getMember,
  isContainer,
  isSame,
  listChanges,
  printPath,
} from './tree.js';

type Values = RoutedCall['arguments'];

/** What an edit is about to do to the record that was read. */
interface Plan {
  reader: Capability;
  envelope: Envelope;
  before: unknown;
  write: Write;
  /** The record as it should be afterwards. */
  expected: unknown;
  intended: Change[];
}

export function describeWrite(
  { capability: declared, arguments: values }: Subject,
  definitions: Definitions,
): Write & { toArguments(body: unknown): Values } {
  const capability = chooseVariant(declared, values);
  const { value: body, schema, toArguments } = readBody(capability, values, definitions);
  const kind = classifyWrite(capability, body);
  const shape = new Shape(
    kind === 'steps' ? {} : schema,
    definitions,
    capability.edit?.replyFields,
  );
  return { kind, body, shape, mergedLists: capability.edit?.mergedLists, toArguments };
}

/**
 * The arguments outside the body, without those that hold only for one request. They get the
 * defaults that validation gives the write, since its read may have others.
 */
function pickAddress({ capability, arguments: values }: Subject, definitions: Definitions): Values {
  const findDefault = (argument: string): unknown => {
    const input = new Shape(capability.input, definitions);
    const isFilled = capability.applyDefaults || input.required.includes(argument);
    return isFilled ? input.member(argument).default : undefined;
  };
  const parameters = (capability.endpoint?.parameters ?? []).filter(
    (each) =>
      each.in !== 'body' && each.argument !== capability.idempotencyKey && !/^if-/i.test(each.name),
  );
  return Object.fromEntries(
    parameters.flatMap(({ argument = '' }) => {
      const value = getMember(values, argument) ?? findDefault(argument);
      return value === undefined ? [] : [[argument, value]];
    }),
  );
}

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

export class Edit implements Steps {
  /** Is set once the write has been made, if it can be undone. */
  kept: KeptEdit | undefined;
  readonly #context: Context;
  #definitions: Definitions = () => undefined;
  /** The arguments with which a read, once it has passed the interceptors, reaches the record. */
  #address: Values = {};
  #reading: Promise<Reading> | undefined;
  /** The body holds values of the record that was read, so it may go to no other. */
  #isBound: boolean;
  #fillings: Filling[] = [];
  #etag: string | undefined;
  #plan: Plan | undefined;
  #uncheckedReason: string | undefined;

  /** `reading` is the one from which the write's body was made. */
  constructor(context: Context, reading?: Reading) {
    this.#context = context;
    this.#reading = reading && Promise.resolve(reading);
    this.#isBound = reading !== undefined;
  }

  /** Before validation, since a mark may stand for a number or for a required field. */
  async shield(call: RoutedCall, next: Dispatch): Promise<Result> {
    this.#definitions = await definitionsFor(this.#context.app, call.capability.input);
    this.#address = pickAddress(call, this.#definitions);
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
    const { capability } = call;
    if (this.#isBound) await this.#readTarget(call);
    if (!isForAgent(call) || (call.dryRun && !call.parent)) return;
    if (!capability.edit) {
      if (isOpaqueEdit(capability)) this.#uncheckedReason = 'its body is text or a file';
      return;
    }
    const reading = await this.#readTarget(call);
    if (reading.state === 'unchecked') this.#uncheckedReason = reading.reason;
    if (reading.state !== 'found') return;
    this.#etag = reading.etag;
    const given = describeWrite(call, this.#definitions);
    const envelope = isContainer(given.body) && findEnvelope(reading.real, given);
    if (!envelope || (Array.isArray(given.body) && given.kind !== 'steps')) {
      this.#uncheckedReason = `its body cannot be compared with what ${reading.reader.id} gives`;
      return;
    }
    const before = unwrap(reading.shown, envelope);
    const body = fill(given.body, this.#fillings, 'shown');
    const write = {
      ...given,
      body: given.kind === 'replace' ? { ...pickOwnName(call, before), ...Object(body) } : body,
    };
    refuseRevealingSteps(before, write);
    const { record: expected, losses } = predict(before, write);
    const allowed = (call.arguments[capability.edit.allowErase] ?? []) as string[];
    refuseErasure(capability, write.kind, losses, allowed);
    const intended = listChanges(before, expected);
    this.#plan = { reader: reading.reader, envelope, before, write, expected, intended };
  }

  async preview(call: RoutedCall): Promise<Preview | undefined> {
    // A question is worth asking without its title.
    const reading = isOpaqueEdit(call.capability)
      ? undefined
      : await this.#readTarget(call).catch(() => undefined);
    if (this.#uncheckedReason) {
      const { kind } = describeWrite(call, this.#definitions);
      const loss = kind === 'replace' ? 'It may erase whatever it leaves out. ' : '';
      const warning = `${loss}It was not checked against the stored record, and cannot be undone.`;
      const title = reading?.state === 'found' ? findTitle(reading.shown) : undefined;
      return this.#context.secrets.maskData({ title, warning, changes: [] }) as Preview;
    }
    if (reading?.state !== 'found') return undefined;
    const shown = this.#plan ? await withholdChanges(this.#plan.intended, call, this.#plan) : [];
    const changes = detailChanges(shown).map((change) => ({
      ...change,
      path: printPath(change.path),
    }));
    return this.#context.secrets.maskData({ title: findTitle(reading.shown), changes }) as Preview;
  }

  /** Sends the write only if the record is still the one that was read. */
  async send(call: RoutedCall, next: Dispatch): Promise<Result> {
    const own = call.capability.endpoint?.parameters.find(({ name }) => /^if-match$/i.test(name));
    const isOwn = own && (own.fixed || call.arguments[own.argument ?? ''] !== undefined);
    if (!this.#etag || call.dryRun || isOwn) return next(call);
    try {
      return await next(REQUEST_HEADERS.with(call, { ...UNCOMPRESSED, 'If-Match': this.#etag }));
    } catch (thrown) {
      // After a retry, the change may be this write's own first try.
      const { apiStatus, writeOutcome } = CapsmithError.from(thrown);
      if (apiStatus !== 412 || writeOutcome) throw thrown;
    }
    // A proxy may alter ETags, so only a record that has really changed is a conflict.
    const [before, now] = [await this.#readOnce(call), await this.#read(call)];
    const isUnchanged =
      before.state === 'found' &&
      now.state === 'found' &&
      (now.etag === this.#etag || isEqualJson(before.real, now.real));
    if (isUnchanged) return next(call);
    throw new CapsmithError(
      'conflict',
      `${call.id} changed nothing, because someone else changed the record meanwhile. Read it again, and repeat the edit if it still fits.`,
    );
  }

  #read(call: RoutedCall): Promise<Reading> {
    return readRecord(
      this.#context,
      { capability: call.capability, arguments: this.#address },
      call,
    );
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
    const { id, capability, dryRun, parent, arguments: given } = call;
    if (!isRecord(given)) return given;
    const write = describeWrite(call, this.#definitions);
    const isMarked = findText(write.body, ANY_WITHHELD) !== undefined;
    const mayUpdate =
      write.kind === 'replace' || capability.edit || capability.endpoint?.method === 'PATCH';
    if (!mayUpdate || !capability.endpoint?.body || isOpaqueEdit(capability)) return given;
    if (dryRun && !parent) return isMarked ? write.toArguments(removeMarks(write.body)) : given;
    if (!isMarked && !isForAgent(call) && !(await findOmitted(capability, write, false)))
      return given;
    const pending = capability.isReadAbove ? undefined : this.#readOnce(call);
    // A POST that is no edit only might replace the record, so a failed read does not stop it.
    const mayFail = capability.endpoint.method === 'POST' && !capability.edit && !isMarked;
    const reading = await (mayFail ? pending?.catch(() => undefined) : pending);
    if (reading?.state === 'absent') return given;
    const envelope = reading?.state === 'found' && findEnvelope(reading.real, write);
    if (envelope) {
      const { fillings, isDoubtful } = findFillings(
        { real: unwrap(reading.real, envelope), shown: unwrap(reading.shown, envelope) },
        write,
      );
      const real = fill(write.body, fillings, 'real');
      // An agent's edit is stopped for any item that it would drop.
      const lost =
        isDoubtful &&
        !isForAgent(call) &&
        (await findOmitted(capability, { ...write, body: real }));
      if (lost)
        throw new CapsmithError(
          'invalid_arguments',
          `An item leaves out ${lost}, which is withheld, and matches no stored item. It could erase that value, so nothing was sent. Keep each item's id, or give the field.`,
        );
      this.#fillings = fillings;
      if (fillings.every((each) => each.real === undefined)) return given;
      this.#isBound = true;
      this.#etag = reading.etag;
      return write.toArguments(real);
    }
    const omitted = await findOmitted(capability, write);
    if (!omitted || capability.endpoint.method === 'POST') return given;
    throw new CapsmithError(
      'forbidden',
      `${id} would replace what is stored, and leaves out ${omitted}, which the app withholds. The app cannot read the record to keep that value, so nothing was sent.`,
    );
  }

  /** The record after the write: from the reply if that shows all of it, or else read again. */
  async #findAfter(call: RoutedCall, plan: Plan, result: Result): Promise<unknown> {
    const { reader, envelope, before, write, expected } = plan;
    // A write that was only accepted has yet to take effect.
    if (result.meta?.status === 202) return undefined;
    const { withholdData } = await loadWithholding();
    const reply = result.kind === 'json' ? withholdData(result.data, reader, true) : undefined;
    const answered = findEnvelope(reply, write);
    const after = answered && unwrap(reply, answered);
    if (after && showsAll(after, before, expected, write.shape)) return after;
    const reading = await this.#read(call).catch(() => undefined);
    return reading?.state === 'found' ? unwrap(reading.shown, envelope) : undefined;
  }

  async #report(call: RoutedCall, plan: Plan, result: Result): Promise<Result> {
    const { envelope, before, write, intended } = plan;
    const after = await this.#findAfter(call, plan, result);
    const found: Outcome = after
      ? compareRecord(before, after, intended, write)
      : { changes: intended, ignored: [], cleared: [], unconfirmed: intended };
    const overwritten = intended.flatMap(listOverwritten);
    const changes = [...(await withholdChanges(found.changes, call, plan)), ...overwritten];
    // An undo must also account for what the record does not show.
    const unseen = after ? await withholdChanges(found.unconfirmed, call, plan) : [];
    const kept = [...changes, ...unseen].map((change) => {
      const by = findReference(getAt(write.body, change.path), change, write.shape.at(change.path));
      return { ...change, by };
    });
    if (kept.length > 0)
      this.kept = {
        id: call.id,
        address: this.#address,
        envelope,
        changes: this.#context.secrets.of(call.caller).maskData(kept) as KeptEdit['changes'],
      };
    const { changed, notes } = reportOutcome({ ...found, changes });
    return withMeta(result, { changed, ...(notes.length > 0 && { notes }) });
  }
}
