// What search knows about each capability.
import { splitWords } from '../../plugins/search/words.js';
import type { JsonSchema, SearchEntry } from '../../runtime/core/declarations.js';
import { demandedBy } from '../../runtime/core/schema/flatten.js';
import {
  type Definitions,
  listBranches,
  listProperties,
  listTypes,
} from '../../runtime/core/schema/walk.js';
import {
  type AppModel,
  type CapabilityModel,
  keepExposed,
  listCapabilities,
} from '../model/model.js';
import { splitName } from './kinds.js';
import { listNeededIds, listOptionalIds } from './needs.js';
import { createYieldFinder } from './yields.js';

const MAX_DESCRIPTION_LENGTH = 400;
const MAX_WORDS = 60;
const MAX_CHOICES = 12;
const FREE_TEXT = /^(?:q|query|search|term|keyword|search(?:Term|Text|Query|String))$/;

function joinDistinctWords(names: string[], most = MAX_WORDS): string {
  const words = new Set<string>();
  for (const name of names) {
    if (words.size >= most) break;
    for (const word of splitName(name)) words.add(word);
  }
  return [...words].slice(0, most).join(' ');
}

function listChoices(schema: JsonSchema, definitions: Definitions): string[] {
  const branches = listBranches(schema, definitions);
  const choices = branches
    .flatMap((branch) => branch.enum ?? branch.items?.enum ?? [])
    .filter((choice) => typeof choice === 'string');
  return choices.length <= MAX_CHOICES ? choices : [];
}

const isFile = (schema: JsonSchema, definitions: Definitions): boolean =>
  listBranches(schema, definitions).some((branch) => branch['x-file']);

function typeName(schema: JsonSchema, definitions: Definitions): string {
  const types = [...listTypes(schema, definitions)].filter((type) => type !== 'null');
  const choices = listChoices(schema, definitions).join('|');
  if (choices && choices.length <= 60) return types.includes('array') ? `[${choices}]` : choices;
  return schema['x-file'] ? 'file' : types.join('|') || 'any';
}

/** The reply's field names, and those of the items that it lists. */
function listReplyFields(output: JsonSchema, definitions: Definitions): string[] {
  const itemFields = (schema: JsonSchema): string[] =>
    listBranches(schema, definitions).flatMap(({ items }) =>
      items ? [...listProperties(items, definitions).keys()] : [],
    );
  const properties = listProperties(output, definitions);
  return [
    ...itemFields(output),
    ...properties.keys(),
    ...(properties.size <= 8 ? [...properties.values()].flatMap(itemFields) : []),
  ];
}

const searches = ({ id, http }: CapabilityModel): boolean =>
  id.endsWith('.search') || splitWords(http?.path ?? '').includes('search');

type Source = Pick<AppModel, 'domains' | 'inputDefinitions' | 'outputDefinitions'>;

function describe(
  capability: CapabilityModel,
  { inputDefinitions, outputDefinitions }: Source,
): SearchEntry {
  const { id, title, description, mutates, risk, http, keywords = [], deprecated } = capability;
  const { input, output } = capability.signature;
  const properties = Object.entries(input.properties ?? {});
  const demanded = demandedBy(input, inputDefinitions);
  const required = properties.filter(([name]) => demanded.includes(name));
  const needs = listNeededIds(capability, inputDefinitions);
  const mayNeed = listOptionalIds(capability, inputDefinitions).filter(
    ([kind = '']) => !needs.some((kinds) => kinds.includes(kind)),
  );
  const isSearch = searches(capability);
  const findsByName =
    (isSearch || !mutates) &&
    (isSearch ? properties : required).some(([name]) => FREE_TEXT.test(name));
  const details = description.startsWith(title) ? description.slice(title.length) : description;
  // Documents seldom use these words, and callers nearly always do.
  const transfers = [
    !mutates && output && isFile(output, outputDefinitions) ? 'download' : '',
    properties.some(([, schema]) => isFile(schema, inputDefinitions)) ? 'upload' : '',
  ];
  const pathWords = http?.path.replace(/\{[^}]*\}/g, '') ?? '';
  return {
    id,
    summary: title,
    description: details
      .replace(/\]\([^)]*\)|https?:\/\/\S+|<[^<>]{0,200}>/g, ' ')
      .replace(/\s+/g, ' ')
      .replace(/^[. ]+/, '')
      .slice(0, MAX_DESCRIPTION_LENGTH),
    mutates,
    risk,
    required: Object.fromEntries(
      required.map(([name, schema]) => [name, typeName(schema, inputDefinitions)]),
    ),
    names: joinDistinctWords([pathWords, ...keywords, ...transfers], Infinity),
    takes: joinDistinctWords(
      properties.flatMap(([name, schema]) => [name, ...listChoices(schema, inputDefinitions)]),
    ),
    returns: output ? joinDistinctWords(listReplyFields(output, outputDefinitions)) : '',
    ...(needs.length > 0 && { needs }),
    ...(mayNeed.length > 0 && { mayNeed }),
    ...(findsByName && { findsByName }),
    ...(deprecated && { deprecated }),
  };
}

export function declareSearchEntries(model: Source): SearchEntry[] {
  const capabilities = keepExposed(listCapabilities(model), 'mcp');
  const findYields = createYieldFinder(model.outputDefinitions);
  return capabilities.map((capability) => {
    const entry = describe(capability, model);
    const givesIdentifiers =
      !capability.mutates || searches(capability) || /\.(?:list|create)$/.test(capability.id);
    const yields = givesIdentifiers ? findYields(capability) : {};
    return Object.keys(yields).length > 0 ? { ...entry, yields } : entry;
  });
}
