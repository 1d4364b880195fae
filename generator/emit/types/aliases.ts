// Type aliases, which openapi-typescript prints from their shapes.
import type { GlobalContext, SchemaObject } from 'openapi-typescript';
import type { Node, PropertySignature } from 'typescript';
import type { JsonSchema } from '../../../runtime/core/declarations.js';
import { require } from '../../toolkit.js';
import { escapeInvisible } from '../literal.js';
import { restorePercent } from './shape.js';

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

function printAlias([name, shape]: [string, JsonSchema]): string {
  const exported = [ts.factory.createModifier(ts.SyntaxKind.ExportKeyword)];
  const type = transformSchemaObject(shape as SchemaObject, { ctx });
  const alias = ts.factory.createTypeAliasDeclaration(exported, name, undefined, type);
  // It is typed for a property, and comments any node alike.
  addJSDocComment(shape as SchemaObject, alias as Node as PropertySignature);
  return printer.printNode(ts.EmitHint.Unspecified, alias, file);
}

export default function printAliases(shapes: Record<string, JsonSchema>): string {
  const source = restorePercent(Object.entries(shapes).map(printAlias).join('\n\n'));
  // The compiler indents by four, and the other generated files by two.
  return escapeInvisible(source).replace(/^( +)\1/gm, '$1');
}
