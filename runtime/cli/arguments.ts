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
import type { FlagToken, Token } from './scan.js';
import { usageError } from './usage.js';
import { readValue } from './values.js';

async function readFlags(
  flags: readonly Flag[],
  tokens: readonly Token[],
): Promise<Record<string, unknown>> {
  const values: [string, unknown][] = [];
  for (const flag of flags) {
    const given = tokens.filter(
      (token): token is FlagToken => 'flag' in token && token.flag === flag,
    );
    if (given.length > 0) values.push([flag.argument, await readValue(flag, given)]);
  }
  return Object.fromEntries(values);
}

export function refuseUnknownFlags(
  tokens: readonly Token[],
  capabilityFlags: readonly Flag[] = [],
): void {
  const unknown = tokens.find((token) => token.kind === 'unknown');
  if (!unknown) return;
  const known = [...OWN_FLAGS, ...capabilityFlags]
    .flatMap(listFlagNames)
    .map((name) => `--${name}`);
  if (known.includes(unknown.typed))
    throw usageError(
      `${unknown.typed} belongs to the command, so it goes after the command's name.`,
    );
  const advice = unknown.typed.startsWith('--')
    ? ''
    : ' A value that starts with a dash goes after "--".';
  throw usageError(
    `There is no flag ${unknown.typed}.${didYouMean(unknown.typed, known) || advice}`,
  );
}

export async function readOwnValues(tokens: readonly Token[]): Promise<OwnValues> {
  const own: OwnValues = await readFlags(OWN_FLAGS, tokens);
  if (own.output !== undefined && !FORMATS.includes(own.output)) {
    throw usageError(
      `--output takes one of: ${FORMATS.join(', ')}.${didYouMean(own.output, FORMATS) || ' For a file, use --output-file.'}`,
    );
  }
  return own;
}

/** The positionals that no flag has given, in order. */
export function openPositionals(command: Command, tokens: readonly Token[]): Flag[] {
  return command.positional
    .flatMap((name) => command.arguments.filter(({ argument }) => argument === name))
    .filter((flag) => !tokens.some((token) => token.kind === 'argument' && token.flag === flag));
}

export async function readArguments(
  command: Command,
  tokens: readonly Token[],
): Promise<Record<string, unknown>> {
  const open = openPositionals(command, tokens);
  const named = tokens.map((token): Token => {
    if (token.kind !== 'positional') return token;
    const flag = open.shift();
    if (!flag)
      throw usageError(
        `${JSON.stringify(token.text)} is one word too many. Quote a value that holds spaces.`,
      );
    return { kind: 'argument', flag, text: token.text };
  });
  const missing = command.arguments
    .filter(
      (flag) =>
        flag.required && !named.some((token) => token.kind === 'argument' && token.flag === flag),
    )
    .map((flag) =>
      command.positional.includes(flag.argument) ? `<${flag.flag}>` : spellFlag(flag),
    );
  if (missing.length > 0)
    throw usageError(`${missing.join(', ')} ${missing.length === 1 ? 'is' : 'are'} required.`);
  return readFlags(command.arguments, named);
}
