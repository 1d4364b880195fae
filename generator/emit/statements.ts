// Statements, printed by ts-morph from their structures. Nothing is parsed again.
import type { Structures } from 'ts-morph';
import type { CapabilityModel } from '../model/model.js';
import { require } from '../toolkit.js';
import { commentText, printLiteral } from './literal.js';

const morph: typeof import('ts-morph') = require('ts-morph');

export const { StructureKind } = morph;
export const RUNTIME = 'capsmith/runtime';
export const DECLARE = 'capsmith/declare';

export const printStatement = (structure: Structures): string =>
  morph.printStructure(structure, { indentNumberOfSpaces: 2 }).trim();

export const importValues = (names: string[], moduleSpecifier: string): string =>
  printStatement({ kind: StructureKind.ImportDeclaration, namedImports: names, moduleSpecifier });

export const importTypes = (names: string[], moduleSpecifier: string): string =>
  printStatement({
    kind: StructureKind.ImportDeclaration,
    isTypeOnly: true,
    namedImports: names,
    moduleSpecifier,
  });

/** As `types`, so that this line stays the same when a capability comes or goes. */
export const importGeneratedTypes = (): string =>
  printStatement({
    kind: StructureKind.ImportDeclaration,
    isTypeOnly: true,
    namespaceImport: 'types',
    moduleSpecifier: './types.js',
  });

/** ts-morph writes a character at a time, which for megabytes costs seconds, so data is put in last. */
export function exportConstant(name: string, type: string | undefined, value: unknown): string {
  const statement = printStatement({
    kind: StructureKind.VariableStatement,
    isExported: true,
    declarationKind: morph.VariableDeclarationKind.Const,
    declarations: [{ name, type, initializer: '$' }],
  });
  return statement.replace('$', () => printLiteral(value));
}

export const printDocs = ({ id, title, deprecated }: CapabilityModel): string[] => [
  `${id}: ${commentText(title)}${deprecated ? ' @deprecated' : ''}`,
];
