// Statements, printed by ts-morph from their structures. Nothing is parsed again.
import type { Structures } from 'ts-morph';
import type { CapabilityModel } from '../model/model.js';
import { require } from '../toolkit.js';
import { commentText, printLiteral } from './literal.js';

const morph: typeof import('ts-morph') = require('ts-morph');

export const { StructureKind } = morph;
export const RUNTIME = 'capsmith/runtime';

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
export const importGeneratedTypes = (moduleSpecifier = './types.js'): string =>
  printStatement({
    kind: StructureKind.ImportDeclaration,
    isTypeOnly: true,
    namespaceImport: 'types',
    moduleSpecifier,
  });

/**
 * Gives a printer of constants of one type. ts-morph writes a character at a time, which for
 * megabytes of data costs seconds, so it prints the statement once and the literals are put in.
 */
export function constantPrinter(
  type: string,
  isExported: boolean,
): (name: string, value: unknown) => string {
  const [start, middle, end] = printStatement({
    kind: StructureKind.VariableStatement,
    isExported,
    declarationKind: morph.VariableDeclarationKind.Const,
    declarations: [{ name: '$', type, initializer: '$' }],
  }).split('$');
  return (name, value) => `${start}${name}${middle}${printLiteral(value)}${end}`;
}

export const exportConstant = (name: string, type: string, value: unknown): string =>
  constantPrinter(type, true)(name, value);

export const docsOf = ({ id, title, deprecated }: CapabilityModel): string[] => [
  `${id}: ${commentText(title)}${deprecated ? ' @deprecated' : ''}`,
];
