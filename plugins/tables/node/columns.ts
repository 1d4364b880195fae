// Chooses the few columns by which a person tells the rows of a list apart.
import { isRecord } from '../../../runtime/core/index.js';

type Row = Record<string, unknown>;

export interface Column {
  name: string;
  cells: string[];
  /** An identifier is typed into the next command, so it is never shortened. */
  isIdentifier: boolean;
}

const IDENTIFIER = /^(?:id|uuid|guid|number|iid|key|sha|code|slug)$/;
/** Many APIs keep a row's own fields one level down. */
const WRAPPER = /^(?:attributes|fields|properties|metadata|data|node)$/i;
const LABELS = ['login', 'username', 'name', 'display_name', 'full_name', 'title', 'summary'];
/** What a field's name says of its worth. The first that fits counts. */
const WORTH: [name: RegExp, worth: number][] = [
  [IDENTIFIER, 9],
  [/^(?:title|name|full_name|display_name|login|username|summary|subject|label|path|message)$/, 10],
  [/^(?:state|status|error)$/, 8],
  [/(?:^|_)(?:url|uri|href|link|etag|node_id)s?$|^self$|^_/, 0],
  [/(?:^|_)(?:amount|total|price|balance|currency)$/, 7],
  [/^(?:user|author|owner|assignees?|customer|labels|tags|type|kind|email)$/, 6],
  [/(?:^|_)(?:updated|modified|created|date|time|timestamp)(?:_|$)/, 5],
  [/(?:_name|_number|_status|_state)$|^(?:description|body|text|content)$/, 4],
  [/_id$/, 3],
];
const USUAL_WORTH = 2;
/** A link is shown only where there is little else. */
const LINK_WORTH = 0.4;
const MIN_COLUMNS = 2;
const TIMESTAMP = /^\d{4}-\d\d-\d\d[T ]\d\d:/;

const snakeCase = (name: string): string =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, '_')
    .replace(/[- ]/g, '_')
    .toLowerCase();

/** A nested thing is shown by its name, and a list by the names of its items. */
function findLabel(value: unknown): string | undefined {
  if (value === null || value === undefined) return '';
  if (Array.isArray(value)) {
    const labels = value.map(findLabel);
    return labels.includes(undefined) ? undefined : labels.join(', ');
  }
  if (!isRecord(value)) return String(value);
  const fields = new Map(Object.entries(value).map(([key, each]) => [snakeCase(key), each]));
  return LABELS.map((key) => fields.get(key)).find(
    (each): each is string => typeof each === 'string' && each !== '',
  );
}

function rateColumn({ name, cells }: Column): number {
  const filled = cells.filter(Boolean);
  if (filled.every((cell) => /^https?:\/\//.test(cell))) return filled.length > 0 ? LINK_WORTH : 0;
  const worth = WORTH.find(([pattern]) => pattern.test(snakeCase(name)))?.[1] ?? USUAL_WORTH;
  const variety = new Set(cells).size;
  // A state tells something even where every row has the same one.
  if (worth >= 8) return worth;
  if (variety === 1 && cells.length > 1)
    return /^(?:0|false)$/.test(cells[0] ?? '') ? 0 : worth / 3;
  return worth + variety / cells.length / 2;
}

/** The fields of `rows` that are worth a column, the most telling first. */
export function chooseColumns(rows: readonly Row[]): Column[] {
  const valued = (name: string, read: (row: Row) => unknown, mayOpen: boolean): Column[] => {
    const values = rows.map(read);
    const cells = values.map(findLabel);
    const isIdentifier = IDENTIFIER.test(snakeCase(name.slice(name.lastIndexOf('.') + 1)));
    const isWrapper = mayOpen && WRAPPER.test(name) && values.some(isRecord);
    if (!isWrapper && !cells.includes(undefined))
      return [{ name, cells: cells as string[], isIdentifier }];
    if (!mayOpen) return [];
    return listFields(values.filter(isRecord)).flatMap((key) =>
      valued(`${name}.${key}`, (row) => readField(read(row), key), false),
    );
  };
  const ranked = listFields(rows)
    .flatMap((key) => valued(key, (row) => readField(row, key), true))
    .map((column) => {
      const leaf = column.name.slice(column.name.lastIndexOf('.') + 1);
      const isOwn = leaf === column.name || WRAPPER.test(column.name.split('.')[0] ?? '');
      const worth = rateColumn({ ...column, name: leaf });
      return { column, worth: isOwn ? worth : worth * 0.7 };
    })
    .filter(({ worth }) => worth > 0)
    .sort((one, other) => other.worth - one.worth)
    .filter(({ worth }, rank) => worth > LINK_WORTH || rank < MIN_COLUMNS)
    .map(({ column }) => column);

  // Two identifiers may agree on this page alone, so both stay. Of the times, one is enough.
  const seen = new Set<string>();
  return ranked.filter(({ name, cells, isIdentifier }) => {
    const isTime = cells.every((cell) => !cell || TIMESTAMP.test(cell));
    const content = isIdentifier ? `id ${name}` : isTime ? 'time' : JSON.stringify(cells);
    return seen.size < seen.add(content).size;
  });
}

export const listFields = (rows: readonly Row[]): string[] => [
  ...new Set(rows.flatMap((row) => Object.keys(row))),
];

const readField = (value: unknown, key: string): unknown =>
  isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
