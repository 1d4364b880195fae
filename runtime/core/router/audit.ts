// The audit log: a JSON line before each write is sent, and one when a write or a refusal ends.
import type { AuditRecord, Call, Caller, Interceptor } from '../call.js';
import type { Config } from '../config/config.js';
import { CapsmithError, isRefusal } from '../error.js';
import type { Host } from '../host.js';
import { copyJson, stringifyJson } from '../json.js';
import type { Secrets } from '../secrets/secrets.js';

/** As much of a call as is known. A request with no accepted token has no caller. */
export type RefusedRequest = Pick<Call, 'surface' | 'confirmed'> &
  Partial<Pick<Call, 'id' | 'arguments'>> & { caller?: Pick<Caller, 'name'> };

type WriteLine = (request: RefusedRequest, fields: { outcome: string }) => void;

const MAX_ID_LENGTH = 200;

class OpenRecord implements AuditRecord {
  mutates = false;
  readonly #request: RefusedRequest;
  readonly #write: WriteLine;
  readonly #openedAt = performance.now();
  /** Joins the two lines of a write. */
  #callId: string | undefined;

  constructor(request: RefusedRequest, write: WriteLine) {
    this.#request = request;
    this.#write = write;
  }

  start(): void {
    if (!this.mutates || this.#callId) return;
    this.#callId = crypto.randomUUID();
    const fields = { outcome: 'started', callId: this.#callId };
    this.#write(this.#request, fields);
  }

  close(error?: CapsmithError): void {
    if (!this.mutates && !(error && isRefusal(error))) return;
    const durationMs = Math.round(performance.now() - this.#openedAt);
    const fields = { outcome: error?.code ?? 'ok', callId: this.#callId, durationMs };
    this.#write(this.#request, fields);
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
  readonly #secrets: Secrets;
  readonly #host: Host;
  readonly #append: (line: string) => void;

  constructor({ AUDIT_LOG: target, AUDIT_ARGUMENTS }: Config, secrets: Secrets, host: Host) {
    this.isOn = target !== undefined;
    this.#withArguments = AUDIT_ARGUMENTS;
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
    return new OpenRecord(request, this.#write);
  }

  readonly #write: WriteLine = (request, fields) => {
    if (!this.isOn) return;
    const entry = {
      time: new Date().toISOString(),
      caller: request.caller?.name ?? 'anonymous',
      surface: request.surface,
      capability: request.id && this.#secrets.mask(request.id).slice(0, MAX_ID_LENGTH),
      ...fields,
      confirmed: request.confirmed,
      // Arguments that were refused for their size or depth are not fit to be written.
      arguments:
        this.#withArguments && fields.outcome !== 'too_large' ? request.arguments : undefined,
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
