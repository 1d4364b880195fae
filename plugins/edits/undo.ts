// Puts back the fields that edits changed, unless they have changed since.
import {
  type Call,
  type Capability,
  CapsmithError,
  type Context,
  definitionsFor,
  jsonResult,
  MASK,
  type Result,
  type RoutedCall,
  stringifyJson,
} from '../../runtime/core/index.js';
import { type Batch, openBatch } from '../approvals/index.js';
import { findChanges, type KeptEdit } from './changes.js';
import { unwrap } from './envelope.js';
import type { Shape } from './fields.js';
import { findPatchType, type Kind } from './kinds.js';
import { findLastInPath, type Reading, readRecord, SOURCE } from './record.js';
import {
  countMarks,
  getAt,
  getMember,
  isContainer,
  isMark,
  isSame,
  isZero,
  mapMembers,
  printPath,
  setAt,
} from './tree.js';
import { describeWrite } from './write.js';

type Address = KeptEdit['address'];
type KeptChange = KeptEdit['changes'][number];

interface Report {
  /** How many values went back, by capability. */
  undone: Record<string, number>;
  notUndone: { id: string; record?: object; path?: string; count?: number; reason: string }[];
}

/** Where an undo that has asked a person goes on. */
interface Progress {
  /** How many edits the report covers. */
  count: number;
  report: Report;
}

interface Run {
  context: Context;
  parent: RoutedCall;
  batch: Batch<Progress>;
  /** What goes back once the person has answered. */
  waiting: KeptEdit[];
}

/** The old value, as a request gives it. Where nothing was and null is refused, it is blank. */
function toRequestValue({ old, by, path }: KeptChange, shape: Shape): unknown {
  const own = shape.at(path);
  if (old === undefined || old === null) {
    const blanks = { null: null, array: [], string: '', ...(by && { integer: 0 }) };
    return Object.entries(blanks).find(([type]) => own.takes(type))?.[1] ?? null;
  }
  if (!by) return own.pick(old);
  return Array.isArray(old) ? old.map((item) => getMember(item, by)) : getMember(old, by);
}

