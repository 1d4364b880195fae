// Help for the app, a domain, a resource and a command. Each page ends with an example.

import type { AppDeclarations } from '../core/app.js';
import type { Group } from '../core/config/variables.js';
import type { Context } from '../core/context.js';
import type { ValueType } from '../core/declarations.js';
import { openPositionals } from './arguments.js';
import { type Flag, isSwitch, isTaken, listFlagNames, OWN_FLAGS, spellFlag } from './flags.js';
import { OWN_COMMANDS } from './hooks.js';
import { type Choice, type Entry, type Menu, writeWarning } from './menu.js';
import { shellWord } from './shell-word.js';

const MAX_PAGE_WIDTH = 110;
const MAX_TERM_WIDTH = 34;
const MAX_CHOICES = 20;
const PLACEHOLDERS: Partial<Record<ValueType, string>> = {
  string: 'text',
  object: 'json',
  array: 'json',
  file: '@file',
};

function wrap(text: string, indent: number): string {
  const width = Math.max(
    Math.min(process.stdout.columns || MAX_PAGE_WIDTH, MAX_PAGE_WIDTH) - indent - 1,
    24,
  );
  const lines = text
    .split(/\r?\n/)
    .flatMap((line) => line.match(new RegExp(`.{1,${width}}(?:\\s+|$)|\\S+\\s*`, 'g')) ?? '');
  return lines.map((line) => line.trimEnd()).join(`\n${' '.repeat(indent)}`);
}

/** `isStacked` puts each description below its term, for terms that are long. */
export function section(
  title: string,
  rows: readonly Choice[],
  { isStacked = false } = {},
): string {
  if (rows.length === 0) return '';
  const widths = rows.map(([term]) => term.length).filter((length) => length <= MAX_TERM_WIDTH);
  const indent = 4 + (isStacked ? 2 : Math.max(0, ...widths));
  const lines = rows.map(([term, description]) => {
    const start =
      term.length + 4 > indent ? `  ${term}\n${' '.repeat(indent)}` : `  ${term}`.padEnd(indent);
    return (start + wrap(description, indent)).trimEnd();
  });
  return [`${title}:`, ...lines].join('\n');
}

const page = (...parts: (string | false | undefined)[]): string =>
  `${parts.filter(Boolean).join('\n\n')}\n`;

function writePlaceholder({ types, items, placeholder }: Flag): string {
  const names = (each: readonly ValueType[]): string =>
    [
      ...new Set(each.filter((type) => type !== 'null').map((type) => PLACEHOLDERS[type] ?? type)),
    ].join('|') || 'json';
  const isList = items && types.every((type) => type === 'array' || type === 'null');
  return isList ? `<${names(items)}>...` : `<${placeholder ?? names(types)}>`;
}

function describe(
  { description, types, choices = [] }: Flag,
  ...remarks: (string | false | undefined)[]
): string {
  const lead = types.filter((type) => type !== 'null').length > 1 ? 'Or one of' : 'One of';
  const listed =
    choices.length > 0 &&
    `${lead}: ${choices.slice(0, MAX_CHOICES).map(shellWord).join(', ')}${choices.length > MAX_CHOICES ? ', …' : '.'}`;
  return [description, listed, ...remarks].filter(Boolean).join(' ');
}

/** Only an argument's `--no-NAME` is listed, since any other flag is off unless it is given. */
function flagRow(flag: Flag, isArgument = false): Choice {
  const negation = `--no-${spellFlag(flag).slice(2)}`;
  const names = listFlagNames(flag).map((name) => `--${name}`);
  const term = [...(flag.short ? [`-${flag.short}`] : []), ...names].join(', ');
  if (isSwitch(flag)) return [isArgument ? `${term}, ${negation}` : term, describe(flag)];
  const clears = flag.types.includes('null') && !flag.types.includes('boolean');
  return [
    `${term} ${writePlaceholder(flag)}`,
    describe(flag, clears && `(${negation} sends null)`),
  ];
}

const flagSection = (title: string, flags: readonly Flag[], areArguments = false): string =>
  section(
    title,
    flags.map((flag) => flagRow(flag, areArguments)),
  );

const writeExample = (app: AppDeclarations, { command }: Entry): string =>
  `${app.name} ${command.path} ${command.example}`.trimEnd();

/** A command with what it cannot do without. */
export function writeUsage({ command }: Entry): string {
  const positionals = openPositionals(command);
  return [
    command.path,
    ...positionals.map(({ flag, required }) => (required ? `<${flag}>` : `[${flag}]`)),
    ...command.arguments
      .filter((flag) => flag.required && !positionals.includes(flag))
      .map((flag) =>
        isSwitch(flag) ? spellFlag(flag) : `${spellFlag(flag)} ${writePlaceholder(flag)}`,
      ),
  ].join(' ');
}

