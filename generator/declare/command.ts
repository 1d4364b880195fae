// A capability as the CLI sees it.
import { isSwitch, spellFlag, takesFile } from '../../runtime/cli/flags.js';
import { shellWord } from '../../runtime/cli/shell-word.js';
import type {
  Command,
  CommandArgument,
  JsonSchema,
  ValueType,
} from '../../runtime/core/declarations.js';
import { stringifyJson } from '../../runtime/core/json.js';
import { argumentToFlag, capabilityIdToCliCommand } from '../../runtime/core/names.js';
import { demandedBy, flatten } from '../../runtime/core/schema/flatten.js';
import { isBareObject } from '../../runtime/core/schema/validator.js';
import {
  type Definitions,
  findChoices,
  listAlternatives,
  listBranches,
  listTypes,
} from '../../runtime/core/schema/walk.js';
import type { DescribedCapability } from './declaration.js';
import { exampleArguments } from './example.js';

export interface CommandSettings {
  /** The positional arguments, in order. */
  positional?: string[];
  /** A further flag, without dashes, by argument. */
  aliases?: Record<string, string>;
}

const MAX_DESCRIPTION_LENGTH = 800;
const MAX_ARGUMENT_DESCRIPTION_LENGTH = 320;
const MAX_FIELDS = 16;

function shorten(text: string, longest: number): string {
  return text.length <= longest
    ? text
    : `${text.slice(0, longest).replace(/\s+\S{0,40}$|[\ud800-\udbff]$/, '')} …`;
}

/**
 * Markdown as prose for a terminal: links keep their text, and lines that were wrapped by hand are
 * joined for wrapping anew.
 */
function toProse(markdown: string): string {
  return markdown
    .slice(0, MAX_DESCRIPTION_LENGTH * 4)
    .trim()
    .replaceAll('\r\n', '\n')
    .replace(/\[([^[\]]*)\]\([^()\s]*\)|\*\*([^*\n]+)\*\*/g, '$1$2')
    .replace(/(?<=[\p{L},.]) ?\n(?=\p{L})/gu, ' ');
}

function valueTypes(schema: JsonSchema, definitions: Definitions): ValueType[] {
  const types = [...listTypes(schema, definitions)] as ValueType[];
  const isFile = listBranches(schema, definitions).some((branch) => branch['x-file']);
  return isFile ? types.map((type) => (type === 'object' ? 'file' : type)) : types;
}

/** There are none if some branch takes any text. */
function wordsToChoose(branches: JsonSchema[]): string[] {
  const alternatives = branches.flatMap(listAlternatives);
  if (alternatives.some((branch) => branch.type === 'string' && !findChoices(branch))) return [];
  const values = branches.flatMap((branch) => findChoices(branch) ?? []);
  return [...new Set(values.filter((value) => typeof value !== 'object').map(String))];
}

function describeArgument(branches: JsonSchema[], itemBranches: JsonSchema[]): string {
  const written = branches.find((branch) => branch.description)?.description ?? '';
  const objects = [...branches, ...itemBranches].filter((branch) => !branch['x-file']);
  const fields = [...new Set(objects.flatMap((branch) => Object.keys(branch.properties ?? {})))];
  const fallback = branches.find(
    (branch) => branch.default !== undefined && branch.default !== null,
  )?.default;
  return [
    shorten(toProse(written).replace(/\s+/g, ' '), MAX_ARGUMENT_DESCRIPTION_LENGTH),
    fields.length > 0 &&
      `(fields: ${fields.slice(0, MAX_FIELDS).join(', ')}${fields.length > MAX_FIELDS ? ', …' : ''})`,
    fallback !== undefined && `(default: ${shorten(stringifyJson(fallback), 60)})`,
  ]
    .filter(Boolean)
    .join(' ');
}

type ArgumentValue = Omit<CommandArgument, 'argument' | 'flag'>;

function declareValue(schema: JsonSchema, definitions: Definitions): ArgumentValue {
  const branches = listBranches(schema, definitions);
  const item: JsonSchema = {
    anyOf: branches.map((branch) => branch.items).filter((items) => items !== undefined),
  };
  const itemBranches = listBranches(item, definitions);
  const types = valueTypes(schema, definitions);
  const description = describeArgument(branches, itemBranches);
  const choices = wordsToChoose(
    types.includes('string') ? branches : [...branches, ...itemBranches],
  );
  return {
    types,
    ...(types.includes('array') && { items: valueTypes(item, definitions) }),
    ...(description && { description }),
    ...(choices.length > 0 && { choices }),
  };
}

function exampleWords(argument: CommandArgument, value: unknown, isPositional: boolean): string {
  const name = spellFlag(argument);
  if (value === true && !isPositional && isSwitch(argument)) return name;
  const isFile = typeof value === 'object' && takesFile(argument);
  const isText = typeof value === 'string' && argument.types.includes('string');
  const word = shellWord(isFile ? '@file.txt' : isText ? value : stringifyJson(value));
  if (word.startsWith('-')) return `${name}=${word}`;
  return isPositional ? word : `${name} ${word}`;
}

export function declareCommand(
  capability: DescribedCapability,
  { positional = [], aliases = {} }: CommandSettings,
  definitions: Definitions,
): Command {
  const { input, validation } = capability;
  const demanded = demandedBy(input, definitions);
  // A command's edit is sent as it is given, so it has nothing to allow.
  const offered = Object.entries(input.properties ?? {}).filter(
    ([name]) => name !== capability.edit?.allowErase,
  );
  const declared = offered.map(([name, schema]): CommandArgument => {
    // The router says which of an unchecked capability's arguments it still needs.
    const isRequired =
      demanded.includes(name) && (validation !== 'off' || positional.includes(name));
    const isLoose =
      validation === 'off' || (!validation && isBareObject(flatten(schema, definitions)));
    return {
      argument: name,
      flag: argumentToFlag(name),
      ...declareValue(schema, definitions),
      ...(Object.hasOwn(aliases, name) && { alias: aliases[name] }),
      ...(isLoose && { isLoose }),
      ...(isRequired && { required: true }),
    };
  });
  const example = Object.entries(exampleArguments(capability, positional, definitions)).flatMap(
    ([name, value]) =>
      declared
        .filter(({ argument }) => argument === name)
        .map((argument) => exampleWords(argument, value, positional.includes(name))),
  );
  const description = shorten(toProse(capability.description), MAX_DESCRIPTION_LENGTH);
  return {
    id: capability.id,
    path: capabilityIdToCliCommand(capability.id),
    summary: capability.deprecated ? `${capability.title} (deprecated)` : capability.title,
    ...(description && description !== capability.title && { description }),
    positional,
    arguments: declared,
    example: example.join(' '),
  };
}