function makeBody(
  kind: Kind,
  current: unknown,
  changes: KeptChange[],
  shape: Shape,
  clears: boolean,
): unknown {
  if (kind === 'steps')
    return changes.map(({ path, old }) => ({
      op: old === undefined ? 'remove' : getAt(current, path) === undefined ? 'add' : 'replace',
      path: path.map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`).join(''),
      ...(old !== undefined && { value: old }),
    }));
  const whole = shape.pick(current) as object;
  // A write of some fields may replace each whole, so it carries the rest of those that it touches.
  const isNeeded = (key: string): boolean =>
    kind === 'replace' ||
    shape.required.includes(key) ||
    (kind === 'fields' && changes.some(({ path }) => path[0] === key));
  const isLeftOut = ({ old, path }: KeptChange): boolean =>
    old === undefined && (kind === 'replace' || (kind === 'fields' && path.length > 1 && !clears));
  return changes.reduce(
    (body, change) =>
      setAt(body, change.path, isLeftOut(change) ? undefined : toRequestValue(change, shape)),
    mapMembers(whole, (value, key) => (isNeeded(key) ? value : undefined)) as unknown,
  );
}

/** A kind of patch that can set a list exactly, which a strategic merge and an apply cannot. */
function chooseType(capability: Capability): Record<string, unknown> {
  const { patch } = capability;
  const find = (kind: Kind): string | undefined => findPatchType(capability, kind);
  const [plain, steps] = [find('merge') ?? find('fields'), find('steps')];
  return patch ? { [patch.argument]: plain ?? steps, ...(!plain && { [patch.body]: [] }) } : {};
}

/** Whether a record has this value of a change. Objects that are given by name count by that. */
function hasValue(
  record: unknown,
  { path, by }: KeptChange,
  value: unknown,
  shape: Shape,
): boolean {
  const name = (each: unknown): unknown =>
    by ? [each ?? []].flat().map((item) => getMember(item, by)) : shape.at(path).pick(each);
  const stored = getAt(record, path);
  return (stored === undefined && isZero(value)) || isSame(name(stored), name(value));
}

function findObstacle(current: unknown, change: KeptChange, shape: Shape): string | undefined {
  const { path, old, new: value } = change;
  if (isMark(old) || countMarks(old) > countMarks(value) || stringifyJson(old).includes(MASK))
    return 'It is withheld, so its old value was not kept.';
  if (old === undefined && getAt(current, path) === undefined)
    return 'The record does not show it, so its old value is not known.';
  if (isMark(value)) return 'It is withheld, so a later change to it would not show.';
  if (hasValue(current, change, old, shape)) return 'It already has its old value.';
  return hasValue(current, change, value, shape) ? undefined : 'It has changed since.';
}

/** An edit that renames a record may move it. Gives the address at which it is now. */
async function followRename(
  read: (address: Address) => Promise<Reading>,
  capability: Capability,
  { address, changes }: KeptEdit,
): Promise<Address> {
  const { argument = '' } = findLastInPath(capability) ?? {};
  const rename = changes.find(({ old }) => typeof old === 'string' && old === address[argument]);
  if (typeof rename?.new !== 'string') return address;
  const moved = { ...address, [argument]: rename.new };
  const [old, now] = [await read(address), await read(moved)];
  // The old address may redirect to the new one.
  const hasMoved =
    now.state === 'found' &&
    (old.state === 'absent' || (old.state === 'found' && isSame(old.real, now.real)));
  return hasMoved ? moved : address;
}

/**
 * Gives why each change that did not go back did not. `clears` sends null for a key that the edit
 * added to an object, in case the API merges objects.
 */
async function undoEdit(
  run: Run,
  kept: KeptEdit,
  clears = false,
): Promise<Map<KeptChange, string>> {
  const { context, parent, batch, waiting } = run;
  const { id, envelope, changes } = kept;
  const { caller, surface, confirmed } = parent;
  const capability = await context.catalog.find(id, surface, caller);
  const read = (at: Address): Promise<Reading> => readRecord(context, capability, at, parent);
  const address = await followRename(read, capability, kept);
  const subject = { capability, arguments: { ...address, ...chooseType(capability) } };
  const write = describeWrite(subject, await definitionsFor(context.app, capability.input));
  const kind = write.body === undefined && !write.shape.takes('object') ? 'steps' : write.kind;

  const reading = await read(address);
  if (reading.state !== 'found')
    throw new CapsmithError('not_found', 'The record is gone, or cannot be read.');
  // A record that was edited twice will be as the undos that wait before this one leave it.
  const current = waiting
    .filter((each) => each.id === id && isSame(each.address, address))
    .flatMap((each) => each.changes)
    .reduce((record, { path, old }) => setAt(record, path, old), unwrap(reading.shown, envelope));
  const reasons = new Map<KeptChange, string>();
  for (const change of changes) {
    const obstacle = findObstacle(current, change, write.shape);
    if (obstacle) reasons.set(change, obstacle);
  }
  const wanted = changes.filter((change) => !reasons.has(change));
  if (wanted.length === 0) return reasons;

  const values = write.toArguments(makeBody(kind, current, wanted, write.shape, clears));
  const erased = wanted.filter((change) => change.old === undefined || isContainer(change.new));
  const allowErase = erased.length > 0 && {
    [capability.edit?.allowErase ?? '']: erased.map(({ path }) => printPath(path)),
  };
  const call: Call = {
    id,
    arguments: { ...values, ...allowErase },
    caller,
    surface,
    confirmed,
    parent,
  };
  const send = (each: Call): Promise<Result> => context.call(each);
  // The write takes over the reading, so that its If-Match stands for what was compared here.
  const sent = await batch
    .send(SOURCE.with(call, reading), { capability, send, preview: send })
    .catch((thrown) => {
      const error = CapsmithError.from(thrown);
      if (error.code !== 'invalid_arguments') throw error;
      return { fault: error.message };
    });
  if ('fault' in sent) {
    // One value that no request can carry must not hold back the others.
    for (const change of wanted) {
      const reason = wanted[1]
        ? (await undoEdit(run, { ...kept, changes: [change] })).get(change)
        : `Its old value cannot be sent: ${sent.fault}`;
      if (reason) reasons.set(change, reason);
    }
    return reasons;
  }
  if (!('answer' in sent)) {
    waiting.push({ ...kept, address, changes: wanted });
    return new Map(changes.map((change) => [change, 'It waits.']));
  }
  const after = await read(kept.address).catch(() => undefined);
  if (after?.state !== 'found')
    throw new CapsmithError(
      'api_error',
      'The write was sent, but the record could not be read afterwards.',
    );
  const left = wanted.filter(
    (change) => !hasValue(unwrap(after.shown, envelope), change, change.old, write.shape),
  );
  if (
    !clears &&
    kind === 'fields' &&
    left.some(({ old, path }) => old === undefined && path.length > 1)
  )
    return new Map([...reasons, ...(await undoEdit(run, { ...kept, changes: left }, true))]);
  for (const change of left) reasons.set(change, 'The API did not take the old value.');
  return reasons;
}

export async function undoChanges(context: Context, call: RoutedCall): Promise<Result> {
  const changeId = `${call.arguments.changeId}`;
  const set = await findChanges(context, call.caller, changeId);
  if (!set)
    throw new CapsmithError(
      'not_found',
      'This caller has no such change. Changes are kept for a day.',
    );
  const batch = await openBatch<Progress>(context, call);
  const run: Run = { context, parent: call, batch, waiting: [] };
  const progress = structuredClone(batch.journal) ?? {
    count: 0,
    report: { undone: {}, notUndone: [] },
  };
  const { report } = progress;
  for (const edit of set.edits.toReversed().slice(progress.count)) {
    const { id, address: record, changes } = edit;
    const reasons = await undoEdit(run, edit).catch(async (thrown) => {
      const error = CapsmithError.from(thrown);
      if (!call.deadline.ending) return new Map(changes.map((change) => [change, error.message]));
      await batch.close();
      throw error;
    });
    if (batch.hasQuestion) continue;
    progress.count++;
    for (const [{ path }, reason] of reasons)
      report.notUndone.push({ id, record, path: printPath(path), reason });
    if (changes.length > reasons.size)
      report.undone[id] = (report.undone[id] ?? 0) + changes.length - reasons.size;
  }
  if (batch.hasQuestion) {
    const hasUndone = Object.keys(report.undone).length > 0;
    throw await batch.ask({
      journal: progress,
      writeNote: hasUndone ? 'Some values have gone back.' : '',
    });
  }
  await batch.close();
  for (const [id, count] of Object.entries(set.others))
    report.notUndone.push({
      id,
      count,
      reason: 'Only an edit of a record that was read first can be undone.',
    });
  return jsonResult(report);
}
