// What passes between the runtime and a sandbox that runs a script. Only text and numbers cross.

export interface ScriptFailure {
  message: string;
  line?: number;
  /** The error's code, if a call's failure was the cause. */
  code?: string;
}

/**
 * Something that the script waits for. The runtime answers with a Settlement of the same number.
 */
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
  | { type: 'return'; json: string | undefined }
  | { type: 'throw'; failure: ScriptFailure }
  /** In a preview, the script used the result of a write that was not sent. */
  | { type: 'halt'; path: string; line?: number };

export type SandboxMessage =
  | { type: 'log'; text: string }
  /** The script has run as far as it can. `rejection` is one that nothing has handled so far. */
  | { type: 'turn'; events: ScriptEvent[]; rejection?: ScriptFailure };

export interface Settlement {
  number: number;
  kind: 'data' | 'error' | 'unsent';
  json: string;
}

/** Starting it, and each settlement, is answered by one turn. */
export interface ScriptSandbox {
  settle(settlement: Settlement): void;
  /** Ends the script, even in the middle of a turn. Nothing of it is kept. */
  close(): void;
}

export type StartSandbox = (
  code: string,
  onMessage: (message: SandboxMessage) => void,
) => Promise<ScriptSandbox>;
