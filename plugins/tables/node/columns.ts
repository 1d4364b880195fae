// Chooses the few columns by which a person tells the rows of a list apart.
import { isRecord } from '../../../runtime/core/index.js';

type Row = Record<string, unknown>;

export interface Column {
  name: string;
  cells: string[];
  /** An identifier is typed into the next command, so it is never shortened. */
  isIdentifier: boolean;
  worth: number;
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
/** The share of its worth that a field of a nested thing keeps. */
const NESTED_SHARE = 0.7;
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

function rateColumn(name: string, cells: string[]): number {
  if (cells.every((cell) => !cell || /^https?:\/\//.test(cell))) return 0;
  const worth = WORTH.find(([pattern]) => pattern.test(snakeCase(name)))?.[1] ?? USUAL_WORTH;
  const variety = new Set(cells).size;
  // A state tells something even where every row has the same one.
  if (worth >= 8) return worth;
  if (variety === 1 && cells.length > 1)
    return /^(?:0|false)$/.test(cells[0] ?? '') ? 0 : worth / 3;
  return worth + variety / cells.length / 2;
}

/** A field that has no label, or only wraps others, gives its own fields, but no deeper ones. */
function listColumns(rows: readonly Row[], holder?: string): Column[] {
  return listFields(rows).flatMap((key): Column[] => {
    const values = rows.map((row) => (Object.hasOwn(row, key) ? row[key] : undefined));
    const cells = values.map(findLabel);
    const isWrapper = !holder && WRAPPER.test(key) && values.some(isRecord);
    if (isWrapper || !cells.every((cell) => cell !== undefined)) {
      const nested = values.map((value) => (isRecord(value) ? value : {}));
      return holder === undefined ? listColumns(nested, key) : [];
    }
    const name = holder ? `${holder}.${key}` : key;
    const worth = rateColumn(key, cells) * (holder && !WRAPPER.test(holder) ? NESTED_SHARE : 1);
    return [{ name, cells, isIdentifier: IDENTIFIER.test(snakeCase(key)), worth }];
  });
}

/** The fields of `rows` that are worth a column, the most telling first. */
export function chooseColumns(rows: readonly Row[]): Column[] {
  const ranked = listColumns(rows)
    .filter(({ worth }) => worth > 0)
    .sort((one, other) => other.worth - one.worth);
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
