// The one place where action, method, effects and settings become flags and exposure.
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { READ_ACTIONS, WRITE_ACTIONS } from '../../runtime/core/names.js';
import { joinSome } from '../../runtime/core/text.js';
import { type Cause, explain, type Ground, KINDS } from '../effects/kinds.js';
import type { Locate, OperationOverride, Report, Rule } from '../manifest/format.js';
import { getAction } from '../naming/id-rules.js';
import { wordSet } from '../naming/words.js';
import { type Reach, type Restrictions, SURFACES } from './model.js';

/** Added actions that are reads on an endpoint whose method is one. */
const READ_ENDPOINT_ACTIONS = wordSet(`find query filter lookup fetch retrieve show view browse
  download export preview check validate compare estimate calculate suggest render stream`);

const REACHES: readonly Reach[] = [...SURFACES, 'handler'];

const FLAGS = [
  { key: 'mutates', strict: true, meaning: 'changes data', lax: 'changes nothing' },
  { key: 'destructive', strict: true, meaning: 'is destructive', lax: 'is not destructive' },
  { key: 'risk', strict: 'high', meaning: 'is high risk', lax: 'is not high risk' },
] as const;

type Flag = (typeof FLAGS)[number];

export const APPROVED_BY_FLAG = 'Approved with --allow-destructive.';

export interface FlagSubject {
  id: string;
  /** In upper case; absent for a handler. */
  method?: string;
  /** What an imported operation's document shows. Lowering such a flag again needs a reason. */
  causes?: Cause[];
  /** Approves whatever the settings do not. */
  approveAll?: boolean;
}

/** One rule, or a capability's own entry. */
export interface Layer<Settings = OperationOverride> {
  settings: Settings;
  /** Finds a key of `settings`. */
  locate?: Locate;
  /** What a rule applies to. Absent for a capability's own entry. */
  match?: Rule['match'];
}

interface FlagSources extends FlagSubject {
  /** Those of all layers together. */
  settings: OperationOverride;
  /** The layer that has the last word on a key. */
  findLayer(key: string): Layer | undefined;
  report: Report;
}

function isImpliedByAction({ key }: Flag, action: string): boolean {
  if (key === 'mutates') return WRITE_ACTIONS.includes(action);
  return action === (key === 'risk' ? 'execute' : 'delete');
}

/** Why a flag is raised when the manifest says nothing of it. */
function explainDefault(
  flag: Flag,
  { id, method }: FlagSubject,
  cause?: Cause,
): Ground | undefined {
  const { key } = flag;
  if (key === 'destructive' && method === 'DELETE')
    return { flag: key, kind: 'deletion', text: 'It deletes data: its method is DELETE.' };
  if (cause) return { flag: key, kind: cause.kind, text: explain(cause) };
  const action = getAction(id);
  if (key === 'mutates' || !isImpliedByAction(flag, action)) return undefined;
  const kind = key === 'risk' ? 'code' : 'deletion';
  return { flag: key, kind, text: explain({ kind, evidence: `its action is "${action}"` }) };
}

/** A rule is named by what it matches. */
function nameLayer(layer?: Layer): string {
  if (!layer?.match) return 'The manifest';
  const keys = Object.entries(layer.match).map(
    ([key, value]) => `${key} ${joinSome([value].flat().map(String), 1)}`,
  );
  return keys.length > 0 ? `The rule for ${keys.join(', ')}` : 'A rule';
}

