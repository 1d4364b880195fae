// A built app's CLI: finds what the words ask for, and turns the outcome into an exit code.

import type { Call } from '../core/call.js';
import { isWithinAccess } from '../core/catalog.js';
import type { Context } from '../core/context.js';
import { CapsmithError, type ErrorCode } from '../core/error.js';
import { OPEN_FILE } from '../core/files.js';
import { readArguments, readOwnValues, refuseUnknownFlag } from './arguments.js';
import { takesFile } from './flags.js';
import { commandHelp } from './help.js';
import { type Entry, Menu } from './menu.js';
import { runOwn } from './own-commands.js';
import { runCommand } from './run.js';
import type { CommandLine } from './scan.js';
import { note, print, ReaderGone } from './terminal.js';
import { openNamedFile } from './uploads.js';

const WRONG_USAGE: readonly ErrorCode[] = [
  'invalid_arguments',
  'unknown_capability',
  'confirmation_required',
];

async function runCapability(context: Context, entry: Entry, line: CommandLine): Promise<void> {
  const { command, capability } = entry;
  const call: Call = { id: command.id, arguments: {}, caller: context.localCaller, surface: 'cli' };
  // The router words the refusal and records it, before any file is read or question asked.
  if (!isWithinAccess(capability, context.config.MCP_ACCESS))
    await context.call({ ...call, dryRun: true });
  const own = await readOwnValues(line);
  if (own.help && (await context.listBarred(call.caller)).has(call.id))
    throw new CapsmithError('forbidden', `The policy denies "${command.path}".`);
  if (own.help) return print(commandHelp(context.app, entry));
  if (own.version) return print(`${context.app.version}\n`);
  refuseUnknownFlag(line, command.arguments);
  const values = await readArguments(command, line);
  const hasFiles = command.arguments.some((flag) => takesFile(flag) && flag.argument in values);
  const openFile = hasFiles ? openNamedFile : undefined;
  await runCommand(context, entry, OPEN_FILE.with({ ...call, arguments: values }, openFile), own);
}

/** Gives the exit code. */
export async function runCli(
  context: Context,
  words: string[],
  entryFile: string,
): Promise<number> {
  const { name } = context.app;
  const menu = new Menu(context);
  const { line, entry } = await menu.resolve(words);
  try {
    const code = await (entry
      ? runCapability(context, entry, line)
      : runOwn(context, menu, words, entryFile));
    return typeof code === 'number' ? code : 0;
  } catch (thrown) {
    if (thrown instanceof ReaderGone) return 0;
    const { code, message } = CapsmithError.from(thrown);
    note(`${name}: ${context.secrets.mask(message)}`);
    if (code === 'invalid_arguments')
      note(`See "${name} help${entry ? ` ${entry.command.path}` : ''}".`);
    return WRONG_USAGE.includes(code) ? 2 : 1;
  }
}
