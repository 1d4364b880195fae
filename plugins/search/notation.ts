// The compact TypeScript in which `describe` writes arguments and results.

const IDENTIFIER = /^[\p{L}_$][\p{L}\p{N}_$]*$/u;

/** The result of a download. What a caller holds then depends on the surface. */
export const FILE = 'file';

/** A signature shows `api.<id>`, so an id may come back in that form. */
export const dropPrefix = (id: string): string => id.trim().replace(/^api\.(?=[^.]+\.[^.]+\.)/, '');

/** In single quotes, which need no escape inside JSON text. */
export function printLiteral(value: unknown): string {
  const json = JSON.stringify(value);
  return typeof value === 'string' && !value.includes("'") ? `'${json.slice(1, -1)}'` : json;
}

/** A field with no type is a string, which is what most fields are. */
export function printField(name: string, type: string, isOptional = false): string {
  const key = `${IDENTIFIER.test(name) ? name : printLiteral(name)}${isOptional ? '?' : ''}`;
  return type === 'string' ? key : `${key}: ${type}`;
}

export const printUnion = (types: string[]): string => [...new Set(types)].join('|') || 'any';

export const printList = (type: string): string =>
  /^(?:[\w[\]]+|\{.*\}(?:\[\])*)$/s.test(type) && !/\}[|&]|[|&]\{/.test(type)
    ? `${type}[]`
    : `(${type})[]`;

const TYPE_NAMES: Record<string, string> = { integer: 'number', array: 'any[]' };

export const printTypeName = (jsonType: string): string => TYPE_NAMES[jsonType] ?? jsonType;
