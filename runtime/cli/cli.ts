// A built app's CLI: finds what the words ask for, and turns the outcome into an exit code.
import type { Call } from '../core/call.js';
import { isWithinAccess } from '../core/catalog.js';
import { CapsmithError, type ErrorCode } from '../core/error.js';
import type { Runtime } from '../runtime.js';
import { readArguments, readOwnValues, refuseUnknownFlags } from './arguments.js';
import { takesFile } from './flags.js';
import { type Entry, Menu } from './menu.js';
import { runCommand } from './run.js';
import { type CommandLine, scanArguments } from './scan.js';
import { note, print, ReaderGone } from './terminal.js';

const WRONG_USAGE: readonly ErrorCode[] = [
  'invalid_arguments',
  'unknown_capability',
  'confirmation_required',
];

async function runCapability(
  runtime: Runtime,
  entry: Entry,
  { before, rest }: CommandLine,
): Promise<void> {
  const { command, capability } = entry;
  const call: Call = { id: command.id, arguments: {}, caller: runtime.localCaller, surface: 'cli' };
  // The router words the refusal and records it, before any file is read or question asked.
  if (!isWithinAccess(capability, runtime.config.MCP_ACCESS))
    await runtime.call({ ...call, dryRun: true });
  const tokens = [...before, ...scanArguments(rest, command.arguments)];
  const own = await readOwnValues(tokens);
  if (own.help) return print((await import('./help.js')).commandHelp(runtime.app, entry));
  if (own.version) return print(`${runtime.app.version}\n`);
  refuseUnknownFlags(tokens, command.arguments);
  const values = await readArguments(command, tokens);
  const hasFiles = command.arguments.some((flag) => takesFile(flag) && flag.argument in values);
  const openFile = hasFiles ? (await import('./uploads.js')).openNamedFile : undefined;
  await runCommand(runtime, entry, { ...call, arguments: values, openFile }, own);
}

export async function runCli(
  runtime: Runtime,
  words: string[],
  entryFile: string,
): Promise<number> {
  const { name } = runtime.app;
  const menu = new Menu(runtime);
  const { line, entry } = await menu.resolve(words);
  try {
    if (!entry)
      return await (await import('./own-commands.js')).runOwn(runtime, menu, words, entryFile);
    await runCapability(runtime, entry, line);
    return 0;
  } catch (thrown) {
    if (thrown instanceof ReaderGone) return 0;
    const { code, message } = CapsmithError.from(thrown);
    note(`${name}: ${runtime.secrets.mask(message)}`);
    if (code === 'invalid_arguments')
      note(`See "${name} help${entry ? ` ${entry.command.path}` : ''}".`);
    return WRONG_USAGE.includes(code) ? 2 : 1;
  } finally {
    await runtime.close();
  }
}
