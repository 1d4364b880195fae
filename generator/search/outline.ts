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

/** An object takes one level of `depth`, and a list half of one. */
type Sketcher = (schema: JsonSchema, depth: number) => string;

function createSketcher(definitions: Definitions): Sketcher {
  // Most replies are built from the same few definitions.
  const known = new Map<unknown, string[]>();
  const draw = (schema: JsonSchema, depth: number): string => {
    const items = findItems(schema, definitions);
    if (items) return depth < 0 ? 'any[]' : printList(sketch(items, depth - 0.5));
    const properties = listProperties(schema, definitions);
    if (properties.size === 0)
      return printUnion(
        [...listTypes(schema, definitions)].filter((type) => type !== 'null').map(printTypeName),
      );
    if (depth < -0.5) return '{…}';
    const names =
      depth < 1
        ? LABELS.filter((name) => properties.has(name)).slice(0, MAX_LABELS)
        : [...properties.keys()];
    const inner = depth < 1 ? -1 : Math.floor(depth) - 1;
    const fields = names.map((name) => printField(name, sketch(properties.get(name) ?? {}, inner)));
    return `{${[...fields, ...(names.length < properties.size ? ['…'] : [])].join(', ')}}`;
  };
  const sketch = (schema: JsonSchema, depth: number): string => {
    const { type } = schema;
    if (typeof type === 'string' && type !== 'object' && type !== 'array')
      return printTypeName(type);
    const drawn = known.get(schema.$ref ?? schema) ?? [];
    known.set(schema.$ref ?? schema, drawn);
    const slot = depth * 2 + 2;
    // Twice the limit keeps what is too long too long, so that it is never taken for whole.
    drawn[slot] ??= fit(draw(schema, depth), MAX_OUTLINE_LENGTH * 2);
    return drawn[slot];
  };
  return sketch;
}

/** Leaves out the last fields, and closes whatever that leaves open. */
function fit(outline: string, most: number): string {
  if (outline.length <= most) return outline;
  const open: number[] = [];
  let end = 0;
  const closing = new Map<number, string>();
  let kept: number[] = [];
  for (const { 0: token, index } of outline.matchAll(/'[^']*'|"(?:\\.|[^"])*"|\{|\}[[\]]*|, /g)) {
    if (token === '{') open.push(index);
    else if (token.startsWith('}')) closing.set(open.pop() ?? 0, token);
    else if (token === ', ' && index <= most) [end, kept] = [index, [...open]];
  }
  const closers = kept.reverse().map((start) => `, …${closing.get(start)}`);
  return end ? outline.slice(0, end) + closers.join('') : 'object';
}

interface Drawing {
  sketch: Sketcher;
  definitions: Definitions;
}

function drawOutline(
  { signature, mutates }: CapabilityModel,
  { sketch, definitions }: Drawing,
): string | undefined {
  const { output } = signature;
  if (!output) return undefined;
  if (flatten(output, definitions)['x-file']) return FILE;
  // Callers seldom read much of what a write returns.
  const envelopeLength = mutates ? ENVELOPE_LENGTH / 4 : ENVELOPE_LENGTH;
  let best = '';
  for (let depth = 1.5; depth < MAX_OUTLINE_DEPTH + 1; depth++) {
    const drawn = sketch(output, depth);
    // A cut outline that names an envelope's items says more than a whole one that does not.
    if (drawn.length > BRIEF_LENGTH) {
      const isEnough = best.length > envelopeLength || (best && givesRecords(output, definitions));
      return isEnough ? best : fit(drawn, MAX_OUTLINE_LENGTH);
    }
    best = drawn;
    if (!drawn.includes('…')) break;
  }
  return best;
}

export function declareOutlines(model: AppModel): Record<string, string> {
  const definitions = model.outputDefinitions;
  const drawing = { sketch: createSketcher(definitions), definitions };
  const outlines = keepExposed(listCapabilities(model), 'mcp').map((capability) => [
    capability.id,
    drawOutline(capability, drawing),
  ]);
  return Object.fromEntries(outlines.filter(([, outline]) => outline));
}
