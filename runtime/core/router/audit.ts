// One JSON line for each call that mutates or is refused.
import { openSync, writeSync } from 'node:fs';
import type { Call, Environment } from '../call.js';
import { choiceSetting } from '../config/settings.js';
import { CapsmithError, type ErrorCode } from '../error.js';
import { stringifyJson } from '../json.js';
import type { Secrets } from '../secrets/secrets.js';

const REFUSALS: readonly ErrorCode[] = [
  'invalid_arguments',
  'unauthenticated',
  'subscription_refused',
  'forbidden',
  'confirmation_required',
  'unknown_capability',
  'too_large',
  'overloaded',
];

export interface AuditEvent {
  caller: string;
  surface: Call['surface'];
  capability?: string;
  mutates?: boolean;
  outcome: 'ok' | ErrorCode;
  durationMs?: number;
  confirmed?: boolean;
  arguments?: Record<string, unknown>;
}

export type Audit = (event: AuditEvent) => void;

function openLog(file: string): (line: string) => void {
  try {
    const descriptor = openSync(file, 'a', 0o600);
    // Written before the call is answered, so a crash loses no line.
    return (line) => writeSync(descriptor, line);
  } catch (error) {
    throw new CapsmithError(
      'misconfigured',
      `AUDIT_LOG cannot be opened: ${CapsmithError.from(error).message}`,
    );
  }
}

/** With AUDIT_LOG unset, only a server writes: a command's stderr is for its user, and a library's is its host's. */
export function createAudit(env: Environment, secrets: Secrets, isServing: () => boolean): Audit {
  const target = env.AUDIT_LOG?.trim();
  const withValues = choiceSetting(env, 'AUDIT_ARGUMENTS', ['true', 'false'], 'false') === 'true';
  const toStderr = (line: string): unknown => process.stderr.write(line);
  const write = !target || target === 'stderr' ? toStderr : openLog(target);
  return ({ mutates, arguments: values, ...event }) => {
    if (!target && !isServing()) return;
    if (!mutates && (event.outcome === 'ok' || !REFUSALS.includes(event.outcome))) return;
    const entry = {
      time: new Date().toISOString(),
      ...event,
      capability: event.capability && secrets.mask(event.capability).slice(0, 200),
    };
    // Arguments that were refused for their size or depth are not fit to be written.
    const logged =
      withValues && event.outcome !== 'too_large' ? { ...entry, arguments: values } : entry;
    const { text } = secrets.maskResult({ kind: 'json', text: stringifyJson(logged) }) as {
      text: string;
    };
    try {
      write(`${text}\n`);
    } catch {
      // The call has already run, so a full disk must not turn it into a failure that invites a repeat.
      toStderr(`${text}\n`);
    }
  };
}
