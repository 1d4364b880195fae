// From an expression to its tree. The library gives the grammar; literals are read here, exactly.
import jmespath from 'jmespath';
import { isRecord, parseJson } from '../../runtime/core/json.js';

export interface Node {
  type: string;
  /** Of a field, a function, a comparator or a key. */
  name: string;
  /** Of a literal or an index, or the expression of a key. */
  value: unknown;
  children: Node[];
}

const QUOTED = /(["'`])((?:\\.|(?!\1)[^\\])*)(\1?)/gs;
/** Mistakes that models make, each as it looks with the quoted parts emptied, and its remedy. */
const SLIPS: [RegExp, string][] = [
  [/[<>=(]\s*-?\d|\([^[\]]*,\s*-?\d/, 'put a number in backticks, as in [?n > `0`]'],
  [/(?<![<>=!])=(?!=)|===|<>/, "compare with == or !=, as in [?state == 'open']"],
  [/\s(?:and|or)\s|\bnot\s/i, 'write &&, || and ! in place of and, or and not'],
  [/^\s*[$.]/, 'start with the name of a field, with no $ or dot before it'],
  [
    /\w-\w|[$@]\w|[^\0-\x7f]/,
    'put a field name with other signs in double quotes, as in "first-name"',
  ],
];

/** What the library would accept, and then read as something else. */
const OVERLOOKED: [RegExp, string][] = [
  [
    /[\w"'`@)\]}]\s*["'`@](?<!""|''|``)|[\w"'`@)\]}]\s+\w/,
    'two terms have no operator between them',
  ],
  [/\d-|-(?!\d)/, 'a minus sign belongs only before an index'],
  [/:[-\d\s]*:[-\d\s]*:/, 'a slice has at most three parts'],
];

const compile = (jmespath as unknown as { compile(expression: string): Node }).compile;

export function partsOf(node: Node): Node[] {
  if (node.type === 'Literal') return [];
  return [...(node.children ?? []), node.value].filter((part): part is Node => isRecord(part));
}

function readLiteral(quote: string, body: string): unknown {
  const text = body.replace(/\\./gs, (pair) => (pair[1] === quote ? quote : pair));
  if (quote === "'") return text;
  try {
    return parseJson(text);
  } catch (error) {
    if (/^\s*[[{"]/.test(text)) throw error;
    // The first edition of JMESPath let text in backticks go without its quotes.
    return JSON.parse(`"${text.trimStart()}"`);
  }
}

function restoreLiterals(node: Node, literals: unknown[]): void {
  // The library leaves a gap where a dot has nothing usable after it.
  if (node.children?.includes(undefined as never)) throw new Error('a dot has no name after it');
  if (node.type === 'Literal') node.value = literals[node.value as number];
  for (const part of partsOf(node)) restoreLiterals(part, literals);
}

/** Throws an error whose message continues a sentence. */
export function parseExpression(expression: string): Node {
  const literals: unknown[] = [];
  const numbered = expression.replace(QUOTED, (whole, quote: string, body: string, end: string) => {
    if (!end) throw new Error(`a ${quote} is never closed`);
    return quote === '"' ? whole : `\`${literals.push(readLiteral(quote, body)) - 1}\``;
  });
  const bare = expression.replace(QUOTED, '$1$1');
  try {
    for (const [mistake, reason] of OVERLOOKED) if (mistake.test(bare)) throw new Error(reason);
    const tree = compile(numbered.replaceAll('\r', ' '));
    restoreLiterals(tree, literals);
    return tree;
  } catch (error) {
    const remedies = SLIPS.filter(([slip]) => slip.test(bare)).map(([, remedy]) => remedy);
    if (remedies.length > 0) throw new Error(remedies.join(', and '));
    throw error instanceof TypeError ? new Error('it is incomplete') : error;
  }
}
