// The app's own flags, which every command has.
import type { CommandArgument } from '../core/declarations.js';

export const FORMATS = ['table', 'json', 'yaml'] as const;
export type Format = (typeof FORMATS)[number];

export interface OwnValues {
  output?: Format;
  outputFile?: string;
  jmespath?: string;
  all?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  help?: boolean;
  version?: boolean;
}

export interface Flag extends CommandArgument {
  /** Only the app's own flags have a one-letter form, so no capability can take it. */
  short?: string;
  /** What help calls its value. */
  placeholder?: string;
}

export const HELP_FLAG: Flag = {
  argument: 'help',
  flag: 'help',
  short: 'h',
  types: ['boolean'],
  description: 'Show help.',
};

export const OWN_FLAGS: readonly Flag[] = [
  {
    argument: 'output',
    flag: 'output',
    short: 'o',
    types: ['string'],
    choices: [...FORMATS],
    placeholder: 'format',
    description: 'By default a table on a terminal, and JSON in a pipe.',
  },
  {
    argument: 'outputFile',
    flag: 'output-file',
    types: ['string'],
    placeholder: 'path',
    description: 'Write the result to a file.',
  },
  {
    argument: 'jmespath',
    flag: 'jmespath',
    types: ['string'],
    placeholder: 'query',
    description: 'Keep part of the result.',
  },
  { argument: 'all', flag: 'all', types: ['boolean'], description: 'Fetch every page.' },
  {
    argument: 'dryRun',
    flag: 'dry-run',
    types: ['boolean'],
    description: 'Show the request, and send nothing.',
  },
  {
    argument: 'yes',
    flag: 'yes',
    short: 'y',
    types: ['boolean'],
    description: 'Agree to a destructive or high-risk command.',
  },
  HELP_FLAG,
  { argument: 'version', flag: 'version', types: ['boolean'], description: 'Show the version.' },
];

export const listFlagNames = ({ flag, alias }: Flag): string[] =>
  alias && alias !== flag ? [alias, flag] : [flag];

/** The name that help and messages use. */
export const spellFlag = ({ flag, alias }: Flag): string => `--${alias ?? flag}`;

/** A switch needs no value after it. */
export const isSwitch = ({ types }: Flag): boolean =>
  types.includes('boolean') && types.every((type) => type === 'boolean' || type === 'null');

export const takesFile = ({ types, items = [] }: Flag): boolean =>
  types.includes('file') || items.includes('file');

/**
 * Whether a capability has taken this name of the app's, which then works only before the command
 * path.
 */
export const isTaken = (own: Flag, capabilityFlags: readonly Flag[]): boolean =>
  capabilityFlags.some((flag) => listFlagNames(flag).includes(own.flag));
