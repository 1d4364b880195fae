// Which identifiers a capability takes. Search joins them to what others yield, to offer the
// look-ups that a call depends on.

import { splitWords } from '../../plugins/search/words.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import {
  type Definitions,
  listAlternatives,
  listProperties,
} from '../../runtime/core/schema/walk.js';
import type { CapabilityModel } from '../model/model.js';
import {
  findKinds,
  findNamedKinds,
  getPath,
  IDENTIFIER,
  listPathKinds,
  splitName,
} from './kinds.js';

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

const holdsId = (schema: JsonSchema, definitions: Definitions): boolean =>
  (!schema.type || schema.type.includes('object')) && listProperties(schema, definitions).has('id');

export function listNeededIds(capability: CapabilityModel, definitions: Definitions): string[][] {
  const { input, endpoint, positional } = capability.signature;
  const path = getPath(capability);
  const needs = Object.entries(input.properties ?? {}).map(([argument, schema]) => {
    const { description = '', enum: choices } = schema;
    const parameter = endpoint?.parameters.find((each) => each.argument === argument);
    const inPath = parameter ? parameter.in === 'path' : positional.includes(argument);
    const words = splitName(parameter?.name ?? argument);
    const last = words.at(-1) ?? '';
    // An optional identifier is needed only by a write that could do little without it.
    const isWanted =
      input.required?.includes(argument) || (capability.mutates && words.length === 1);
    // As in `user: {id}`.
    if (input.required?.includes(argument) && holdsId(schema, definitions))
      return findKinds(argument);
    if (choices || !(inPath || (IDENTIFIER.test(last) && isWanted))) return [];
    const byName = findNamedKinds((HANDLE.test(last) ? words.slice(0, -1) : words).join(' '));
    const byPath = inPath
      ? (listPathKinds(path.split(`{${parameter?.name}}`)[0] ?? '').at(-1) ?? [])
      : [];
    const named = [...byName, ...byPath];
    const described = named.length > 0 ? named : findDescribedKinds(description);
    return [...new Set(described.length > 0 ? described : listPathKinds(path).at(-1))];
  });
  return needs.filter((kinds) => kinds.length > 0);
}

/** The further things that it may be given, as in `milestone: 4`, `label_ids` or `user: {id}`. */
export function listOptionalIds(capability: CapabilityModel, definitions: Definitions): string[][] {
  const { input } = capability.signature;
  const refersToThing = (name: string, schema: JsonSchema): boolean => {
    const item = schema.items ?? schema;
    return (
      ENDS_AS_IDENTIFIER.test(name) ||
      MENTIONS_IDENTIFIER.test(schema.description?.slice(0, 80) ?? '') ||
      (capability.mutates &&
        !/[A-Z_]/.test(name) &&
        [item, ...listAlternatives(item)].some(({ type }) => type === 'integer')) ||
      holdsId(item, definitions)
    );
  };
  return Object.entries(input.properties ?? {})
    .filter(([name, schema]) => !schema.enum && refersToThing(name, schema))
    .map(([name]) => findKinds(name))
    .filter((kinds) => kinds.length > 0);
}
