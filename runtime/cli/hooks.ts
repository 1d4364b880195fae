// What plug-ins may add to the CLI. It imports no code of Node's, so any plug-in may load it.
import type { Context } from '../core/context.js';
import { Hook } from '../core/keys.js';
import type { OwnValues } from './flags.js';
import type { Menu } from './menu.js';

export interface Invocation {
  context: Context;
  menu: Menu;
  /** The words after the command's path. Only a command with `flags` finds flags among them. */
  operands: string[];
  own: OwnValues;
  entryFile: string;
}

/** A command that stands for none of the app's capabilities. */
export interface OwnCommand {
  /** Such as `doctor` or `mcp revoke`. */
  path: string;
  /** Without it, the command is not listed. */
  summary?: string;
  /** For its help page: what follows the path, in general and in a working call. */
  usage?: string;
  example?: string;
  /** The words of which one must follow the path. */
  choices?: readonly string[];
  /** How many free words may follow the path. */
  maxOperands?: number;
  /** The flags that it reads by itself, each with what it is for. */
  flags?: [flag: string, description: string][];
  /** A number that it gives is the exit code. */
  run(invocation: Invocation): Promise<unknown>;
}

export const OWN_COMMANDS = new Hook<OwnCommand>('own commands');
