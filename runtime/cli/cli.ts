// A built app's CLI: finds what the words ask for, and turns the outcome into an exit code.
import type { Call } from '../core/call.js';
import { isWithinAccess } from '../core/catalog.js';
import { CapsmithError, type ErrorCode } from '../core/error.js';
import type { Runtime } from '../runtime.js';
import { readArguments, readOwnValues, refuseUnknownFlags } from './arguments.js';
import { printClientConfig } from './client-config.js';
import { complete, completionScript } from './completion.js';
import { doctor } from './doctor.js';
import { type OwnValues, takesFile } from './flags.js';
import { commandHelp, menuHelp } from './help.js';
import { type Entry, Menu } from './menu.js';
import { runCommand } from './run.js';
import { type CommandLine, scanArguments, scanPath } from './scan.js';
import { note, print, ReaderGone } from './terminal.js';
import { usageError } from './usage.js';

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
  if (!isWithinAccess(capability, runtime.access)) await runtime.call({ ...call, dryRun: true });
  const tokens = [...before, ...scanArguments(rest, command.arguments)];
  const own = await readOwnValues(tokens);
  if (own.help) return print(commandHelp(runtime.app, entry));
  if (own.version) return print(`${runtime.app.version}\n`);
  refuseUnknownFlags(tokens, command.arguments);
  const values = await readArguments(command, tokens);
  const hasFiles = command.arguments.some((flag) => takesFile(flag) && flag.argument in values);
  const openFile = hasFiles ? (await import('./uploads.js')).openNamedFile : undefined;
  await runCommand(runtime, entry, { ...call, arguments: values, openFile }, own);
}

/** Gives the exit code, or nothing if `path` stops short of a command. */
async function runOwnCommand(
  runtime: Runtime,
  path: string[],
  own: OwnValues,
  entryFile: string,
): Promise<number | undefined> {
  const [first, second, third] = path;
  if (first === 'doctor') return doctor(runtime, own);
  if (first === 'mcp' && second && second !== 'config')
    return (await import('./sign-ins.js')).manageSignIns(runtime, path.slice(1), own);
  if (first === 'completion' && second) await print(completionScript(second, runtime.app.name));
  else if (first === 'mcp' && third) await printClientConfig(runtime, third, entryFile);
  else return undefined;
  return 0;
}

async function runOther(
  runtime: Runtime,
  menu: Menu,
  { path, before, rest }: CommandLine,
  entryFile: string,
): Promise<number> {
  // An unknown flag's value has been taken for a part of the path.
  refuseUnknownFlags(before);
  // The word after `mcp revoke` is a name, and not a command.
  await menu.check(path[0] === 'mcp' && path[1] === 'revoke' ? path.slice(0, 2) : path);
  const tokens = [...before, ...scanArguments(rest, [])];
  const own = await readOwnValues(tokens);
  if (own.help || own.version) {
    await print(own.help ? await menuHelp(runtime.app, menu, path) : `${runtime.app.version}\n`);
    return 0;
  }
  refuseUnknownFlags(tokens);
  if (tokens.some(({ kind }) => kind === 'positional'))
    throw usageError(`"${path.join(' ')}" takes no further words.`);
  const code = await runOwnCommand(runtime, path, own, entryFile);
  if (code === undefined) note((await menuHelp(runtime.app, menu, path)).trimEnd());
  return code ?? 2;
}

/** A further word leads to a command, where a domain has the name `login` or `logout`. */
async function signInCommandIn(
  menu: Menu,
  [first, ...rest]: string[],
): Promise<'login' | 'logout' | undefined> {
  if (first !== 'login' && first !== 'logout') return undefined;
  if (rest.includes('--help') || rest.includes('-h')) return undefined;
  const hasWord = rest[0] !== undefined && !rest[0].startsWith('-');
  return hasWord && (await menu.shown([first])).length > 0 ? undefined : first;
}

export async function runCli(
  runtime: Runtime,
  words: string[],
  entryFile: string,
): Promise<number> {
  const { name } = runtime.app;
  const menu = new Menu(runtime);
  const line = scanPath(words);
  const entry = await menu.find(line.path);
  const signIn = await signInCommandIn(menu, words);
  try {
    if (words[0] === '__complete') await print(await complete(menu, words.slice(1)));
    else if (entry) await runCapability(runtime, entry, line);
    else if (signIn) await (await import('./login/login.js'))[signIn](runtime, words.slice(1));
    else return await runOther(runtime, menu, line, entryFile);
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
