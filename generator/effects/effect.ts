// What an imported operation does, judged from its words and its fields.

import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { once } from '../../runtime/core/once.js';
import type { CapabilitySettings } from '../manifest/format.js';
import type { Wording } from '../naming/wording.js';
import { alarmsOf } from './alarms.js';
import { deedOf } from './deed.js';
import { reasonToDismiss } from './false-alarms.js';
import { type Cause, KINDS } from './kinds.js';
import { isPreview, ONLY_PREVIEWS, reasonToRead } from './post-reads.js';
import { actOfRead, secretOfRead } from './reads.js';
import { dangerOfWrite } from './writes.js';

export type Suggestion = Pick<CapabilitySettings, 'mutates' | 'destructive' | 'risk' | 'reason'>;

/** Start-up needs only `causes`, so the rest waits until it is asked for. */
export interface Effect {
  /** Each raises a flag. */
  causes: Cause[];
  /** What else makes it high risk. */
  danger(): Cause[];
  /** Laxer settings that would fit it better. They hold only once a rule says them. */
  suggestion(): Suggestion | undefined;
}

interface Judgement {
  /** `serve` asks for every suggestion at its start, and must not pay for this with it. */
  danger?(): Cause | undefined;
  suggestion?: Suggestion;
}

const raises = (causes: Cause[], flag: string): boolean =>
  causes.some(({ kind }) => KINDS[kind].flag === flag);

const calledOff = (alarms: Cause[]): Suggestion => ({
  ...(raises(alarms, 'destructive') && { destructive: false }),
  ...(raises(alarms, 'risk') && { risk: 'normal' }),
});

function dangerOfRead(wording: Wording, causes: Cause[]): Cause | undefined {
  if (raises(causes, 'risk')) return undefined;
  // Some APIs do everything by GET, so one that acts is judged as any write is.
  const danger = causes.length > 0 ? dangerOfWrite(deedOf(wording), wording) : undefined;
  return danger && danger.kind !== 'unrecognised' ? danger : secretOfRead(wording);
}

function judge(wording: Wording, action: string, alarms: Cause[]): Judgement {
  // No manifest may lower what these actions imply.
  const isSettled = action === 'delete' || action === 'execute';
  const mayRead = !isSettled && !/^(?:replace|rename|enable|disable)$/.test(action);
  const asRead = (reason: string): Judgement => {
    const danger = secretOfRead(wording);
    return danger
      ? { danger: () => danger }
      : { suggestion: { mutates: false, ...calledOff(alarms), reason } };
  };
  if (mayRead && isPreview(wording)) return asRead(ONLY_PREVIEWS);
  if (isReadMethod(wording.operation.method))
    return { danger: () => dangerOfRead(wording, alarms) };

  if (alarms.length > 0) {
    const reason = !isSettled && reasonToDismiss(wording);
    return reason ? { suggestion: { ...calledOff(alarms), reason } } : {};
  }
  const reason = mayRead && reasonToRead(wording);
  if (reason) return asRead(reason);
  return {
    danger() {
      const cause = dangerOfWrite(deedOf(wording), wording);
      return cause && { ...cause, ofWrite: true };
    },
  };
}

/** `action` is that of the operation's id, which an earlier document may have decided. */
export function effectOf(wording: Wording, action: string): Effect {
  const { method } = wording.operation;
  // The method alone hides it, so its words can wait.
  if (method === 'DELETE')
    return { causes: [], danger: () => alarmsOf(wording, action), suggestion: () => undefined };
  const alarms = alarmsOf(wording, action);
  const isCalmRead = isReadMethod(method) && alarms.length === 0;
  const act = isCalmRead && actOfRead(wording);
  const causes = act ? [act] : alarms;
  const judged = once(
    (): Judgement =>
      isCalmRead ? { danger: () => dangerOfRead(wording, causes) } : judge(wording, action, alarms),
  );
  return {
    causes,
    danger: () => [judged().danger?.() ?? []].flat(),
    suggestion: () => judged().suggestion,
  };
}
