// Interfaces, classes and functions, which ts-morph prints from their structures.
import type { Structures } from 'ts-morph';
import { require } from '../toolkit.js';

const { printStructure, StructureKind }: typeof import('ts-morph') = require('ts-morph');

type Kind = 'Interface' | 'Class' | 'Function';

/** Its kind is given by name, so that only this module's thread has to load ts-morph. */
export type Statement = {
  [Name in Kind]: { kind: Name } & Omit<
    Extract<Structures, { kind: (typeof StructureKind)[Name] }>,
    'kind'
  >;
}[Kind];

export default function printStatements(statements: Statement[]): string {
  return statements
    .map((each) => ({ ...each, kind: StructureKind[each.kind], isExported: true }) as Structures)
    .map((structure) => printStructure(structure, { indentNumberOfSpaces: 2 }).trim())
    .join('\n\n');
}
