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
function checkNode({ type, name, children }: Node): void {
  if (['Step', 'Filter', 'Flatten', 'Values'].includes(type) && children[0]?.type === 'Not')
    throw new Error('put what ! applies to in brackets, as in !(user.active)');
  if (type !== 'Function') return;
  const { takes, repeats } = FUNCTIONS.get(name) ?? {};
  if (!takes) {
    const hint = didYouMean(name, FUNCTIONS.keys()).replace(/\?$/, '');
    throw new Error(`there is no function ${name}()${hint && `.${hint}`}`);
  }
  const fits =
    (repeats ? children.length >= takes.length : children.length === takes.length) &&
    children.every((part, at) => (part.type === 'Reference') === (takes[at] === 'function'));
  const advice = takes.includes('function') ? ': put & before the key, as in &name' : '';
  if (!fits) throw new Error(`${name}() takes (${takes.join(', ')})${advice}`);
}

/** The field that stands where a fixed value usually does, as `open` in `[?state=="open"]`. */
function findFieldLikeValue({ type, name, children }: Node, expression: string): Node[] {
  const isTest = type === 'Comparator' || (type === 'Function' && SEARCHES_TEXT.includes(name));
  const [left, right] = isTest ? children : [];
  if (right?.type !== 'Field' || right.name === 'null' || left?.type === 'Literal') return [];
  const isOrdering = /^[<>]/.test(name);
  return isOrdering && !expression.includes(JSON.stringify(right.name)) ? [] : [right];
}

/** Such a field is valid JMESPath, so it counts as a slip only if the data has it nowhere. */
function refuseSlip(watched: Map<Node, boolean | undefined>): void {
  const name = [...watched].find(([, wasFound]) => wasFound === false)?.[0].name;
  if (name === undefined) return;
  const literal = /^(?:true|false)$/i.test(name) ? `\`${name.toLowerCase()}\`` : `'${name}'`;
  throw new Error(
    `${JSON.stringify(name)} is read as the name of a field, which nothing there has. Write the value as ${literal}, or the field as @.${JSON.stringify(name)}`,
  );
}

/** Throws at once for a bad expression, so that it is refused before anything is sent. */
export function compileFilter(expression: string): Filter {
  try {
    if (expression.length > MAX_EXPRESSION_LENGTH)
      throw new Error(`it is longer than ${MAX_EXPRESSION_LENGTH} characters`);
    const tree = parseExpression(expression);
    const nodes = listNodes(tree);
    nodes.forEach(checkNode);
    if (countCopies(tree) > MAX_COPIES) throw new Error('it copies the reply too many times');
    const suspects = nodes.flatMap((node) => findFieldLikeValue(node, expression));
    return (data) => {
      const watched = new Map(suspects.map((node) => [node, undefined]));
      try {
        return evaluate(tree, data, watched);
      } finally {
        refuseSlip(watched);
      }
    };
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
