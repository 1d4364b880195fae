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
import { type AppModel, keepExposed, listCapabilities } from '../model/model.js';
import type { Searchable } from './kinds.js';
import { listNeededIds, listOptionalIds } from './needs.js';
import { createYieldFinder } from './yields.js';

const MAX_DESCRIPTION_LENGTH = 400;
const MAX_WORDS = 60;
const MAX_CHOICES = 12;
const FREE_TEXT = /^(?:q|query|search|term|keyword|search(?:Term|Text|Query|String))$/;

const joinDistinctWords = (names: string[], most = MAX_WORDS): string =>
  [...new Set(splitWords(names.join(' ')))].slice(0, most).join(' ');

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

type Schemas = Pick<AppModel, 'inputDefinitions' | 'outputDefinitions'>;

function describe(
  capability: Searchable,
  { inputDefinitions, outputDefinitions }: Schemas,
  findYields: ReturnType<typeof createYieldFinder>,
): SearchEntry {
  const { id, title, description, mutates, risk, keywords = [], deprecated } = capability;
  const { input, output, endpoint } = capability;
  const properties = Object.entries(input.properties ?? {});
  const demanded = demandedBy(input, inputDefinitions);
  const required = properties.filter(([name]) => demanded.includes(name));
  const needs = listNeededIds(capability);
  const mayNeed = listOptionalIds(capability).filter(
    ([kind = '']) => !needs.some((kinds) => kinds.includes(kind)),
  );
  const pathWords = endpoint?.path.replace(/\{[^}]*\}/g, '') ?? '';
  const isSearch = id.endsWith('.search') || splitWords(pathWords).includes('search');
  const givesIdentifiers = !mutates || isSearch || /\.(?:list|create)$/.test(id);
  const findsByName =
    (isSearch || !mutates) &&
    (isSearch ? properties : required).some(([name]) => FREE_TEXT.test(name));
  const details = description.startsWith(title) ? description.slice(title.length) : description;
  // Documents seldom use these words, and callers nearly always do.
  const transfers = [
    !mutates && output && isFile(output, outputDefinitions) ? 'download' : '',
    properties.some(([, schema]) => isFile(schema, inputDefinitions)) ? 'upload' : '',
  ];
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
    ...(givesIdentifiers && { yields: findYields(capability) }),
    ...(findsByName && { findsByName }),
    ...(deprecated && { deprecated }),
  };
}

export function describeAll(capabilities: Searchable[], schemas: Schemas): SearchEntry[] {
  const findYields = createYieldFinder(schemas.outputDefinitions);
  return capabilities.map((capability) => describe(capability, schemas, findYields));
}

export function declareSearchEntries(model: AppModel): SearchEntry[] {
  const offered = keepExposed(listCapabilities(model), 'mcp');
  return describeAll(
    offered.map((each) => ({ ...each, ...each.signature })),
    model,
  );
}
