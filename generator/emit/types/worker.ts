// The thread in which openapi-typescript runs. It gets aliases as JSON, and answers with their source.
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import type { GlobalContext, SchemaObject, transformSchemaObject } from 'openapi-typescript';
import type { Node } from 'typescript';
import { escapeInvisible } from '../literal.js';

// Its entry module would also load a linter, and an import would first scan all of TypeScript for its exports.
const require = createRequire(import.meta.url);
const transform: typeof transformSchemaObject =
  require('openapi-typescript/dist/transform/schema-object.cjs').default;
const addJSDocComment: (schema: SchemaObject, node: Node) => void =
  require('openapi-typescript/dist/lib/ts.cjs').addJSDocComment;
const ts: typeof import('typescript') = createRequire(require.resolve('openapi-typescript'))(
  'typescript',
);

// A shape uses no option, discriminator or look-up.
const ctx = {
  discriminators: { objects: {}, refsHandled: [] },
  resolve: () => undefined,
} as unknown as GlobalContext;
const printer = ts.createPrinter({ newLine: ts.NewLineKind.LineFeed });
const file = ts.createSourceFile('types.ts', '', ts.ScriptTarget.Latest);

function printAlias(json: string): string {
  const { name, shape }: { name: string; shape: SchemaObject } = JSON.parse(json);
  const exported = [ts.factory.createModifier(ts.SyntaxKind.ExportKeyword)];
  const alias = ts.factory.createTypeAliasDeclaration(
    exported,
    name,
    undefined,
    transform(shape, { ctx }),
  );
  addJSDocComment(shape, alias);
  // The printer indents by four, and the other generated files by two.
  return escapeInvisible(printer.printNode(ts.EmitHint.Unspecified, alias, file)).replace(
    /^( +)\1/gm,
    '$1',
  );
}

parentPort?.on('message', (aliases: string[]) => parentPort?.postMessage(aliases.map(printAlias)));
