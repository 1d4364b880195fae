// What plug-ins may add to the CLI. It imports no code of Node's, so any plug-in may load it.
import type { Call } from '../core/call.js';
import type { Context } from '../core/context.js';
import { type Around, Hook } from '../core/keys.js';
import type { Flag, OwnValues } from './flags.js';
import type { Menu } from './menu.js';

export interface Invocation {
  context: Context;
  menu: Menu;
  /** The words after the command's path. */
  operands: string[];
  own: OwnValues;
  /** Those of the command's `flags`. */
  values: Record<string, unknown>;
  entryFile: string;
}

/** A command that stands for none of the app's capabilities. */
export interface OwnCommand {
  /** Such as `doctor` or `mcp revoke`. */
  path: string;
  /** Without it, the command is not listed, and every word after it is an operand. */
  summary?: string;
  /** For its help page: what follows the path, in general and in a working call. */
  usage?: string;
  example?: string;
  /** The words of which one must follow the path. */
  choices?: readonly string[];
  /** How many free words may follow the path. */
  maxOperands?: number;
  flags?: Flag[];
  /** Whether it heeds `--dry-run`, which is otherwise refused. */
  hasDryRun?: true;
  /** A number that it gives is the exit code. */
  run(invocation: Invocation): Promise<unknown>;
}

/** One run of a capability's command. */
export interface CommandRun {
  /** With `--yes` it is `confirmed`. */
  call: Call;
  /** Such as `issue comment create`. */
  path: string;
  /** What the help page warns of, such as "destructive". It is empty for most commands. */
  warning: string;
  /** How to give `--yes` to this command, for a message. */
  yesFlag: string;
  /** Asks for a yes or no, until `signal` aborts. It is absent without a terminal. */
  ask?: (question: string, signal?: AbortSignal) => Promise<boolean>;
}

/** Around a command's call and the printing of its result. A dry run does not pass here. */
export const COMMAND_RUNS = new Hook<Around<(run: CommandRun) => Promise<void>>>();
/** Lays data out for reading. `omission` says what a summary left out, and how to get it. */
export const TABLES = new Hook<
  (
    data: unknown,
    width: number,
    maySummarise: boolean,
  ) => Promise<{ text: string; omission?: string }>
>();
export const OWN_COMMANDS = new Hook<OwnCommand>();

/** A credential that is kept on this machine, and stands for some of an API's variables. */
export interface StoredCredential {
  api: string;
  variables: string[];
  /** Says whose it is, or nothing if it is gone. Throws if it no longer works. */
  describe(): Promise<string | undefined>;
}

export const STORED_CREDENTIALS = new Hook<() => Promise<StoredCredential[]>>();

export const listStoredCredentials = async (context: Context): Promise<StoredCredential[]> =>
  (await Promise.all(context.provided(STORED_CREDENTIALS).map((list) => list()))).flat();
