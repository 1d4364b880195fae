// From scanned words to the arguments of a call, and to the values of the app's own flags.
import type { Command } from '../core/declarations.js';
import { didYouMean } from '../core/suggestion.js';
import {
  type Flag,
  FORMATS,
  listFlagNames,
  OWN_FLAGS,
  type OwnValues,
  spellFlag,
} from './flags.js';
import type { CommandLine, FlagUse } from './scan.js';
import { usageError } from './usage.js';
import { readValue } from './values.js';

type Values = Record<string, unknown>;

export async function readFlags(flags: readonly Flag[], uses: FlagUse[]): Promise<Values> {
  const values: [string, unknown][] = [];
  for (const flag of flags) {
    const given = uses.filter((use) => use.flag === flag);
    if (given.length > 0) values.push([flag.argument, await readValue(flag, given)]);
  }
  return Object.fromEntries(values);
}

/** `flags` are the command's, if the words have named one. */
export function refuseUnknownFlag({ unknown }: CommandLine, flags?: readonly Flag[]): void {
  if (!unknown) return;
  const known = [...OWN_FLAGS, ...(flags ?? [])].flatMap(listFlagNames).map((name) => `--${name}`);
  const advice = flags
    ? didYouMean(unknown, known) || ' A value that starts with a dash goes after "--".'
    : `${didYouMean(unknown, known)} A command's own flags go after its name.`;
  throw usageError(`There is no flag ${unknown}.${advice}`);
}

export async function readOwnValues({ uses }: CommandLine): Promise<OwnValues> {
  const own: OwnValues = await readFlags(OWN_FLAGS, uses);
  if (own.output === undefined || FORMATS.includes(own.output)) return own;
  const advice = didYouMean(own.output, FORMATS) || ' For a file, use --output-file.';
  throw usageError(`--output takes one of: ${FORMATS.join(', ')}.${advice}`);
}

/** The positionals that no flag has given, in order. */
export function openPositionals(command: Command, uses: FlagUse[] = []): Flag[] {
  return command.positional
    .flatMap((name) => command.arguments.filter(({ argument }) => argument === name))
    .filter((flag) => !uses.some((use) => use.flag === flag));
}

export function readArguments(command: Command, { operands, uses }: CommandLine): Promise<Values> {
  const open = openPositionals(command, uses);
  const positionals = operands.map((text, index): FlagUse => {
    const flag = open[index];
    if (flag) return { flag, text };
    throw usageError(
      `${JSON.stringify(text)} is one word too many. Quote a value that holds spaces.`,
    );
  });
  const given = [...uses, ...positionals];
  const missing = command.arguments
    .filter((flag) => flag.required && !given.some((use) => use.flag === flag))
    .map((flag) => (open.includes(flag) ? `<${flag.flag}>` : spellFlag(flag)));
  if (missing.length > 0)
    throw usageError(`${missing.join(', ')} ${missing.length === 1 ? 'is' : 'are'} required.`);
  return readFlags(command.arguments, given);
}
