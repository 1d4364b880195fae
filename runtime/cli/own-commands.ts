// What the CLI does with words that name no capability: the app's own commands, and menus.
import type { Runtime } from '../runtime.js';
import { readOwnValues, refuseUnknownFlags } from './arguments.js';
import { complete, completionScript } from './completion.js';
import type { OwnValues } from './flags.js';
import { menuHelp } from './help.js';
import { CLIENTS, type Menu, SHELLS } from './menu.js';
import { Output } from './output.js';
import { scanArguments, scanPath } from './scan.js';
import { note, print } from './terminal.js';
import { usageError } from './usage.js';

interface Invocation {
  runtime: Runtime;
  menu: Menu;
  /** The words after the command's name, without flags. */
  operands: string[];
  own: OwnValues;
  entryFile: string;
}

interface OwnCommand {
  /** How many words may follow it that are not commands. */
  maxOperands?: number;
  run(invocation: Invocation): Promise<unknown>;
}

const manageSignIns = (action: string, maxOperands = 0): OwnCommand => ({
  maxOperands,
  run: async ({ runtime, operands, own }) =>
    (await import('./sign-ins.js')).manageSignIns(runtime, [action, ...operands], own),
});

/** By their words. One that gives a number gives the exit code. */
const COMMANDS = new Map<string, OwnCommand>(
  Object.entries({
    doctor: { run: async ({ runtime, own }) => (await import('./doctor.js')).doctor(runtime, own) },
    search: {
      maxOperands: Number.POSITIVE_INFINITY,
      run: async ({ runtime, menu, operands, own }) =>
        (await import('./search.js')).search(runtime, menu, operands, own),
    },
    script: {
      maxOperands: 1,
      async run({ runtime, operands: [file], own }) {
        if (!file) throw usageError('Give the file of the script, or - for standard input.');
        await (await import('./script.js')).runScriptFile(runtime, file, own);
      },
    },
    skill: {
      async run({ runtime, menu, own, entryFile }) {
        const text = await (await import('./skill.js')).skillOf(runtime, menu, entryFile);
        await new Output(own).result({ kind: 'text', text });
      },
    },
    'mcp sign-ins': manageSignIns('sign-ins'),
    'mcp revoke': manageSignIns('revoke', 1),
    'mcp revoke-all': manageSignIns('revoke-all'),
  } satisfies Record<string, OwnCommand>),
);
for (const shell of SHELLS)
  COMMANDS.set(`completion ${shell}`, {
    run: ({ runtime }) => print(completionScript(shell, runtime.app.name)),
  });
for (const client of CLIENTS)
  COMMANDS.set(`mcp config ${client}`, {
    run: async ({ runtime, entryFile }) =>
      (await import('./client-config.js')).printClientConfig(runtime, client, entryFile),
  });

/** A domain may be named `search` or `script`, and words that lead into it stay its own. */
async function findCommand(menu: Menu, path: string[]): Promise<[string[], OwnCommand] | []> {
  const words = [1, 2, 3].map((count) => path.slice(0, count));
  const name = words.find((each) => COMMANDS.has(each.join(' '))) ?? [];
  const command = COMMANDS.get(name.join(' '));
  if (!command) return [];
  const { maxOperands = 0 } = command;
  if ((await menu.shown(name)).length === 0) return [name, command];
  const operands = path.length - name.length;
  const isDomains =
    operands > maxOperands ||
    (operands === 0 ? maxOperands > 0 : (await menu.shown(path)).length > 0);
  return isDomains ? [] : [name, command];
}

/**
 * `login` and `logout` read flags of their own. A further word leads into a domain of that name.
 */
async function signInCommandIn(
  menu: Menu,
  [first, ...rest]: string[],
): Promise<'login' | 'logout' | undefined> {
  if (first !== 'login' && first !== 'logout') return undefined;
  if (rest.includes('--help') || rest.includes('-h')) return undefined;
  const hasWord = rest[0] !== undefined && !rest[0].startsWith('-');
  return hasWord && (await menu.shown([first])).length > 0 ? undefined : first;
}

/** Gives the exit code. */
export async function runOwn(
  runtime: Runtime,
  menu: Menu,
  words: string[],
  entryFile: string,
): Promise<number> {
  if (words[0] === '__complete') return print(await complete(menu, words.slice(1))).then(() => 0);
  const signIn = await signInCommandIn(menu, words);
  if (signIn) {
    await (await import('./login/login.js'))[signIn](runtime, words.slice(1));
    return 0;
  }
  const { path, before, rest } = scanPath(words);
  // An unknown flag's value has been taken for a part of the path.
  refuseUnknownFlags(before);
  const [name = path, command] = await findCommand(menu, path);
  await menu.check(name);
  const tokens = [...before, ...scanArguments(rest, [])];
  const own = await readOwnValues(tokens);
  if (own.help || own.version) {
    await print(own.help ? await menuHelp(runtime.app, menu, name) : `${runtime.app.version}\n`);
    return 0;
  }
  refuseUnknownFlags(tokens);
  const operands = [
    ...path.slice(name.length),
    ...tokens.flatMap((token) => (token.kind === 'positional' ? token.text : [])),
  ];
  const { maxOperands = 0 } = command ?? {};
  if (operands.length > maxOperands)
    throw usageError(`"${name.join(' ')}" takes ${maxOperands ? 'one word' : 'no further words'}.`);
  if (!command) {
    note((await menuHelp(runtime.app, menu, name)).trimEnd());
    return 2;
  }
  const code = await command.run({ runtime, menu, operands, own, entryFile });
  return typeof code === 'number' ? code : 0;
}