/** A flag that may not be as lax as the settings say stays raised. */
function judge(flag: Flag, sources: FlagSources): { isRaised: boolean; ground?: Ground } {
  const { key, strict, meaning, lax } = flag;
  const { id, method, causes, settings, findLayer, report } = sources;
  const action = getAction(id);
  const byAction = isImpliedByAction(flag, action);
  const byMethod =
    key === 'mutates' ? !isReadMethod(method ?? 'GET') : key !== 'risk' && method === 'DELETE';
  // A manifest that calls it a read has recognised it, and has answered what holds only of writes.
  const cause = causes?.find(
    ({ kind, ofWrite }) => KINDS[kind].flag === key && !(ofWrite && settings.mutates === false),
  );
  const byDefault = explainDefault(flag, sources, cause);
  const stated = settings[key];
  if (stated === undefined) return { isRaised: byMethod || byAction || !!cause, ground: byDefault };

  // A reason speaks only for the flags that stand beside it.
  const layer = findLayer(key);
  const reason = layer?.settings.reason;
  const says = (what: string): Ground => ({
    flag: key,
    text: `${nameLayer(layer)} says that it ${what}${reason ? `: ${reason}` : ', and gives no reason.'}`,
  });
  // That a write changes data needs no reason, and evidence says more than a bare flag.
  if (stated === strict && key === 'mutates' && (byMethod || !reason))
    return { isRaised: true, ground: byDefault };
  if (stated === strict) return { isRaised: true, ground: (!reason && byDefault) || says(meaning) };
  const refuse = (why: string): { isRaised: true } => {
    report([key], `${id} says "${key}: ${stated}", but ${why}`);
    return { isRaised: true };
  };
  // An imported POST is named "create" or "update" for want of a better word.
  const isGuessed = causes && byMethod && (action === 'create' || action === 'update');
  if (byAction && !isGuessed)
    return refuse(
      `every "${action}" action ${meaning}. Remove the line, or give it another action.`,
    );
  if (reason) return { isRaised: false, ground: says(lax) };
  if (!byMethod && !cause) return { isRaised: false };
  const by = byMethod
    ? `the ${method} method implies that it ${meaning}`
    : `it ${meaning}, as ${cause?.evidence}`;
  return refuse(`${by}. Add "reason:" and say why this one differs.`);
}

/** Nothing says what a hand-written capability with an added action does, even on a GET. */
function doubtAction({ id, method, causes, settings }: FlagSources): Ground | undefined {
  const action = getAction(id);
  const isRead = READ_ACTIONS.includes(action) || (method && READ_ENDPOINT_ACTIONS.has(action));
  if (causes || settings.mutates !== undefined || isRead) return undefined;
  return {
    flag: 'mutates',
    text: `It is taken to change data: "${action}" is not known as a read.`,
  };
}

function decideExposure(
  destructive: boolean,
  { settings, approveAll }: FlagSources,
): Pick<Restrictions, 'exposed' | 'exposureReason'> {
  if (settings.exposed === false)
    return { exposed: false, exposureReason: 'The manifest hides it.' };
  const approval = settings.approved ?? (destructive && approveAll && APPROVED_BY_FLAG);
  if (approval) return { exposed: true, exposureReason: approval };
  return destructive
    ? { exposed: false, exposureReason: 'Destructive, and not approved in the manifest.' }
    : { exposed: true };
}

export function resolveFlags(sources: FlagSources): Restrictions {
  const { id, settings, findLayer, report } = sources;
  const judged = FLAGS.map((flag) => judge(flag, sources));
  const [writes = false, destructive = false, high] = judged.map(({ isRaised }) => isRaised);
  const grounds = judged.flatMap(({ ground }) => ground ?? []);
  if (destructive && !writes && settings.mutates === false)
    report(['mutates'], `${id} is destructive, so it changes data. Remove "mutates: false".`);
  // A rule may show a whole group again, and the destructive ones in it then stay hidden.
  const isShown = settings.exposed && !findLayer('exposed')?.match;
  if (destructive && isShown && !settings.approved && !sources.approveAll)
    report(
      ['exposed'],
      `${id} is destructive, so "exposed: true" cannot show it. Replace the line with "approved:" and the reason.`,
    );
  const doubt = writes || destructive ? undefined : doubtAction(sources);
  if (doubt) grounds.unshift(doubt);
  const mutates = writes || destructive || doubt !== undefined;
  return {
    mutates,
    risk: high ? 'high' : 'normal',
    destructive,
    idempotent: settings.idempotent ?? !mutates,
    grounds,
    ...(settings.risk === 'normal' &&
      findLayer('risk')?.settings.reason && { trustsArguments: true }),
    ...decideExposure(destructive, sources),
    surfaces: REACHES.filter((each) => settings.surfaces?.includes(each) ?? each !== 'handler'),
    ...(settings.replaces === false && { replaces: false }),
    ...(settings.validate === false && { validate: false }),
    ...(settings.timeoutSeconds !== undefined && {
      timeoutMs: Math.ceil(settings.timeoutSeconds * 1000),
    }),
    withhold: settings.withhold,
    reveal: settings.reveal,
  };
}
