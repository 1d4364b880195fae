// The camelCase name of each value that a request can carry.
import type { Location } from '../../runtime/core/declarations.js';
import { argumentToFlag } from '../../runtime/core/names.js';
import { capitalised, splitName } from './words.js';

interface Wire {
  in: Location;
  name: string;
}

const MAX_LENGTH = 64;
const VALID_NAME = /^[A-Za-z_][A-Za-z0-9_]{0,63}$/;
/** The action API carries the capability's id under this name. */
const RESERVED = 'action';
const PRECEDENCE: Location[] = ['path', 'query', 'querystring', 'header', 'cookie', 'body'];
const SIGNS: Record<string, string> = {
  '<=': 'lte',
  '>=': 'gte',
  '!=': 'ne',
  '<>': 'ne',
  '<': 'lt',
  '>': 'gt',
  '!': 'not',
  '+': 'plus',
  '-': 'minus',
};

/**
 * What tells one input of an operation from the others, such as `query user_id`. Header names have
 * no case.
 */
export function inputKey(input: Wire): string {
  if (input.name === '') return input.in;
  return `${input.in} ${input.in === 'header' ? input.name.toLowerCase() : input.name}`;
}

/** Why `name` cannot be an argument beside `others`, if it cannot. */
export function argumentNameFault(name: string, others: Iterable<string> = []): string | undefined {
  if (!VALID_NAME.test(name) || name === '__proto__')
    return `"${name}" cannot name an argument. Use up to ${MAX_LENGTH} ASCII letters, digits and underscores, with no digit first.`;
  if (name === RESERVED)
    return `"${RESERVED}" cannot name an argument, because the action API uses it. Choose another name.`;
  const twin = [...others].find((other) => argumentToFlag(other) === argumentToFlag(name));
  return (
    twin &&
    `The arguments "${twin}" and "${name}" would both be the flag --${argumentToFlag(name)}. Rename one.`
  );
}

function camelCase(words: string[], suffix = ''): string {
  const name = words.map((word, index) => (index === 0 ? word : capitalised(word))).join('');
  return name.replace(/^(?=\d)/, '_').slice(0, MAX_LENGTH - suffix.length) + suffix;
}

function wordsOfInput(input: Wire, inputs: Wire[]): string[] {
  if (input.name === '')
    return inputs.some((other) => other.in === 'body' && input.in === 'body' && other.name)
      ? ['extra', 'fields']
      : [input.in];
  const words = splitName(
    input.name.replace(/[<>!]=|<>|[<>!]|^[+-](?=\d)/g, (sign) => ` ${SIGNS[sign]} `),
  );
  return words.length > 0 ? words : ['value'];
}

/**
 * Gives `settled` with a name added for each input that it lacks, by input key.
 * A settled name is never given to another input, even if its own is gone.
 */
export function nameArguments(
  inputs: Wire[],
  settled: Record<string, string> = {},
): Record<string, string> {
  const names = { ...settled };
  const unnamed = inputs.filter((input) => names[inputKey(input)] === undefined);
  if (unnamed.length === 0) return names;

  // Names that differ give different flags only most of the time, so the flag is what must be free.
  const flags = new Set([RESERVED, ...Object.values(settled)].map(argumentToFlag));
  const claim = (key: string, name: string): boolean => {
    const flag = argumentToFlag(name);
    if (flags.has(flag)) return false;
    flags.add(flag);
    names[key] = name;
    return true;
  };
  const claimants = unnamed
    .map((input) => {
      const words = wordsOfInput(input, inputs);
      const plain = camelCase(words);
      // Within one location, `userId` has a better right to its own spelling than `user_id` has.
      const rank = PRECEDENCE.indexOf(input.in) * 2 + (plain === input.name ? 0 : 1);
      return { key: inputKey(input), plain, prefixed: [input.in, ...words], rank };
    })
    .sort((one, other) => one.rank - other.rank || (one.key < other.key ? -1 : 1));

  const lastNumbers = new Map<string, number>();
  for (const { key, prefixed } of claimants.filter(({ key, plain }) => !claim(key, plain))) {
    const stem = camelCase(prefixed);
    let number = lastNumbers.get(stem) ?? 1;
    while (!claim(key, camelCase(prefixed, number === 1 ? '' : String(number)))) number++;
    lastNumbers.set(stem, number);
  }
  return names;
}
