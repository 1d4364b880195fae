// What an imported operation does, judged from its words and its fields.
import type { CapabilitySettings } from '../manifest/format.js';
import { isReadMethod } from '../naming/methods.js';
import type { Wording } from '../naming/wording.js';
import { alarmsOf } from './alarms.js';
import { deedOf } from './deed.js';
import { reasonToDismiss } from './false-alarms.js';
import { type Cause, KINDS } from './kinds.js';
import { isPreview, ONLY_PREVIEWS, reasonToRead } from './post-reads.js';
import { actOfRead, secretOfRead } from './reads.js';
import { dangerOfWrite } from './writes.js';

export type Suggestion = Pick<CapabilitySettings, 'mutates' | 'destructive' | 'risk' | 'reason'>;

export interface Effect {
  /** Each raises a flag. */
  causes: Cause[];
  /** What else makes a write high risk. It takes longer to find, so it waits until it is needed. */
  danger?(): Cause[];
  /** Laxer settings that would fit it better. They hold only once a rule says them. */
  suggestion?: Suggestion;
}

const raises = (causes: Cause[], flag: string): boolean =>
  causes.some(({ kind }) => KINDS[kind].flag === flag);

const calledOff = (alarms: Cause[]): Suggestion => ({
  ...(raises(alarms, 'destructive') && { destructive: false }),
  ...(raises(alarms, 'risk') && { risk: 'normal' }),
});

function effectOfRead(wording: Wording, alarms: Cause[]): Effect {
  const act = alarms.length === 0 ? actOfRead(wording) : undefined;
  const causes = act ? [act] : alarms;
  if (raises(causes, 'risk')) return { causes };
  // Some APIs do everything by GET, so one that acts is judged as any write is.
  const danger = causes.length > 0 ? dangerOfWrite(deedOf(wording), wording) : undefined;
  const risk = danger && danger.kind !== 'unrecognised' ? danger : secretOfRead(wording);
  return { causes: risk ? [...causes, risk] : causes };
}

/** `action` is that of the operation's id, which an earlier document may have decided. */
export function effectOf(wording: Wording, action: string): Effect {
  const { method } = wording.operation;
  // The method alone hides it, so its words can wait.
  if (method === 'DELETE') return { causes: [], danger: () => alarmsOf(wording, action) };
  const alarms = alarmsOf(wording, action);
  if (isReadMethod(method) && alarms.length === 0) return effectOfRead(wording, alarms);

  // No manifest may lower what these actions imply.
  const isSettled = action === 'delete' || action === 'execute';
  const mayRead = !isSettled && !/^(?:replace|rename|enable|disable)$/.test(action);
  const asRead = (reason: string): Effect => {
    const secret = secretOfRead(wording);
    return secret
      ? { causes: [...alarms, secret] }
      : { causes: alarms, suggestion: { mutates: false, ...calledOff(alarms), reason } };
  };
  if (mayRead && isPreview(wording)) return asRead(ONLY_PREVIEWS);
  if (isReadMethod(method)) return effectOfRead(wording, alarms);

  if (alarms.length > 0) {
    const reason = !isSettled && reasonToDismiss(wording);
    return { causes: alarms, ...(reason && { suggestion: { ...calledOff(alarms), reason } }) };
  }
  const reason = mayRead && reasonToRead(wording);
  if (reason) return asRead(reason);
  const danger = (): Cause[] => {
    const cause = dangerOfWrite(deedOf(wording), wording);
    return cause ? [{ ...cause, ofWrite: true }] : [];
  };
  return { causes: [], danger };
}
