// Filters a reply with JMESPath, keeping every digit of its numbers.

import { CapsmithError, didYouMean, type Result } from '../../runtime/core/index.js';
import { evaluate } from './evaluate.js';
import { FUNCTIONS } from './functions.js';
import { type Node, parseExpression } from './parse.js';

export { isTruthy } from './evaluate.js';

export type Filter = (data: unknown) => unknown;

const MAX_EXPRESSION_LENGTH = 2000;
/** Chained multi-selects multiply a reply: twenty `[@,@]` in a row would make a million copies. */
const MAX_COPIES = 4096;
const SEARCHES_TEXT = ['contains', 'starts_with', 'ends_with'];

const listNodes = (node: Node): Node[] => [node, ...node.children.flatMap(listNodes)];

function countCopies(node: Node): number {
  const copies = node.children.map(countCopies);
  // Each one escapes the backslashes of the one before.
  if (node.name === 'to_string' && node.type === 'Function') return 2 * (copies[0] ?? 1);
  const sideBySide =
    ['List', 'Object'].includes(node.type) || (node.type === 'Function' && node.name !== 'map');
  return sideBySide
    ? copies.reduce((sum, each) => sum + each, 0)
    : copies.reduce((product, each) => product * each, 1);
}

/** Finds what would otherwise fail only after the request, or always give null. */
function checkNode(node: Node, mayBeReference = false): void {
  const parts = node.children;
  if (node.type === 'Reference' && !mayBeReference)
    throw new Error('& belongs only before the key of map, sort_by, min_by or max_by');
  if (['Step', 'Filter', 'Flatten', 'Values'].includes(node.type) && parts[0]?.type === 'Not')
    throw new Error('put what ! applies to in brackets, as in !(user.active)');
  const called = node.type === 'Function' ? FUNCTIONS.get(node.name) : undefined;
  if (node.type === 'Function') {
    if (!called) {
      const hint = didYouMean(node.name, FUNCTIONS.keys()).replace(/\?$/, '');
      throw new Error(`there is no function ${node.name}()${hint && `.${hint}`}`);
    }
    const { takes, repeats } = called;
    if (repeats ? parts.length < takes.length : parts.length !== takes.length)
      throw new Error(`${node.name}() takes (${takes.join(', ')})`);
  }
  for (const [index, part] of parts.entries()) {
    const wantsReference = called?.takes[index] === 'function';
    if (wantsReference && part.type !== 'Reference')
      throw new Error(`put & before the key of ${node.name}(), as in &name`);
    checkNode(part, wantsReference);
  }
}

/** The fields that stand where a fixed value usually does, as `open` in `[?state=="open"]`. */
function findFieldsLikeValues(tree: Node, expression: string): Set<Node> {
  const suspects = listNodes(tree).flatMap(({ type, name, children }) => {
    const isTest = type === 'Comparator' || (type === 'Function' && SEARCHES_TEXT.includes(name));
    const [left, right] = isTest ? children : [];
    if (right?.type !== 'Field' || right.name === 'null' || left?.type === 'Literal') return [];
    const isOrdering = /^[<>]/.test(name);
    return isOrdering && !expression.includes(JSON.stringify(right.name)) ? [] : [right];
  });
  return new Set(suspects);
}

/** Such a field is valid JMESPath, so it counts as a slip only if the data has it nowhere. */
function search(tree: Node, suspects: Set<Node>, data: unknown): unknown {
  if (suspects.size === 0) return evaluate(tree, data);
  const found = new Map<Node, boolean>();
  const refuseSlip = (): void => {
    const name = [...found].find(([, wasFound]) => !wasFound)?.[0].name;
    if (name === undefined) return;
    const literal = /^(?:true|false)$/i.test(name) ? `\`${name.toLowerCase()}\`` : `'${name}'`;
    throw new Error(
      `${JSON.stringify(name)} is read as the name of a field, which nothing there has. Write the value as ${literal}, or the field as @.${JSON.stringify(name)}`,
    );
  };
  try {
    return evaluate(tree, data, (node, wasFound) => {
      if (suspects.has(node) && !found.get(node)) found.set(node, wasFound);
    });
  } finally {
    refuseSlip();
  }
}

/** Throws at once for a bad expression, so that it is refused before anything is sent. */
export function compileFilter(expression: string): Filter {
  try {
    if (expression.length > MAX_EXPRESSION_LENGTH)
      throw new Error(`it is longer than ${MAX_EXPRESSION_LENGTH} characters`);
    const tree = parseExpression(expression);
    checkNode(tree);
    if (countCopies(tree) > MAX_COPIES) throw new Error('it copies the reply too many times');
    const suspects = findFieldsLikeValues(tree, expression);
    return (data) => search(tree, suspects, data);
  } catch (error) {
    throw new CapsmithError(
      'invalid_arguments',
      `jmespath is not a usable expression: ${(error as Error).message}. An example is items[].{id: id, name: name}`,
    );
  }
}

export function filterResult(result: Result, filter: Filter, mutates: boolean): Result {
  try {
    if (result.kind !== 'json') throw new Error('the reply is not JSON');
    return { ...result, data: filter(result.data) };
  } catch (error) {
    const cause =
      error instanceof RangeError
        ? 'it is too large or nested too deeply'
        : (error as Error).message;
    const message = `jmespath could not be applied to the reply: ${cause}.`;
    if (mutates) throw new CapsmithError('invalid_arguments', message).afterWrite('done');
    throw new CapsmithError(
      'invalid_arguments',
      `${message} Change the expression, or leave it out.`,
    );
  }
}
