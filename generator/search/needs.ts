// Which identifiers a capability takes. Search joins them to what others yield, to offer the
// look-ups that a call depends on.
import { splitWords } from '../../plugins/search/words.js';
import { listAlternatives } from '../../runtime/core/schema/walk.js';
import { findKinds, findNamedKinds, findPathKinds, IDENTIFIER, type Searchable } from './kinds.js';

/** These identify something only in a path. */
const HANDLE = /^(?:key|number|slug|name|code|sha|ref)$/;
const ENDS_AS_IDENTIFIER = /[a-z](?:Id|ID|_id|Uuid|_uuid)s?$/;
const MENTIONS_IDENTIFIER = /\b(?:ids?|identifiers?)\b/i;
const MAX_DESCRIPTION_WORDS = 30;

/** For a bare `ids`, whose description usually says of what, as in "the track or episode IDs". */
function findDescribedKinds(description: string): string[] {
  const words = splitWords(description.replace(/\]\([^)]*\)/g, '')).slice(0, MAX_DESCRIPTION_WORDS);
  return words.flatMap((word, index) =>
    words.slice(Math.max(0, index - 3), index + 6).some((near) => IDENTIFIER.test(near))
      ? findKinds(word)
      : [],
  );
}

export function listNeededIds(capability: Searchable): string[][] {
  const { input, endpoint, positional = [] } = capability;
  const needs = Object.entries(input.properties ?? {}).map(([argument, schema]) => {
    const parameter = endpoint?.parameters.find((each) => each.argument === argument);
    const inPath = parameter ? parameter.in === 'path' : positional.includes(argument);
    const words = splitWords(parameter?.name ?? argument);
    const last = words.at(-1) ?? '';
    const isNeeded = inPath || (IDENTIFIER.test(last) && input.required?.includes(argument));
    if (schema.enum || !isNeeded) return [];
    const byName = findNamedKinds((HANDLE.test(last) ? words.slice(0, -1) : words).join(' '));
    const named = [...byName, ...(inPath ? findPathKinds(capability, parameter?.name) : [])];
    const described = named.length > 0 ? named : findDescribedKinds(schema.description ?? '');
    return [...new Set(described.length > 0 ? described : findPathKinds(capability))];
  });
  return needs.filter((kinds) => kinds.length > 0);
}

/** The further things that it may be given, as in `milestone: 4` or `label_ids`. */
export function listOptionalIds({ input, mutates }: Searchable): string[][] {
  return Object.entries(input.properties ?? {}).flatMap(([name, schema]) => {
    const item = schema.items ?? schema;
    const isNumber = [item, ...listAlternatives(item)].some(({ type }) => type === 'integer');
    const refersToThing =
      ENDS_AS_IDENTIFIER.test(name) ||
      MENTIONS_IDENTIFIER.test(schema.description?.slice(0, 80) ?? '') ||
      (mutates && isNumber && !/[A-Z_]/.test(name));
    return refersToThing && !schema.enum && findKinds(name).length > 0 ? [findKinds(name)] : [];
  });
}
