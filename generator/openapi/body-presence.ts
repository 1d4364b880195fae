// Whether an operation needs its body. The standard's default is that it does not, but many
// documents never mark a body as required, even one without which nothing can be created.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { type Definitions, listAlternatives, listTypes } from '../../runtime/core/schema/walk.js';
import type { DocumentNode } from './document-node.js';
import type { FoundOperation } from './paths.js';

const SAYS_OPTIONAL =
  /^\W*optional\b|\boptional (?:request )?(?:body|payload)\b|\b(?:body|payload) (?:is optional|(?:may|can) be (?:omitted|empty|left out))/i;
/** A word that is no plural, after the thing that it acts on: `/timers/{id}/stop`. */
const ACTION_ON_ITEM = /\}[^{}]*[^s/{}]\/?$/;

function hasRequiredFields(schema: JsonSchema, find: Definitions): boolean {
  const demands = ({ required = [] }: JsonSchema): boolean => required.length > 0;
  const flat = flatten(schema, find);
  const branches = listAlternatives(flat);
  return (
    demands(flat) ||
    (branches.length > 0 && branches.every((branch) => demands(flatten(branch, find))))
  );
}

/**
 * A read or an action on one thing can be whole with no body, so there an OpenAPI 3 document is
 * taken at its word. Swagger's generators leave the mark off those bodies as often as any other.
 */
function canStandAlone({ method, path, node }: FoundOperation): boolean {
  if (method === 'GET' || method === 'HEAD') return true;
  if (node.top.has('swagger')) return false;
  return method === 'DELETE' || (method === 'POST' && ACTION_ON_ITEM.test(path));
}

/**
 * `required` must be given. `expected` may be left empty, but still goes out as `{}`, since the
 * servers behind such Swagger documents refuse a POST that has no body.
 */
export type Presence = 'required' | 'expected' | 'optional';

/** `holder` is the Request Body Object, or Swagger's body parameter. */
export function judgePresence(
  holder: DocumentNode,
  schema: JsonSchema,
  operation: FoundOperation,
): Presence {
  const { find } = operation.schemas.input;
  const stated = holder.flag('required');
  if (stated !== undefined) return stated ? 'required' : 'optional';
  const isPlainlyOptional =
    canStandAlone(operation) ||
    SAYS_OPTIONAL.test(holder.text('description') ?? '') ||
    listTypes(schema, find).has('null') ||
    schema.default !== undefined;
  if (isPlainlyOptional) return 'optional';
  if (hasRequiredFields(schema, find)) return 'required';
  return operation.method === 'POST' && holder.top.has('swagger') ? 'expected' : 'optional';
}
