// Evaluates a tree as the JMESPath specification says, over numbers of any length.
import {
  createRecord,
  getJsonType,
  isEqualJson,
  isRecord,
  listValues,
} from '../../runtime/core/index.js';
import { callFunction, compare } from './functions.js';
import type { Node } from './parse.js';

export function isTruthy(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (isRecord(value)) return Object.keys(value).length > 0;
  return value !== null && value !== false && value !== '';
}

/** Text is ordered too, as in the reference implementation, so that dates can be compared. */
function compareBy(operator: string, left: unknown, right: unknown): boolean | null {
  if (operator === '==' || operator === '!=')
    return isEqualJson(left, right) === (operator === '==');
  const type = getJsonType(left);
  if (type !== getJsonType(right) || (type !== 'number' && type !== 'string')) return null;
  const order = compare(left, right);
  return order === 0 ? operator.endsWith('=') : order > 0 === operator.startsWith('>');
}

function slice(items: unknown[], [start, stop, given]: (number | undefined)[]): unknown[] {
  const step = given ?? 1;
  if (step === 0) throw new Error('the step of a slice cannot be 0');
  const [low, high] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (bound: number | undefined, fallback: number): number =>
    typeof bound === 'number'
      ? Math.min(Math.max(bound < 0 ? bound + items.length : bound, low), high)
      : fallback;
  const end = clamp(stop, step > 0 ? high : low);
  const taken: unknown[] = [];
  for (let at = clamp(start, step > 0 ? low : high); (end - at) * step > 0; at += step)
    taken.push(items[at]);
  return taken;
}

/** `watched` has fields as keys. Once one is read, its value says whether it was ever there. */
export function evaluate(
  tree: Node,
  data: unknown,
  watched: Map<Node, boolean | undefined>,
): unknown {
  function visit(node: Node, value: unknown): unknown {
    const [left, right] = node.children as [Node, Node];
    const visitAll = (): unknown[] => node.children.map((child) => visit(child, value));
    const onList = (change: (items: unknown[]) => unknown): unknown => {
      const items = visit(left, value);
      return Array.isArray(items) ? change(items) : null;
    };
    switch (node.type) {
      case 'Field': {
        const wasFound = isRecord(value) && {}.propertyIsEnumerable.call(value, node.name);
        if (watched.has(node) && !watched.get(node)) watched.set(node, wasFound);
        return wasFound ? (value[node.name] ?? null) : null;
      }
      case 'Literal':
        return node.value;
      case 'Current':
        return value;
      case 'Step':
      case 'Pipe':
        return visit(right, visit(left, value));
      case 'Index':
        return onList((items) => items.at(node.value as number) ?? null);
      case 'Slice':
        return onList((items) => slice(items, node.value as number[]));
      case 'Flatten':
        return onList((items) => items.flat());
      case 'Filter':
        return onList((items) => items.filter((item) => isTruthy(visit(right, item))));
      case 'Projection':
        return onList((items) =>
          items.map((item) => visit(right, item)).filter((item) => item !== null),
        );
      case 'Values': {
        const record = visit(left, value);
        return isRecord(record) ? listValues(record) : null;
      }
      case 'Comparator':
        return compareBy(node.name, visit(left, value), visit(right, value));
      case 'Or':
      case 'And': {
        const first = visit(left, value);
        return isTruthy(first) === (node.type === 'Or') ? first : visit(right, value);
      }
      case 'Not':
        return !isTruthy(visit(left, value));
      case 'List':
        return value === null ? null : visitAll();
      case 'Object': {
        const keys = node.value as string[];
        return value === null
          ? null
          : createRecord(visitAll().map((part, at) => [keys[at] as string, part]));
      }
      case 'Reference':
        return (item: unknown) => visit(left, item);
      default:
        return callFunction(node.name, visitAll());
    }
  }

  return visit(tree, data ?? null);
}
