// Turns code as a model writes it into one async function. Every line keeps its number.
import { type ModuleDeclaration, type Node, parse, type Statement, tokTypes } from 'acorn';
import { transform } from 'sucrase';

type Edit = [start: number, end: number, text: string];
type TopLevel = Statement | ModuleDeclaration;

const FENCED = /^(\s*)```[\w-]*[ \t]*\r?\n(.*)```\s*$/s;
const NAMELESS_FUNCTION = /^\s*(?:async\s+)?function\s*\(/;
/** A longer integer is meant as a double. */
const LONG_INTEGER = /^\d{16,21}$/;

/** The name of the function that a statement declares. */
function findFunctionName(statement: TopLevel): string | undefined {
  if (statement.type === 'FunctionDeclaration') return statement.id.name;
  const [{ id, init } = {}] =
    statement.type === 'VariableDeclaration' ? statement.declarations : [];
  return id?.type === 'Identifier' && init?.type.endsWith('FunctionExpression')
    ? id.name
    : undefined;
}

/** Makes the code return its last expression, or a main function that nothing calls. */
function addReturn(statements: TopLevel[], names: string[], length: number): Edit[] {
  const wrap = ({ start, end }: Node, from = start): Edit[] => [
    [from, start, 'return ('],
    [end, end, ')'],
  ];
  const main = statements
    .map(findFunctionName)
    .find((name) => name === 'main' || (name && statements.length === 1));
  if (main && names.indexOf(main) === names.lastIndexOf(main))
    return [[length, length, `\n;return ${main}`]];
  const last = statements.findLast(({ type }) => type !== 'FunctionDeclaration');
  if (last?.type === 'ExportDefaultDeclaration') return wrap(last.declaration, last.start);
  return last?.type === 'ExpressionStatement' ? wrap(last.expression) : [];
}

/** Throws a SyntaxError with `loc`. */
export function wrapAsFunction(written: string): string {
  const body = written.replace(FENCED, '$1\n$2');
  const typed = NAMELESS_FUNCTION.test(body) ? `(${body.replace(/;\s*$/, '')}\n)` : body;
  let { code } = transform(typed, { transforms: ['typescript'], disableESTransforms: true });
  const edits: Edit[] = [];
  const names: string[] = [];
  const program = parse(code, {
    ecmaVersion: 'latest',
    allowReturnOutsideFunction: true,
    allowAwaitOutsideFunction: true,
    allowImportExportEverywhere: true,
    preserveParens: true,
    onToken({ type, start, end }) {
      const text = code.slice(start, end);
      if (type === tokTypes.name) names.push(text);
      // An integer that a double would round becomes a bigint, as it does in a reply.
      else if (type === tokTypes.num && LONG_INTEGER.test(text) && `${Number(text)}` !== text)
        edits.push([end, end, 'n']);
    },
  });
  const statements = program.body.filter(({ type }) => type !== 'EmptyStatement');
  edits.push(...addReturn(statements, names, code.length));
  for (const [start, end, text] of edits.sort(([one], [other]) => one - other).reverse())
    code = code.slice(0, start) + text + code.slice(end);
  return `(async function () {${code}\n})`;
}
