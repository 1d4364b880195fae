// Adds capsmith's scripts to a package.json by inserting text, so that every other byte stays as it
// is.
import { isMap, parseDocument, type YAMLMap } from 'yaml';

const SCRIPTS = { generate: 'capsmith generate', 'drift-check': 'capsmith generate --check' };

const UNREADABLE =
  'package.json could not be read as a JSON object, so no scripts were added to it.';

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

/** Gives the new text, if any script is to be added, and what to tell the user. */
export function addScripts(text: string): { text?: string; remarks: string[] } {
  try {
    JSON.parse(text.trimStart());
  } catch {
    return { remarks: [UNREADABLE] };
  }
  // JSON is YAML, and this parser gives positions.
  const { contents: top, errors } = parseDocument(text);
  const scripts: unknown = isMap(top) ? top.get('scripts', true) : undefined;
  if (errors.length > 0 || !isMap(top) || (scripts !== undefined && !isMap(scripts)))
    return { remarks: [UNREADABLE] };

  const entries = Object.entries(SCRIPTS);
  const missing = entries.filter(([name]) => !scripts?.has(name));
  const remarks = entries
    .filter(([name, command]) => scripts?.has(name) && scripts.get(name) !== command)
    .map(([name]) => `package.json has a "${name}" script of its own, which was kept.`);
  if (missing.length === 0) return { remarks };

  const [, lineEnd = '', indent = ''] = /\{(\r?\n)([ \t]*)/.exec(text) ?? [];
  const line = (depth: number): string => lineEnd + indent.repeat(depth);
  const members = missing.map(([name, command]) => `"${name}": "${command}"`);
  const whole = `"scripts": {${members.map((member) => line(2) + member).join(',')}${line(1)}}`;
  const changed = scripts
    ? withMembers(text, scripts, members, line(2), line(1))
    : withMembers(text, top, [whole], line(1), line(0));
  const added = `Added to the scripts in package.json: ${missing.map(([name]) => name).join(', ')}.`;
  return { text: changed, remarks: [added, ...remarks] };
}
