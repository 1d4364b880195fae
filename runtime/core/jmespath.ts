// Filters a reply with JMESPath, keeping big integers exact.
import jmespath from 'jmespath';
import { CapsmithError } from './error.js';
import { isRecord, stringifyJson } from './json.js';
import { dataOf, type Result, WRITE_WAS_DONE } from './result.js';

export type Filter = (data: unknown) => unknown;

interface Node {
  type: string;
  name?: string;
  value?: unknown;
  children?: unknown[];
}

const MAX_EXPRESSION_LENGTH = 2000;
/** Chained multi-selects multiply a reply: twenty `[@,@]` in a row would make a million copies. */
const MAX_COPIES = 4096;
const BIG_LITERAL = /`\s*(-?\d{16,})\s*`/g;
const parse = (jmespath as unknown as { compile(expression: string): Node }).compile;

function partsOf(node: Node): Node[] {
  if (node.type === 'Literal') return [];
  return [...(node.children ?? []), node.value].filter((part): part is Node => isRecord(part));
}

function copiesMadeBy(node: Node): number {
  const copies = partsOf(node).map(copiesMadeBy);
  // Each one escapes the backslashes of the one before.
  if (node.name === 'to_string' && node.type === 'Function') return 2 * (copies[0] ?? 1);
  const sideBySide =
    node.type.startsWith('MultiSelect') || (node.type === 'Function' && node.name !== 'map');
  return sideBySide
    ? copies.reduce((sum, each) => sum + each, 0)
    : copies.reduce((product, each) => product * each, 1);
}

/** The library looks at a function's name and arity only when it reaches the call, which would be after the request. */
function checkFunctions(node: Node): void {
  partsOf(node).forEach(checkFunctions);
  if (node.type !== 'Function') return;
  try {
    jmespath.search(null, `${node.name}(${partsOf(node).map(() => '@')})`);
  } catch (error) {
    if (!(error as Error).message.startsWith('TypeError')) throw error;
  }
}

function mapLeaves(value: unknown, change: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change)]))
    : change(value);
}

function bigIntegersIn(value: unknown, found: Set<bigint>): Set<bigint> {
  if (typeof value === 'bigint') found.add(value);
  else if (typeof value === 'object' && value !== null)
    for (const item of Object.values(value)) bigIntegersIn(item, found);
  return found;
}

/** The library knows only doubles. Each big integer gets a double of its own, in the same order, so comparing and sorting stay exact. */
function standInsFor(integers: Set<bigint>): Map<bigint, number> {
  const standIns = new Map<bigint, number>();
  let last = Number.NEGATIVE_INFINITY;
  for (const integer of [...integers].sort((one, other) => (one < other ? -1 : 1))) {
    last = Number(integer) > last ? Number(integer) : last + Math.abs(last) * Number.EPSILON;
    standIns.set(integer, last);
  }
  return standIns;
}

function search(data: unknown, expression: string): unknown {
  const integers = bigIntegersIn(data, new Set());
  if (integers.size === 0) return jmespath.search(data, expression);
  const literals = [...expression.matchAll(BIG_LITERAL)].map(([, digits = '']) => BigInt(digits));
  const standIns = standInsFor(
    new Set([...integers, ...literals.filter((literal) => !Number.isSafeInteger(Number(literal)))]),
  );
  const originals = new Map([...standIns].map(([integer, standIn]) => [String(standIn), integer]));
  const found = jmespath.search(
    mapLeaves(data, (leaf) => (typeof leaf === 'bigint' ? standIns.get(leaf) : leaf)),
    expression.replace(
      BIG_LITERAL,
      (_, digits: string) => `\`${standIns.get(BigInt(digits)) ?? digits}\``,
    ),
  );
  const spellsNumbers = expression.includes('to_string');
  const calculates = /\b(?:sum|avg|abs)\s*\(/.test(expression);
  return mapLeaves(found, (leaf) => {
    if (typeof leaf === 'number' && calculates && Math.abs(leaf) > Number.MAX_SAFE_INTEGER)
      throw new Error('arithmetic past 2^53 would lose digits');
    if (typeof leaf === 'number') return originals.get(String(leaf)) ?? leaf;
    return typeof leaf === 'string' && spellsNumbers
      ? leaf.replace(/-?\d[\d.]*(?:e\+\d+)?/g, (number) => `${originals.get(number) ?? number}`)
      : leaf;
  });
}

/** Throws at once for a bad expression, so that it is refused before anything is sent. */
export function compileFilter(expression: string): Filter {
  try {
    if (expression.length > MAX_EXPRESSION_LENGTH)
      throw new Error(`it is longer than ${MAX_EXPRESSION_LENGTH} characters`);
    const tree = parse(expression);
    checkFunctions(tree);
    if (copiesMadeBy(tree) > MAX_COPIES) throw new Error('it copies the reply too many times');
  } catch (error) {
    throw new CapsmithError(
      'invalid_arguments',
      `jmespath is not a usable expression: ${(error as Error).message}. An example is items[].{id: id, name: name}`,
    );
  }
  return (data) => search(data, expression);
}

export function filterResult(result: Result, filter: Filter, mutates: boolean): Result {
  try {
    if (result.kind !== 'json') throw new Error('the reply is not JSON');
    return { ...result, text: stringifyJson(filter(dataOf(result))) };
  } catch (error) {
    const advice = mutates ? WRITE_WAS_DONE : 'Change the expression, or leave it out.';
    const cause =
      error instanceof RangeError
        ? 'it is too large or nested too deeply'
        : (error as Error).message;
    throw new CapsmithError(
      'invalid_arguments',
      `jmespath could not be applied to the reply: ${cause}. ${advice}`,
    );
  }
}
