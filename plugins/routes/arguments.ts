// The arguments with which a capability would ask for a given address.
import { percentDecode } from '../../runtime/client/index.js';
import type { Capability, JsonSchema, Location } from '../../runtime/core/index.js';
import type { Target } from './routes.js';

/** The pattern of a path may backtrack, so a longer one is not read. */
const MAX_PATH_LENGTH = 2048;

function convert(text: string, { type }: JsonSchema = {}): unknown {
  const types = [type].flat();
  if (types.includes('boolean') && /^(?:true|false)$/.test(text)) return text === 'true';
  const isNumber = types.includes('integer') || types.includes('number');
  return isNumber && String(Number(text)) === text ? Number(text) : text;
}

/** `isWhole` says that the arguments give this very address. */
export function readAddress(
  { endpoint, input }: Capability,
  [path, query]: Target,
): { values: Record<string, unknown>; isWhole: boolean } {
  const [template = '', ownQuery] = endpoint?.path.split(/[?#]/) ?? [];
  const findParameter = (location: Location, name = '') =>
    endpoint?.parameters.find((each) => each.in === location && each.name === name);
  const values: Record<string, unknown> = {};
  const take = (location: Location, name: string | undefined, text: string): boolean => {
    const { argument, fixed } = findParameter(location, name) ?? {};
    // A placeholder with no parameter is a credential's.
    if (argument === undefined)
      return fixed ? !('value' in fixed) || `${fixed.value}` === text : location === 'path';
    const isNew = !Object.hasOwn(values, argument);
    values[argument] = isNew
      ? convert(text, input.properties?.[argument])
      : [values[argument], text].flat();
    return isNew;
  };

  // Literals are at even indexes, and the names of placeholders at odd ones.
  const pieces = template.replace(/\/$/, '').split(/\{([^{}]+)\}/);
  const source = pieces.map((piece, index) => {
    if (index % 2 === 0) return piece.replace(/[^\w/]/g, '\\$&');
    return findParameter('path', piece)?.segments ? '(.+?)' : '([^/]+?)';
  });
  const match = path.length <= MAX_PATH_LENGTH && new RegExp(`^${source.join('')}/?$`).exec(path);
  const inPath = (match || [])
    .slice(1)
    .map(percentDecode)
    .map((text, index) => {
      // A quoted OData key doubles its quotes.
      const value = pieces[index * 2]?.endsWith("'") ? text.replaceAll("''", "'") : text;
      return take('path', pieces[index * 2 + 1], value);
    });
  const spelledOut = new URLSearchParams(ownQuery);
  const inQuery = [...query].map(
    ([name, text]) => spelledOut.get(name) === text || take('query', name, text),
  );
  return { values, isWhole: Boolean(match) && ![...inPath, ...inQuery].includes(false) };
}
