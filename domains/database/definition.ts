// A table's CREATE statement, which is the only record of its types, choices and descriptions.
// So they follow whatever SQL does to the table, and SQLite itself holds SQL to them.
import { groupsOf, isWord, quoteName, quoteValue, tokensOf, unquoteValue } from './sql-text.js';
import type { Column, ColumnType } from './table.js';
import { toStored } from './values.js';

/**
 * `head + parts.join(',') + tail` is the statement. The parts are the columns, in order, and then
 * any table constraints.
 */
export interface Definition {
  head: string;
  parts: string[];
  tail: string;
}

const STORAGE: Record<
  ColumnType,
  { declared: string; check?: (name: string, choices: string[]) => string }
> = {
  text: { declared: 'TEXT' },
  integer: { declared: 'INTEGER', check: (name) => `typeof(${name}) = 'integer'` },
  number: { declared: 'REAL', check: (name) => `typeof(${name}) IN ('real', 'integer')` },
  boolean: { declared: 'INTEGER', check: (name) => `${name} IN (0, 1)` },
  date: { declared: 'TEXT', check: (name) => `julianday(${name}) IS NOT NULL` },
  json: { declared: 'TEXT', check: (name) => `json_valid(${name})` },
  choice: {
    declared: 'TEXT',
    check: (name, choices) => `${name} IN (${choices.map(quoteValue).join(', ')})`,
  },
  any: { declared: '' },
};

const TYPE_CONSTRAINT = /^is_(integer|number|boolean|date|json|choice)$/;
const CONSTRAINT_START =
  /^(?:CONSTRAINT|PRIMARY|NOT|NULL|UNIQUE|CHECK|DEFAULT|COLLATE|REFERENCES|GENERATED|AS)$/i;
/** A description is a JSON string in a comment, with no slash that could end the comment. */
const DESCRIPTION = /^\/\* ("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4}|[\x7f-\x9f])*") \*\/$/u;

function comment(description: string | undefined): string {
  return description ? ` /* ${JSON.stringify(description).replaceAll('/', '\\u002f')} */` : '';
}

function descriptionIn(tokens: string[]): string | undefined {
  const text = tokens.map((token) => DESCRIPTION.exec(token)?.[1]).find(Boolean);
  return text && JSON.parse(text);
}

function splitAtName(part: string): { before: string[]; name: string; after: string[] } {
  const groups = groupsOf(part);
  const at = groups.findIndex(isWord);
  return { before: groups.slice(0, at), name: groups[at] ?? '', after: groups.slice(at + 1) };
}

export function parseDefinition(sql: string): Definition {
  const groups = groupsOf(sql);
  const at = groups.findIndex((group) => group.startsWith('('));
  const parts = [''];
  for (const group of groupsOf(groups[at]?.slice(1, -1) ?? ''))
    parts.push(group === ',' ? '' : parts.pop() + group);
  return {
    head: `${groups.slice(0, at).join('')}(`,
    parts,
    tail: `)${groups.slice(at + 1).join('')}`,
  };
}

export function printDefinition({ head, parts, tail }: Definition): string {
  return head + parts.join(',') + tail;
}

/** The table's description stands before its first column. */
export function tableDescription({ parts: [first = ''] }: Definition): string | undefined {
  return descriptionIn(splitAtName(first).before);
}

export function describedAs(
  { head, parts: [first = '', ...others], tail }: Definition,
  description: string | undefined,
): Definition {
  const { name, after } = splitAtName(first);
  return { head, parts: [`${comment(description)}\n  ${name}${after.join('')}`, ...others], tail };
}

/** What a column's part says that SQLite's own account of the column leaves out. */
export function readColumnPart(
  part: string,
): Partial<Pick<Column, 'type' | 'choices' | 'description'>> {
  const { after } = splitAtName(part);
  const words = after.filter(isWord);
  const at = typeConstraintAt(words);
  const type = at < 0 ? undefined : (words[at + 1]?.slice('is_'.length) as ColumnType);
  const values = type === 'choice' ? tokensOf(words[at + 3] ?? '').map(unquoteValue) : undefined;
  return {
    type,
    choices: values?.filter((value) => typeof value === 'string'),
    description: descriptionIn(after),
  };
}

function typeConstraintAt(words: string[]): number {
  return words.findIndex(
    (word, at) =>
      word === 'CONSTRAINT' &&
      TYPE_CONSTRAINT.test(words[at + 1] ?? '') &&
      words[at + 2] === 'CHECK',
  );
}

function typeConstraint({ name, type, choices = [] }: Column): string[] {
  const check = STORAGE[type].check?.(quoteName(name), choices);
  return check ? [`CONSTRAINT is_${type} CHECK (${quoteName(name)} IS NULL OR ${check})`] : [];
}

function valueConstraints(column: Column): string[] {
  const fallback =
    column.default === undefined ? column.defaultSql : quoteValue(toStored(column, column.default));
  return [
    ...(column.required ? ['NOT NULL'] : []),
    ...(fallback === undefined ? [] : [`DEFAULT ${fallback}`]),
  ];
}

export function columnPart(column: Column): string {
  const start = quoteName(column.name) + comment(column.description);
  return [
    start,
    STORAGE[column.type].declared,
    ...valueConstraints(column),
    ...typeConstraint(column),
  ].join(' ');
}

/**
 * `part` made to say what `column` does, with whatever else SQL gave it (UNIQUE, REFERENCES,
 * COLLATE) kept.
 */
export function changeColumnPart(part: string, oldType: ColumnType, column: Column): string {
  const { before, name, after } = splitAtName(part);
  const words = after.filter(isWord);
  const firstConstraint = words.findIndex((word) => CONSTRAINT_START.test(word));
  const declared = words.splice(0, firstConstraint < 0 ? words.length : firstConstraint);
  const isAt = (at: number, ...phrase: string[]): boolean =>
    phrase.every((word, offset) => words[at + offset]?.toUpperCase() === word);
  const remove = (at: number, length: number): unknown => at >= 0 && words.splice(at, length);

  const isRetyped = column.type !== oldType || column.type === 'choice';
  if (isRetyped) remove(typeConstraintAt(words), 4);
  const notNull = words.findIndex((_, at) => isAt(at, 'NOT', 'NULL'));
  remove(notNull, isAt(notNull + 2, 'ON', 'CONFLICT') ? 5 : 2);
  const fallback = words.findIndex((_, at) => isAt(at, 'DEFAULT') && !isAt(at - 1, 'SET'));
  remove(fallback, 2);

  const start = before.join('') + name + comment(column.description);
  const type = isRetyped ? [STORAGE[column.type].declared] : declared;
  return [
    start,
    ...type,
    ...words,
    ...valueConstraints(column),
    ...(isRetyped ? typeConstraint(column) : []),
  ].join(' ');
}
