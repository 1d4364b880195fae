// From a JMESPath expression to its tree, by precedence climbing. Literals keep every digit.
import { parseJson } from '../../runtime/core/index.js';

export interface Node {
  type: string;
  /** Of a field, a function or a comparator. */
  name: string;
  /** A literal, an index, a slice's bounds, or the keys of an object. */
  value: unknown;
  children: Node[];
}

const QUOTED = /(["'`])((?:\\.|(?!\1)[^\\])*)(\1?)/gs;
const TOKEN = new RegExp(
  String.raw`${QUOTED.source}|[A-Za-z_]\w*|-?\d+|\[[\]?]|\|\||&&|[<>=!]=|[^ \t\r\n]`,
  'gs',
);
/** How tightly each operator binds what is on its left. */
const POWERS = new Map([
  ...Object.entries({ '|': 1, '||': 2, '&&': 3, '[]': 9, '[?': 21, '.': 40, '[': 55 }),
  ...['==', '!=', '<', '<=', '>', '>='].map((comparator) => [comparator, 5] as const),
]);
const [FLATTEN, PROJECTION, FILTER, NOT] = [9, 20, 21, 45];
const JOINS: Record<string, string> = { '|': 'Pipe', '||': 'Or', '&&': 'And' };
const NUMBER = /^-?\d+$/;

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

function node(type: string, children: Node[] = [], value?: unknown, name = ''): Node {
  return { type, name, value, children };
}

const CURRENT = node('Current');

function readLiteral(token: string): unknown {
  const quote = token.charAt(0);
  const text = token.slice(1, -1).replace(/\\./gs, (pair) => (pair[1] === quote ? quote : pair));
  if (quote === "'") return text;
  try {
    return parseJson(text);
  } catch (error) {
    if (/^\s*[[{"]/.test(text)) throw error;
    // The first edition of JMESPath let text in backticks go without its quotes.
    return JSON.parse(`"${text.trimStart()}"`);
  }
}

class Parser {
  /** Those that are still to be read. */
  readonly #tokens: string[];

  constructor(expression: string) {
    this.#tokens = Array.from(expression.matchAll(TOKEN), ([token, quote, , end]) => {
      if (quote && !end) throw new Error(`a ${quote} is never closed`);
      return token;
    });
  }

  parse(): Node {
    const tree = this.#expression();
    return this.#tokens.length === 0 ? tree : this.#fail();
  }

  #fail(): never {
    const [token] = this.#tokens;
    throw new Error(
      token ? `${token.slice(0, 40)} cannot stand where it does` : 'it is incomplete',
    );
  }

  #accept(...wanted: string[]): boolean {
    const isThere = wanted.every((token, index) => this.#tokens[index] === token);
    if (isThere) this.#tokens.splice(0, wanted.length);
    return isThere;
  }

  #until<Value>(end: string, value: Value): Value {
    return this.#accept(end) ? value : this.#fail();
  }

  #list<Item>(end: string, readItem: () => Item): Item[] {
    const items = [readItem()];
    while (this.#accept(',')) items.push(readItem());
    return this.#until(end, items);
  }

  #name(): string {
    if (!/^[A-Za-z_"]/.test(this.#tokens[0] ?? '')) this.#fail();
    const token = this.#tokens.shift() as string;
    return token.startsWith('"') ? JSON.parse(token) : token;
  }

  #expression(power = 0, first = this.#term()): Node {
    let left = first;
    while ((POWERS.get(this.#tokens[0] ?? '') ?? 0) > power) left = this.#operation(left);
    return left;
  }

  #term(): Node {
    const [token = '', second = '', third] = this.#tokens;
    const isIndex = NUMBER.test(second) || second === ':' || (second === '*' && third === ']');
    if (token === '[]' || token === '[?' || (token === '[' && isIndex))
      return this.#operation(CURRENT);
    if (/^['`]/.test(token) && this.#accept(token)) return node('Literal', [], readLiteral(token));
    if (this.#accept('@')) return CURRENT;
    if (this.#accept('!')) return node('Not', [this.#expression(NOT)]);
    return this.#accept('(') ? this.#until(')', this.#expression()) : this.#member();
  }

  /** What may also stand after a dot. */
  #member(): Node {
    if (this.#accept('*')) return this.#project(node('Values', [CURRENT]), PROJECTION);
    const readPart = (): Node => this.#expression();
    if (this.#accept('[')) return node('List', this.#list(']', readPart));
    if (this.#accept('{')) {
      const keys: string[] = [];
      const parts = this.#list('}', () => {
        keys.push(this.#until(':', this.#name()));
        return readPart();
      });
      return node('Object', parts, keys);
    }
    const isQuoted = this.#tokens[0]?.startsWith('"');
    const name = this.#name();
    if (isQuoted || !this.#accept('(')) return node('Field', [], undefined, name);
    const readArgument = (): Node =>
      this.#accept('&') ? node('Reference', [readPart()]) : readPart();
    return node(
      'Function',
      this.#accept(')') ? [] : this.#list(')', readArgument),
      undefined,
      name,
    );
  }

  #operation(left: Node): Node {
    if (this.#accept('[', '*', ']')) return this.#project(left, PROJECTION);
    if (this.#accept('.', '*')) return this.#project(node('Values', [left]), PROJECTION);
    if (this.#accept('.')) return node('Step', [left, this.#member()]);
    if (this.#accept('[]')) return this.#project(node('Flatten', [left]), FLATTEN);
    if (this.#accept('[?'))
      return this.#project(node('Filter', [left, this.#until(']', this.#expression())]), FILTER);
    if (this.#accept('[')) return this.#index(left);
    const operator = this.#tokens.shift() as string;
    const right = this.#expression(POWERS.get(operator));
    return node(JOINS[operator] ?? 'Comparator', [left, right], undefined, operator);
  }

  #index(left: Node): Node {
    const bounds: (number | undefined)[] = [];
    do bounds.push(NUMBER.test(this.#tokens[0] ?? '') ? Number(this.#tokens.shift()) : undefined);
    while (bounds.length < 3 && this.#accept(':'));
    if (bounds.length > 1)
      return this.#project(this.#until(']', node('Slice', [left], bounds)), PROJECTION);
    return bounds[0] === undefined
      ? this.#fail()
      : this.#until(']', node('Index', [left], bounds[0]));
  }

  /** What follows a list is applied to each of its items, up to an operator that binds loosely. */
  #project(list: Node, power: number): Node {
    const [token = '', second = ''] = this.#tokens;
    if (!['.', '[', '[?'].includes(token)) return node('Projection', [list, CURRENT]);
    const first = this.#operation(CURRENT);
    // As in the reference implementation, a multi-select ends it: `[].{a: a}[0]` is the first item.
    const isEnded = token === '.' && ['[', '{'].includes(second);
    return node('Projection', [list, isEnded ? first : this.#expression(power, first)]);
  }
}

/** Throws an error whose message continues a sentence. */
export function parseExpression(expression: string): Node {
  const parser = new Parser(expression);
  try {
    return parser.parse();
  } catch (error) {
    const bare = expression.replace(QUOTED, '$1$1');
    const remedies = SLIPS.filter(([slip]) => slip.test(bare)).map(([, remedy]) => remedy);
    throw remedies.length > 0 ? new Error(remedies.join(', and ')) : error;
  }
}
