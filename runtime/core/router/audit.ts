// The audit log: a JSON line before each write is sent, and one at the end of each write, each
// refusal, and each read that the policy or a person had a say in.
import type { AuditRecord, Interceptor, RoutedCall } from '../call.js';
import type { Context } from '../context.js';
import { CapsmithError, isRefusal } from '../error.js';
import { copyJson, stringifyJson } from '../json.js';

const MAX_ID_LENGTH = 200;

/** The path's arguments, which say what record a call touches. */
function nameRecord({ capability, arguments: values }: RoutedCall): object | undefined {
  const named = (capability.endpoint?.parameters ?? []).flatMap(({ in: place, argument = '' }) => {
    const value = place === 'path' ? values?.[argument] : undefined;
    return value === undefined ? [] : [[argument, value]];
  });
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}

export class AuditLog {
  /**
   * Without AUDIT_LOG only a server writes: a command's stderr is its user's, a library's its
   * host's.
   */
  isOn: boolean;
  readonly #context: Context;
  readonly #append: (line: string) => void;

  constructor(context: Context) {
    const { host, config } = context;
    const target = config.AUDIT_LOG;
    this.isOn = target !== undefined;
    this.#context = context;
    try {
      this.#append = !target || target === 'stderr' ? host.log : host.openLogFile(target);
    } catch (error) {
      const { message } = CapsmithError.from(error);
      throw new CapsmithError('misconfigured', `AUDIT_LOG cannot be opened: ${message}`);
    }
  }

  /** The last step before a call is carried out, so a process that is killed leaves its trace. */
  readonly recordStart: Interceptor = (next) => (call) => {
    if (call.capability.mutates && !call.dryRun && !call.record.callId) {
      call.record.callId = crypto.randomUUID();
      this.#write(call.record, 'started');
    }
    return next(call);
  };

  recordEnd(record: AuditRecord, error?: CapsmithError): void {
    const { call, verdict, openedAt } = record;
    const isNotable =
      this.#context.config.AUDIT_READS ||
      call?.capability.mutates ||
      call?.capability.risk === 'high' ||
      verdict?.waits;
    if ((error && isRefusal(error)) || (isNotable && !call?.dryRun))
      this.#write(record, error?.code ?? 'ok', Math.round(performance.now() - openedAt));
  }

  #write(record: AuditRecord, outcome: string, durationMs?: number): void {
    if (!this.isOn) return;
    const { config, secrets, host } = this.#context;
    const { request, call, verdict, approval, conceal = (values) => values } = record;
    // Arguments that were refused for their size or depth are not fit to be written.
    const show = (values: unknown) => (outcome === 'too_large' ? undefined : conceal(values));
    const entry = {
      time: new Date().toISOString(),
      caller: request.caller?.name ?? 'anonymous',
      surface: request.surface,
      capability: request.id && secrets.mask(request.id).slice(0, MAX_ID_LENGTH),
      outcome,
      callId: record.callId,
      durationMs,
      record: call && show(nameRecord(call)),
      policy: verdict?.entry ?? (verdict?.waits === 'risk' ? 'high risk' : verdict?.waits),
      confirmed: approval ? true : request.confirmed,
      approvedBy: approval?.by,
      arguments: config.AUDIT_ARGUMENTS ? show(request.arguments) : undefined,
    };
    const line = stringifyJson(secrets.maskData(copyJson(entry)));
    try {
      this.#append(line);
    } catch {
      // A full disk must not turn a call that has run into a failure that invites a repeat.
      host.log(line);
    }
  }
}
