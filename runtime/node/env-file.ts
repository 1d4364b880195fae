// A .env file. The library passes over a line that it cannot read, and for `set MCP_ACCESS=read`
// that would leave write access on. So a line that nearly sets one of our variables is refused.
import dotenv from 'dotenv';
import { distance } from 'fastest-levenshtein';
import { listVariables } from '../core/config/config.js';
import { isRecord } from '../core/json.js';
import type { App } from '../core/plugin.js';

/** What `capsmith serve` reads, whose app is not known until its document is. */
const USUAL_APP_VARIABLES = ['BASE_URL', 'TOKEN', 'CLIENT_ID', 'CLIENT_SECRET'];
/** How shells, Dockerfiles and lists set a variable. */
const PREFIX = /^(?:(?:export|setx?|setenv|env|declare|readonly)\s+(?:-\w+\s+)?|\$env:|[-$>]\s*)+/i;
const CURLY_QUOTED = /^[‘“„«].*[’”“»]$/s;
const MIN_TYPO_LENGTH = 9;

/** The values of every key such as `variable` or `tokenVariable`, at any depth. */
function findVariables(declared: unknown): string[] {
  if (!isRecord(declared)) return [];
  return Object.entries(declared).flatMap(([key, value]) =>
    /variable$/i.test(key) && typeof value === 'string' ? value : findVariables(value),
  );
}

function listKnownNames(app?: App): string[] {
  const own = app
    ? [...findVariables({ apis: app.apis, gate: app.gate }), ...(app.secretVariables ?? [])]
    : USUAL_APP_VARIABLES;
  const ours = Object.entries(listVariables(app?.plugins ?? [])).flatMap(([name, { anyCase }]) =>
    anyCase ? [name, name.toLowerCase()] : name,
  );
  return [...new Set([...ours, ...own])];
}

const folded = (name: string): string => name.toUpperCase().replace(/[^A-Z0-9]/g, '');

/** Only our own prefix is checked for typing slips, since BASE_URI may be another program's. */
function guessName(typed: string, names: string[]): string | undefined {
  if (names.includes(typed)) return typed;
  const letters = folded(typed);
  const isSlipFor = (name: string): boolean =>
    name.startsWith('MCP_') &&
    /^M[CP]{2}/.test(letters) &&
    distance(letters, folded(name)) <= (folded(name).length < MIN_TYPO_LENGTH ? 1 : 2);
  return names.find((name) => folded(name) === letters) ?? names.find(isSlipFor);
}

/** The variable that a line sets out to set, however it spells that. */
function guessVariable(line: string, names: string[]): string | undefined {
  const bare = line
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .trim()
    .replace(PREFIX, '');
  if (/^(?:#|\/\/|;|::|rem\s)/i.test(bare)) return undefined;
  const [beforeSign = ''] = bare.split(/[=:]/, 1);
  return (
    guessName(beforeSign.trim(), names) ?? guessName(beforeSign.split(/\s/, 1)[0] ?? '', names)
  );
}

function findFault(
  line: string,
  values: Record<string, string>,
  names: string[],
): string | undefined {
  const [key, value = ''] = Object.entries(dotenv.parse(line))[0] ?? [];
  const second = /^[^"'`#]*?=[^"'`#]*?[\s;]([A-Z]\w*)=/.exec(line)?.[1];
  if (second && names.includes(second))
    return `sets ${second} after another variable. Give it a line of its own.`;
  const name = guessVariable(line, names);
  if (!name) return undefined;
  if (key === name) {
    if (!Object.hasOwn(values, name))
      return `sets ${name} inside a quoted value that begins above it. Close that quote.`;
    return CURLY_QUOTED.test(value)
      ? `puts ${name} in curly quotes, which would be part of the value. Use straight ones.`
      : undefined;
  }
  // A file that other programs share may have `port` beside PORT.
  if (!name.includes('_') && Object.hasOwn(values, name)) return undefined;
  const unquoted = line.replace(/["'`]\s*$/, '');
  const isInValue = Object.values(values).some((text) => text.includes(`\n${unquoted}`));
  return isInValue
    ? undefined
    : `looks meant for ${name}, but does not set it. Write it as ${name}=VALUE, or remove it.`;
}

/** Throws an Error whose message follows the file's name, and which never holds a value. */
export function parseEnvFile(text: string, app?: App): Record<string, string> {
  const values = dotenv.parse(text);
  const names = listKnownNames(app);
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const fault = findFault(line, values, names);
    if (fault) throw new Error(`has a mistake: line ${index + 1} ${fault}`);
  }
  return values;
}