export function commandHelp(app: AppDeclarations, entry: Entry): string {
  const { command, capability } = entry;
  const positionals = openPositionals(command);
  const flags = command.arguments.filter((flag) => !positionals.includes(flag));
  const required = flags.filter((flag) => flag.required);
  const optional = flags.filter((flag) => !flag.required);
  const own = OWN_FLAGS.filter(({ flag }) =>
    flag === 'all' ? capability.paging : flag === 'yes' ? writeWarning(entry) : flag !== 'version',
  );
  const taken = own.filter((flag) => isTaken(flag, command.arguments));
  const free = own.filter((flag) => !taken.includes(flag));
  const takesJson = flags.some((flag) => writePlaceholder(flag).includes('json'));
  return page(
    wrap(
      command.description?.startsWith(command.summary)
        ? command.description
        : page(command.summary, command.description).trim(),
      0,
    ),
    `Usage: ${app.name} ${writeUsage(entry)} [flags]`,
    writeWarning(entry) &&
      wrap(
        `This command is ${writeWarning(entry)}. It asks first on a terminal, and needs --yes elsewhere.`,
        0,
      ),
    section(
      'Arguments',
      positionals.map((flag) => [`<${flag.flag}>`, describe(flag, `(or ${spellFlag(flag)})`)]),
    ),
    flagSection('Required flags', required, true),
    flagSection('Flags', optional, true),
    takesJson && 'A <json> value may also be @file, or - for standard input.',
    flagSection('Global flags', free),
    flagSection(`Global flags that go before "${command.path}"`, taken),
    `Example:\n  ${writeExample(app, entry)}`,
  );
}

/** The simplest command that changes nothing, which is the safest one to copy. */
function exampleSection(app: AppDeclarations, entries: readonly Entry[]): string | undefined {
  const cost = ({ command, capability }: Entry): number =>
    Number(capability.mutates) * 1e6 +
    command.example.length * 2 +
    Number(!command.id.endsWith('.list'));
  const [simplest] = entries.toSorted((one, other) => cost(one) - cost(other));
  return simplest && `Example:\n  ${writeExample(app, simplest)}`;
}

const variableRows = ({ variables }: Context, wanted: Group): Choice[] =>
  Object.entries(variables)
    .filter(([, { group }]) => group === wanted)
    .map(([name, { about, default: fallback }]) => [
      name,
      about.replaceAll('`', '') + (fallback ? ` The default is ${fallback}.` : ''),
    ]);

function ownCommandHelp(context: Context, menu: Menu, path: readonly string[]): string | undefined {
  const { name } = context.app;
  const command = context.provided(OWN_COMMANDS).find((each) => each.path === path.join(' '));
  if (command) {
    const { summary = '', choices, flags = [], example } = command;
    const usage = command.usage ?? (choices ? `<${choices.join('|')}>` : flags[0] ? '[flags]' : '');
    return page(
      wrap(summary, 0),
      `Usage: ${name} ${command.path} ${usage}`.trimEnd(),
      flagSection('Flags', flags),
      example && `Example:\n  ${name} ${command.path} ${example}`,
    );
  }
  if (path[0] !== 'mcp') return undefined;
  return page(
    'Serve MCP.',
    `Usage: ${name} mcp [command]`,
    section('Commands', menu.ownChoices(['mcp'])),
    section('Variables for what callers get', variableRows(context, 'callers')),
    section('Variables for the server', variableRows(context, 'server')),
    `Example:\n  ${name} mcp config claude-code`,
  );
}

/** Help for a path that stops short of a command. */
export async function menuHelp(
  context: Context,
  menu: Menu,
  path: readonly string[],
): Promise<string> {
  const { app } = context;
  const [first, resource] = path;
  const domains = await menu.listDomains();
  if (first === undefined) {
    const [[exampleDomain = ''] = []] = [...(await menu.listDomains('read')), ...domains];
    return page(
      wrap(`${app.name} ${app.version}: ${app.description}`, 0),
      `Usage: ${app.name} [global flags] <domain> <resource> <action> [arguments] [flags]`,
      section('Domains', domains),
      section('Other commands', menu.ownChoices([])),
      flagSection('Global flags', OWN_FLAGS),
      exampleSection(app, await menu.shown([exampleDomain])),
    );
  }
  const entries = await menu.shown(path);
  const rows = entries.map((entry): Choice => {
    const warning = writeWarning(entry);
    return [
      entry.command.path.split(' ').slice(path.length).join(' '),
      entry.command.summary + (warning && ` (${warning})`),
    ];
  });
  return (
    (entries.length > 0 ? undefined : ownCommandHelp(context, menu, path)) ??
    page(
      !resource && wrap(domains.find(([word]) => word === first)?.[1] ?? '', 0),
      `Usage: ${app.name} ${path.join(' ')}${resource ? '' : ' <resource>'} <action> [arguments] [flags]`,
      section('Commands', rows),
      !resource &&
        entries.some(({ command }) => command.path.startsWith(`${first} ${first} `)) &&
        `"${app.name} ${first} <action>" is short for "${app.name} ${first} ${first} <action>".`,
      exampleSection(app, entries),
    )
  );
}
