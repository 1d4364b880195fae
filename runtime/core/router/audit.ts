// The audit log: a JSON line before each write is sent, and one at the end of each write, each
// refusal, and each read that the policy or a person had a say in.
import type {
  Approval,
  AuditRecord,
  Call,
  Caller,
  Interceptor,
  RoutedCall,
  Verdict,
} from '../call.js';
import type { Config } from '../config/config.js';
import { CapsmithError, isRefusal } from '../error.js';
import type { Host } from '../host.js';
import { copyJson, stringifyJson } from '../json.js';
import type { Secrets } from '../secrets/secrets.js';

/** As much of a call as is known. A request with no accepted token has no caller. */
export type RefusedRequest = Pick<Call, 'surface' | 'confirmed'> &
  Partial<Pick<Call, 'id' | 'arguments'>> & { caller?: Pick<Caller, 'name'> };

type Conceal = (values: unknown) => unknown;
type WriteLine = (request: RefusedRequest, fields: { outcome: string }, conceal: Conceal) => void;

const MAX_ID_LENGTH = 200;

/** The path's arguments, which say what record a call touches. */
function nameRecord({ capability, arguments: values }: RoutedCall): object | undefined {
  const named = (capability.endpoint?.parameters ?? []).flatMap(({ in: place, argument = '' }) => {
    const value = place === 'path' ? values?.[argument] : undefined;
    return value === undefined ? [] : [[argument, value]];
  });
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}

class OpenRecord implements AuditRecord {
  call?: RoutedCall;
  verdict?: Verdict;
  approval?: Approval;
  conceal: Conceal = (values) => values;
  readonly #request: RefusedRequest;
  readonly #write: WriteLine;
  readonly #logsReads: boolean;
  readonly #openedAt = performance.now();
  /** Joins the two lines of a write. */
  #callId: string | undefined;

  constructor(request: RefusedRequest, write: WriteLine, logsReads: boolean) {
    this.#request = request;
    this.#write = write;
    this.#logsReads = logsReads;
  }

  start(): void {
    if (!this.call?.capability.mutates || this.call.dryRun || this.#callId) return;
    this.#callId = crypto.randomUUID();
    this.#log('started');
  }

  close(error?: CapsmithError): void {
    const { call, verdict } = this;
    const isNotable =
      this.#logsReads ||
      call?.capability.mutates ||
      call?.capability.risk === 'high' ||
      verdict?.waits;
    if ((error && isRefusal(error)) || (isNotable && !call?.dryRun))
      this.#log(error?.code ?? 'ok', Math.round(performance.now() - this.#openedAt));
  }

  #log(outcome: string, durationMs?: number): void {
    const { call, verdict, approval } = this;
    const fields = {
      outcome,
      callId: this.#callId,
      durationMs,
      record: call && outcome !== 'too_large' ? this.conceal(nameRecord(call)) : undefined,
      policy: verdict?.entry ?? (verdict?.waits === 'risk' ? 'high risk' : verdict?.waits),
      confirmed: approval ? true : this.#request.confirmed,
      approvedBy: approval?.by,
    };
    this.#write(this.#request, fields, this.conceal);
  }
}

/** The last step before a call is carried out, so a process that is killed leaves its trace. */
export const recordStart: Interceptor = (next) => (call) => {
  call.record.start();
  return next(call);
};

export class AuditLog {
  /**
   * Without AUDIT_LOG only a server writes: a command's stderr is its user's, a library's its
   * host's.
   */
  isOn: boolean;
  readonly #withArguments: boolean;
  readonly #logsReads: boolean;
  readonly #secrets: Secrets;
  readonly #host: Host;
  readonly #append: (line: string) => void;

  constructor(
    { AUDIT_LOG: target, AUDIT_ARGUMENTS, AUDIT_READS }: Config,
    secrets: Secrets,
    host: Host,
  ) {
    this.isOn = target !== undefined;
    this.#withArguments = AUDIT_ARGUMENTS;
    this.#logsReads = AUDIT_READS;
    this.#secrets = secrets;
    this.#host = host;
    try {
      this.#append = !target || target === 'stderr' ? host.log : host.openLogFile(target);
    } catch (error) {
      const { message } = CapsmithError.from(error);
      throw new CapsmithError('misconfigured', `AUDIT_LOG cannot be opened: ${message}`);
    }
  }

  open(request: RefusedRequest): AuditRecord {
    return new OpenRecord(request, this.#write, this.#logsReads);
  }

  readonly #write: WriteLine = (request, fields, conceal) => {
    if (!this.isOn) return;
    const entry = {
      time: new Date().toISOString(),
      caller: request.caller?.name ?? 'anonymous',
      surface: request.surface,
      capability: request.id && this.#secrets.mask(request.id).slice(0, MAX_ID_LENGTH),
      ...fields,
      // Arguments that were refused for their size or depth are not fit to be written.
      arguments:
        this.#withArguments && fields.outcome !== 'too_large'
          ? conceal(request.arguments)
          : undefined,
    };
    const line = stringifyJson(this.#secrets.maskData(copyJson(entry)));
    try {
      this.#append(line);
    } catch {
      // A full disk must not turn a call that has run into a failure that invites a repeat.
      this.#host.log(line);
    }
  };
}
