// Adds capsmith's scripts to a package.json by inserting text, so that every other byte stays as it
// is.
import { isMap, parseDocument, type YAMLMap } from 'yaml';

const SCRIPTS = { generate: 'capsmith generate', 'drift-check': 'capsmith generate --check' };

export interface ScriptChange {
  text: string;
  added: string[];
  /** Those that are there already, with another command. */
  kept: string[];
}

/** `newline` is what goes before each member of an object that has none yet. */
function withMembers(
  text: string,
  object: YAMLMap,
  members: string[],
  newline: string,
  closing: string,
): string {
  const [start = 0, end = 0] = object.range ?? [];
  const inside = text.slice(start + 1, end - 1);
  const gap = inside.trim() ? (/^\s*/.exec(inside)?.[0] ?? '') : newline;
  const added = members.map((member) => gap + member).join(',');
  const body = inside.trim()
    ? `${inside.trimEnd()},${added}${inside.slice(inside.trimEnd().length)}`
    : added + closing;
  return text.slice(0, start + 1) + body + text.slice(end - 1);
}

/** Gives nothing if `text` is not a package.json that can be added to. */
export function addScripts(text: string): ScriptChange | undefined {
  try {
    JSON.parse(text.trimStart());
  } catch {
    return undefined;
  }
  // JSON is YAML, and this parser gives positions.
  const { contents: top, errors } = parseDocument(text);
  if (errors.length > 0 || !isMap(top)) return undefined;
  const scripts: unknown = top.get('scripts', true);
  if (scripts !== undefined && !isMap(scripts)) return undefined;

  const entries = Object.entries(SCRIPTS);
  const missing = entries.filter(([name]) => !scripts?.has(name));
  const kept = entries
    .filter(([name, command]) => scripts?.has(name) && scripts.get(name) !== command)
    .map(([name]) => name);
  if (missing.length === 0) return { text, added: [], kept };

  const [, lineEnd = '', indent = ''] = /\{(\r?\n)([ \t]*)/.exec(text) ?? [];
  const line = (depth: number): string => lineEnd + indent.repeat(depth);
  const members = missing.map(([name, command]) => `"${name}": "${command}"`);
  const whole = `"scripts": {${members.map((member) => line(2) + member).join(',')}${line(1)}}`;
  const changed = scripts
    ? withMembers(text, scripts, members, line(2), line(1))
    : withMembers(text, top, [whole], line(1), line(0));
  return { text: changed, added: missing.map(([name]) => name), kept };
}
