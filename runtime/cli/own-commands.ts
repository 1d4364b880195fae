// What the CLI does with words that name no capability: the app's own commands, and menus.
import type { Context } from '../core/context.js';
import { readFlags, readOwnValues, refuseUnknownFlag } from './arguments.js';
import { menuHelp } from './help.js';
import { OWN_COMMANDS, type OwnCommand } from './hooks.js';
import { type Menu, PATH_LENGTH } from './menu.js';
import { scan } from './scan.js';
import { note, print } from './terminal.js';
import { usageError } from './usage.js';

/** A domain may be named like a command, and words that lead into it stay its own. */
async function findCommand(
  context: Context,
  menu: Menu,
  words: string[],
): Promise<OwnCommand | undefined> {
  const typed = `${words.join(' ')} `;
  const command = context.provided(OWN_COMMANDS).find(({ path }) => typed.startsWith(`${path} `));
  const name = command?.path.split(' ') ?? [];
  if (!command || (await menu.shown(name)).length === 0) return command;
  const { maxOperands = 0 } = command;
  const operands = words.length - name.length;
  const isDomains =
    operands > maxOperands ||
    (operands === 0 ? maxOperands > 0 : (await menu.shown(words)).length > 0);
  return isDomains ? undefined : command;
}

/** A number that it gives is the exit code. */
export async function runOwn(
  context: Context,
  menu: Menu,
  words: string[],
  entryFile: string,
): Promise<unknown> {
  const typed = scan(words).operands.slice(0, PATH_LENGTH);
  const command = await findCommand(context, menu, typed);
  const path = command?.path.split(' ') ?? typed;
  const invocation = { context, menu, entryFile, own: {}, values: {} };
  if (command && !command.summary) return command.run({ ...invocation, operands: words.slice(1) });

  const { flags = [], choices, maxOperands = choices ? 1 : 0 } = command ?? {};
  await menu.check(choices ? typed : path);
  const line = scan(words, flags, path.length);
  const { operands } = line;
  const own = await readOwnValues(line);
  if (own.help) return print(await menuHelp(context, menu, path));
  if (own.version) return print(`${context.app.version}\n`);
  refuseUnknownFlag(line, command && flags);
  // A stray word is not shown, since after `login` it is likely to be a token.
  if (operands.length > maxOperands)
    throw usageError(`"${path.join(' ')}" takes ${maxOperands ? 'one word' : 'no further words'}.`);
  if (!command || (choices && operands.length === 0)) {
    note((await menuHelp(context, menu, path)).trimEnd());
    return 2;
  }
  // Ignoring one of these would do more, or give something else, than was asked.
  const unheeded = command.hasDryRun ? ['all', 'jmespath'] : ['all', 'jmespath', 'dry-run'];
  const refused = line.uses.find(({ flag }) => unheeded.includes(flag.flag));
  if (refused) throw usageError(`"${command.path}" takes no --${refused.flag.flag}.`);
  return command.run({ ...invocation, operands, own, values: await readFlags(flags, line.uses) });
}
