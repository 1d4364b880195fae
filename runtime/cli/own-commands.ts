// What the CLI does with words that name no capability: the app's own commands, and menus.
import type { Context } from '../core/context.js';
import { readOwnValues, refuseUnknownFlags } from './arguments.js';
import { menuHelp } from './help.js';
import { OWN_COMMANDS, type OwnCommand } from './hooks.js';
import type { Menu } from './menu.js';
import { scanArguments, scanPath } from './scan.js';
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

/** Gives the exit code. */
export async function runOwn(
  context: Context,
  menu: Menu,
  words: string[],
  entryFile: string,
): Promise<number> {
  const run = async (command: OwnCommand, operands: string[], own = {}): Promise<number> => {
    const code = await command.run({ context, menu, operands, own, entryFile });
    return typeof code === 'number' ? code : 0;
  };
  const firstFlag = words.findIndex((word) => word.startsWith('-'));
  const leading = await findCommand(
    context,
    menu,
    firstFlag < 0 ? words : words.slice(0, firstFlag),
  );
  const wantsHelp = leading?.summary && (words.includes('--help') || words.includes('-h'));
  if (leading?.flags && !wantsHelp)
    return run(leading, words.slice(leading.path.split(' ').length));

  const { path, before, rest } = scanPath(words);
  // An unknown flag's value has been taken for a part of the path.
  refuseUnknownFlags(before);
  const command = await findCommand(context, menu, path);
  const name = command?.path.split(' ') ?? path;
  await menu.check(command?.choices ? path : name);
  const tokens = [...before, ...scanArguments(rest, [])];
  const own = await readOwnValues(tokens);
  if (own.help || own.version) {
    await print(own.help ? await menuHelp(context, menu, name) : `${context.app.version}\n`);
    return 0;
  }
  refuseUnknownFlags(tokens);
  const operands = [
    ...path.slice(name.length),
    ...tokens.flatMap((token) => (token.kind === 'positional' ? token.text : [])),
  ];
  const { choices, maxOperands = choices ? 1 : 0 } = command ?? {};
  if (operands.length > maxOperands)
    throw usageError(`"${name.join(' ')}" takes ${maxOperands ? 'one word' : 'no further words'}.`);
  if (command && !(choices && operands.length === 0)) return run(command, operands, own);
  note((await menuHelp(context, menu, name)).trimEnd());
  return 2;
}
