// What passes between the runtime and a sandbox that runs a script. Only text and numbers cross.

export interface ScriptFailure {
  message: string;
  line?: number;
  /** The error's code, if a call's failure was the cause. */
  code?: string;
}

/** What a script's random numbers and times come from. A repeat of it is given the same. */
export interface Chance {
  seed: string;
  /** What its clock has shown, in order. */
  times: number[];
}

/** Something that the script waits for. It is answered by a Settlement of the same number. */
export type ScriptRequest = { number: number; line?: number } & (
  | {
      type: 'call';
      /** The names after `api`, joined by dots. */
      path: string;
      /** JSON. */
      arguments: string;
      /** The arguments that were given as `undefined`. */
      unset: string[];
    }
  | { type: 'sleep'; ms: number }
  /** Asks for the bytes of a downloaded file, in base64. */
  | { type: 'read'; handle: string }
);

export type ScriptEvent =
  | ScriptRequest
  | { type: 'clearTimer'; number: number }
  | { type: 'return'; json: string | undefined }
  | { type: 'throw'; failure: ScriptFailure }
  /** The script has looked into the stand-in for the result of a call that was not sent. */
  | { type: 'useStandIn'; path: string; line?: number };

/** The script has run as far as it can. */
export interface Turn {
  events: ScriptEvent[];
  /** What its clock has shown meanwhile. */
  times: number[];
  /** One that nothing has handled so far. */
  rejection?: ScriptFailure;
}

export interface Answer {
  /** Any number of `page` answers come before the `list` that ends them. */
  kind: 'data' | 'error' | 'textFile' | 'standIn' | 'page' | 'list';
  json: string;
}

export type Settlement = Answer & { number: number };

/** Each is answered by one turn. */
export type Input = ({ code: string } & Chance) | Settlement;
