// The thread in which openapi-typescript runs. It gets aliases as JSON, and answers with their
// source.
import { type MessagePort, parentPort } from 'node:worker_threads';
import type { GlobalContext, SchemaObject } from 'openapi-typescript';
import type { Node, PropertySignature } from 'typescript';
import { require } from '../../toolkit.js';
import { escapeInvisible } from '../literal.js';

const ts: typeof import('typescript') = require('typescript');
const { addJSDocComment, transformSchemaObject }: typeof import('openapi-typescript') =
  require('openapi-typescript');

// A shape uses no option, discriminator or look-up.
const ctx = {
  discriminators: { objects: {}, refsHandled: [] },
  resolve: () => undefined,
} as unknown as GlobalContext;
const printer = ts.createPrinter({ newLine: ts.NewLineKind.LineFeed });
const file = ts.createSourceFile('types.ts', '', ts.ScriptTarget.Latest);

function printAlias({ name, shape }: { name: string; shape: SchemaObject }): string {
  const exported = [ts.factory.createModifier(ts.SyntaxKind.ExportKeyword)];
  const alias = ts.factory.createTypeAliasDeclaration(
    exported,
    name,
    undefined,
    transformSchemaObject(shape, { ctx }),
  );
  // It is typed for a property, and comments any node alike.
  addJSDocComment(shape, alias as Node as PropertySignature);
  // The printer indents by four, and the other generated files by two.
  return escapeInvisible(printer.printNode(ts.EmitHint.Unspecified, alias, file)).replace(
    /^( +)\1/gm,
    '$1',
  );
}

parentPort?.on('message', ({ json, port }: { json: string; port: MessagePort }) => {
  port.postMessage(JSON.parse(json).map(printAlias).join('\n\n'));
  port.close();
});
