// Turns code as a model writes it into one async function. Every line keeps its number.
import { type ModuleDeclaration, type Node, parse, type Statement, tokTypes } from 'acorn';
import { transform } from 'sucrase';

type Edit = [start: number, end: number, text: string];
type Name = { text: string; at: number };
type TopLevel = Statement | ModuleDeclaration;

const FENCED = /^(\s*)```[\w-]*[ \t]*\r?\n(.*)```\s*$/s;
const NAMELESS_FUNCTION = /^\s*(?:async\s+)?function\s*\(/;
/** A longer integer is meant as a double. */
const LONG_INTEGER = /^(?:\d{16,21}|0x[\da-f]{14,16})$/i;

/** The name of the function that a statement declares. */
function findFunctionName(statement: TopLevel): string | undefined {
  if (statement.type === 'FunctionDeclaration') return statement.id.name;
  const [{ id, init } = {}] =
    statement.type === 'VariableDeclaration' ? statement.declarations : [];
  return id?.type === 'Identifier' && init?.type.endsWith('FunctionExpression')
    ? id.name
    : undefined;
}

/** `main`, or the one function that nothing calls in code that only declares things. */
function findEntry(statements: TopLevel[], names: Name[]): string | undefined {
  const mentions = ({ start, end }: Node, name: string, isInside: boolean): boolean =>
    names.some(({ text, at }) => text === name && isInside === (at >= start && at < end));
  const uncalled = statements.flatMap((statement) => {
    const name = findFunctionName(statement);
    return name && !mentions(statement, name, false) ? name : [];
  });
  if (uncalled.includes('main')) return 'main';
  const callables = ['api', 'await', ...statements.flatMap((each) => findFunctionName(each) ?? [])];
  const onlyDeclares = statements.every(
    (statement) =>
      findFunctionName(statement) ||
      (statement.type === 'VariableDeclaration' &&
        !callables.some((name) => mentions(statement, name, true))),
  );
  return onlyDeclares && uncalled.length === 1 ? uncalled[0] : undefined;
}

/** Returns the expression in which a statement ends, in each of its branches. */
function returnLast(statement: TopLevel | null | undefined): Edit[] {
  const wrap = ({ start, end }: Node, from = start): Edit[] => [
    [from, start, 'return ('],
    [end, end, ')'],
  ];
  switch (statement?.type) {
    case 'ExpressionStatement':
      return wrap(statement.expression);
    case 'ExportDefaultDeclaration':
      return wrap(statement.declaration, statement.start);
    case 'IfStatement':
      return [statement.consequent, statement.alternate].flatMap(returnLast);
    case 'TryStatement':
      return [statement.block, statement.handler?.body].flatMap(returnLast);
    case 'BlockStatement': {
      // `{ count: 2 }` parses as a block with a label.
      const [first] = statement.body;
      const isObject =
        first?.type === 'LabeledStatement' && first.body.type === 'ExpressionStatement';
      return isObject ? wrap(statement) : returnLast(statement.body.at(-1));
    }
    default:
      return [];
  }
}

/** Throws a SyntaxError with `loc`. */
export function wrapAsFunction(written: string): string {
  const body = written.replace(FENCED, '$1\n$2');
  const typed = NAMELESS_FUNCTION.test(body) ? `(${body.replace(/;\s*$/, '')}\n)` : body;
  let { code } = transform(typed, { transforms: ['typescript'], disableESTransforms: true });
  const edits: Edit[] = [];
  const names: Name[] = [];
  const program = parse(code, {
    ecmaVersion: 'latest',
    allowReturnOutsideFunction: true,
    allowAwaitOutsideFunction: true,
    allowImportExportEverywhere: true,
    preserveParens: true,
    onToken({ type, start, end }) {
      const text = code.slice(start, end);
      const digits = type === tokTypes.num ? text.replaceAll('_', '') : '';
      if (type === tokTypes.name) names.push({ text, at: start });
      // An integer that a double would round becomes a bigint, as it does in a reply.
      else if (LONG_INTEGER.test(digits) && `${Number(digits)}` !== `${BigInt(digits)}`)
        edits.push([end, end, 'n']);
    },
  });
  const statements = program.body.flatMap((statement) => {
    if (statement.type !== 'ExportNamedDeclaration' || !statement.declaration)
      return statement.type === 'EmptyStatement' ? [] : statement;
    edits.push([statement.start, statement.start + 'export'.length, '']);
    return statement.declaration;
  });
  const entry = findEntry(statements, names);
  if (entry) edits.push([code.length, code.length, `\n;return ${entry}`]);
  else edits.push(...returnLast(statements.findLast(({ type }) => type !== 'FunctionDeclaration')));
  for (const [start, end, text] of edits.sort(([one], [other]) => one - other).reverse())
    code = code.slice(0, start) + text + code.slice(end);
  return `(async function () {${code}\n})`;
}
