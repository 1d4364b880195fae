// The one error type, with a closed set of codes.

const HTTP_STATUS = {
  invalid_arguments: 400,
  unauthenticated: 401,
  subscription_refused: 402,
  forbidden: 403,
  confirmation_required: 403,
  unknown_capability: 404,
  not_found: 404,
  conflict: 409,
  would_erase: 409,
  too_large: 413,
  overloaded: 429,
  cancelled: 499,
  internal: 500,
  misconfigured: 500,
  api_error: 502,
  api_unreachable: 502,
  unavailable: 503,
  timeout: 504,
} as const;

export type ErrorCode = keyof typeof HTTP_STATUS;

export const isErrorCode = (code: unknown): code is ErrorCode =>
  typeof code === 'string' && Object.hasOwn(HTTP_STATUS, code);

const REFUSALS: readonly ErrorCode[] = [
  'invalid_arguments',
  'unauthenticated',
  'subscription_refused',
  'forbidden',
  'confirmation_required',
  'unknown_capability',
  'would_erase',
  'too_large',
  'overloaded',
];

/** Whether the app turned the call away, as opposed to trying it and failing. */
export const isRefusal = ({ code }: CapsmithError): boolean => REFUSALS.includes(code);

/** For a person or a model. Code reads `writeOutcome`, and never these words. */
export const WRITE_NOTES = {
  done: 'The write was done and must not be repeated.',
  unknown: 'The outcome is unknown: the write may have been done. Check before repeating it.',
} as const;

export type WriteOutcome = keyof typeof WRITE_NOTES;

export type ErrorFields = Partial<
  Pick<
    CapsmithError,
    | 'code'
    | 'message'
    | 'apiStatus'
    | 'retryAfterSeconds'
    | 'writeOutcome'
    | 'writeNote'
    | 'details'
  >
>;

export class CapsmithError extends Error {
  override readonly name = 'CapsmithError';
  readonly code: ErrorCode;
  /** The status that the API answered with, for `api_error`. */
  readonly apiStatus: number | undefined;
  /** How long to wait before trying again, where that is known. */
  declare retryAfterSeconds?: number;
  /** What became of a write that may have taken effect. Absent if nothing was written. */
  declare readonly writeOutcome?: WriteOutcome;
  /** The part of the message that says so. It is kept when the API's words must be left out. */
  declare readonly writeNote?: string;
  /** JSON data for the caller. It is withheld and masked as a result is. */
  declare readonly details?: unknown;

  /**
   * `message` gives the cause and the way to mend it. It carries no `cause`, which could hold a
   * secret.
   */
  constructor(code: ErrorCode, message: string, apiStatus?: number) {
    super(message);
    this.code = code;
    this.apiStatus = apiStatus;
  }

  /** A copy with some fields changed. It keeps all the others, and any StateKey's state. */
  with({ message = this.message, ...changes }: ErrorFields): CapsmithError {
    return Object.assign(new CapsmithError(this.code, message), this, changes);
  }

  /** A copy that says what became of the write, as data and on the message's last line. */
  afterWrite(
    writeOutcome: WriteOutcome,
    writeNote: string = WRITE_NOTES[writeOutcome],
  ): CapsmithError {
    // `overloaded` invites a caller to try again, which a write that went out must not do.
    const code = this.code === 'overloaded' ? 'timeout' : this.code;
    return this.with({ code, message: `${this.message}\n${writeNote}`, writeOutcome, writeNote });
  }

  /**
   * The action API's status. An API's 401, 403 or 407 is about our credential, not the caller's, so
   * it stays a 502.
   */
  get httpStatus(): number {
    const status = this.apiStatus ?? 0;
    return status >= 400 && status < 500 && ![401, 403, 407].includes(status)
      ? status
      : HTTP_STATUS[this.code];
  }

  static from(error: unknown): CapsmithError {
    if (error instanceof CapsmithError) return error;
    const { name, code, message } = Object(error) as Partial<CapsmithError>;
    // A handler's package may bring its own copy of this class.
    if (name === 'CapsmithError' && isErrorCode(code))
      return Object.assign(new CapsmithError(code, `${message}`), error);
    return new CapsmithError('internal', message ?? String(error));
  }
}

/** What became of a write that failed. A crash may have come before it or after it. */
export const getOutcome = ({ code, writeOutcome }: CapsmithError): WriteOutcome | 'not done' =>
  writeOutcome ?? (code === 'internal' ? 'unknown' : 'not done');
