// What a capability returns, in compact TypeScript: enough to write a script or a JMESPath filter.

import {
  FILE,
  printField,
  printList,
  printTypeName,
  printUnion,
} from '../../plugins/search/notation.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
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

const MAX_OUTLINE_LENGTH = 1500;
/** Nested objects are written out only while the outline stays this short. */
const BRIEF_LENGTH = 500;
/** An outline this short shows an envelope and not yet the things in it. */
const ENVELOPE_LENGTH = 250;
const MAX_OUTLINE_DEPTH = 4;
/** The fields by which an object that is not written out is told from others, the best first. */
const LABELS = ['id', 'login', 'name', 'number', 'key', 'sha', 'title'];
const MAX_LABELS = 2;
/** An object with a label and more fields than this is a record, however short its outline is. */
const MAX_ENVELOPE_FIELDS = 6;

const findItems = (schema: JsonSchema, definitions: Definitions): JsonSchema | undefined =>
  listBranches(schema, definitions).find((branch) => branch.items)?.items;

function givesRecords(output: JsonSchema, definitions: Definitions): boolean {
  const properties = listProperties(findItems(output, definitions) ?? output, definitions);
  return properties.size > MAX_ENVELOPE_FIELDS && LABELS.some((name) => properties.has(name));
}

/**
 * An object takes one level of `depth`, and a list half of one. Fields are left out once `room`
 * characters are used.
 */
function sketch(schema: JsonSchema, definitions: Definitions, depth: number, room: number): string {
  const items = findItems(schema, definitions);
  if (items) return depth < 0 ? 'any[]' : printList(sketch(items, definitions, depth - 0.5, room));
  const properties = listProperties(schema, definitions);
  if (properties.size === 0)
    return printUnion(
      [...listTypes(schema, definitions)].filter((type) => type !== 'null').map(printTypeName),
    );
  if (depth < -0.5) return '{…}';
  const names =
    depth < 1
      ? LABELS.filter((name) => properties.has(name)).slice(0, MAX_LABELS)
      : properties.keys();
  const inner = depth < 1 ? -1 : Math.floor(depth) - 1;
  const fields: string[] = [];
  for (const name of names) {
    if (room <= 0) break;
    const field = printField(name, sketch(properties.get(name) ?? {}, definitions, inner, room));
    fields.push(field);
    room -= field.length + ', '.length;
  }
  return `{${[...fields, ...(fields.length < properties.size ? ['…'] : [])].join(', ')}}`;
}

function drawOutline(
  { signature: { output }, mutates }: CapabilityModel,
  definitions: Definitions,
): string | undefined {
  if (!output) return undefined;
  if (flatten(output, definitions)['x-file']) return FILE;
  // Callers seldom read much of what a write returns.
  const envelopeLength = mutates ? ENVELOPE_LENGTH / 4 : ENVELOPE_LENGTH;
  let best = '';
  for (let depth = 1.5; depth < MAX_OUTLINE_DEPTH + 1; depth++) {
    const drawn = sketch(output, definitions, depth, MAX_OUTLINE_LENGTH);
    // A cut outline that names an envelope's items says more than a whole one that does not.
    if (drawn.length > BRIEF_LENGTH) {
      const isEnough = best.length > envelopeLength || (best && givesRecords(output, definitions));
      return isEnough ? best : drawn;
    }
    best = drawn;
    if (!drawn.includes('…')) break;
  }
  return best;
}

export function declareOutlines(model: AppModel): Record<string, string> {
  const outlines = keepExposed(listCapabilities(model), 'mcp').map((capability) => [
    capability.id,
    drawOutline(capability, model.outputDefinitions),
  ]);
  return Object.fromEntries(outlines.filter(([, outline]) => outline));
}
