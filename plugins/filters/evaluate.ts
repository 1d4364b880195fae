// Evaluates a tree as the JMESPath specification says. The library's own evaluator sorts numbers as
// text, compares null as zero and knows only doubles.
import { isEqualJson, isRecord, jsonTypeOf } from '../../runtime/core/json.js';
import { callFunction, compare } from './functions.js';
import type { Node } from './parse.js';

/** Told of each field that is read, and whether it was there. */
export type FieldObserver = (node: Node, wasFound: boolean) => void;

export function isTruthy(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (isRecord(value)) return Object.keys(value).length > 0;
  return value !== null && value !== false && value !== '';
}

/** Text is ordered too, as in the reference implementation, so that dates can be compared. */
function compareBy(operator: string, left: unknown, right: unknown): boolean | null {
  if (operator === 'EQ' || operator === 'NE')
    return isEqualJson(left, right) === (operator === 'EQ');
  const type = jsonTypeOf(left);
  if (type !== jsonTypeOf(right) || (type !== 'number' && type !== 'string')) return null;
  const order = compare(left, right);
  return order === 0 ? operator.endsWith('E') : order > 0 === operator.startsWith('G');
}

function slice(items: unknown[], [start, stop, given]: (number | null)[]): unknown[] {
  const step = given ?? 1;
  if (step === 0) throw new Error('the step of a slice cannot be 0');
  const [low, high] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (bound: number | null | undefined, fallback: number): number =>
    typeof bound === 'number'
      ? Math.min(Math.max(bound < 0 ? bound + items.length : bound, low), high)
      : fallback;
  const end = clamp(stop, step > 0 ? high : low);
  const taken: unknown[] = [];
  for (let at = clamp(start, step > 0 ? low : high); (end - at) * step > 0; at += step)
    taken.push(items[at]);
  return taken;
}

export function evaluate(tree: Node, data: unknown, observe?: FieldObserver): unknown {
  const project = (items: unknown, node: Node): unknown =>
    Array.isArray(items)
      ? items.map((item) => visit(node, item)).filter((item) => item !== null)
      : null;

  function visit(node: Node, value: unknown): unknown {
    const [left, right, condition] = (node.children ?? []) as [Node, Node, Node];
    switch (node.type) {
      case 'Field': {
        const wasFound = isRecord(value) && Object.hasOwn(value, node.name);
        observe?.(node, wasFound);
        return wasFound ? (value[node.name] ?? null) : null;
      }
      case 'Literal':
        return node.value;
      case 'Identity':
      case 'Current':
        return value;
      case 'Subexpression':
      case 'IndexExpression':
      case 'Pipe':
        return visit(right, visit(left, value));
      case 'Index':
        return Array.isArray(value) ? (value.at(node.value as number) ?? null) : null;
      case 'Slice':
        return Array.isArray(value) ? slice(value, node.children as never[]) : null;
      case 'Flatten': {
        const items = visit(left, value);
        return Array.isArray(items) ? items.flat() : null;
      }
      case 'Projection':
        return project(visit(left, value), right);
      case 'ValueProjection': {
        const record = visit(left, value);
        return isRecord(record) ? project(Object.values(record), right) : null;
      }
      case 'FilterProjection': {
        const items = visit(left, value);
        const isKept = (item: unknown): boolean => isTruthy(visit(condition, item));
        return Array.isArray(items) ? project(items.filter(isKept), right) : null;
      }
      case 'Comparator':
        return compareBy(node.name, visit(left, value), visit(right, value));
      case 'OrExpression':
      case 'AndExpression': {
        const first = visit(left, value);
        return isTruthy(first) === (node.type === 'OrExpression') ? first : visit(right, value);
      }
      case 'NotExpression':
        return !isTruthy(visit(left, value));
      case 'MultiSelectList':
        return value === null ? null : node.children.map((child) => visit(child, value));
      case 'MultiSelectHash':
        return value === null
          ? null
          : Object.fromEntries(
              node.children.map((pair) => [pair.name, visit(pair.value as Node, value)]),
            );
      case 'ExpressionReference':
        return (item: unknown) => visit(left, item);
      case 'Function':
        return callFunction(
          node.name,
          node.children.map((child) => visit(child, value)),
        );
      default:
        throw new Error(`${node.type} is not a part of JMESPath`);
    }
  }

  return visit(tree, data ?? null);
}
