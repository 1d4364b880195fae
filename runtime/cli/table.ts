// Lays data out for reading. Nothing is cut: rows too wide for the terminal are shown one below the other.
import { isRecord, stringifyJson } from '../core/json.js';
import { printable } from './terminal.js';

type Fields = Map<string, unknown>;
type Measure = (text: string) => number;

const GAP = '  ';

const isRows = (value: unknown): value is Record<string, unknown>[] =>
  Array.isArray(value) && value.length > 0 && value.every(isRecord);

function cellOf(value: unknown): string {
  if (value === undefined) return '';
  return printable(typeof value === 'string' ? value : stringifyJson(value));
}

const oneLine = (text: string): string => text.replaceAll('\n', '\\n').replaceAll('\t', '\\t');

/** Nested objects become dotted names. A name with a dot of its own is quoted, so two fields never share one. */
function flatten(record: Record<string, unknown>, prefix = '', fields: Fields = new Map()): Fields {
  for (const [key, value] of Object.entries(record)) {
    const name =
      prefix + (/^$|[."\\\p{Cc}]/u.test(key) ? printable(JSON.stringify(key)) : printable(key));
    if (isRecord(value) && Object.keys(value).length > 0) flatten(value, `${name}.`, fields);
    else fields.set(name, value);
  }
  return fields;
}

class Layout {
  readonly #measure: Measure;

  constructor(measure: Measure) {
    this.#measure = measure;
  }

  lines(data: unknown, width: number): string[] {
    if (isRows(data)) {
      const rows = data.map((row) => flatten(row));
      return (
        this.#grid(rows, width) ??
        rows.flatMap((row, index) => [...(index > 0 ? [''] : []), ...this.#record(row, width)])
      );
    }
    if (Array.isArray(data))
      return data.length === 0 ? ['(none)'] : data.map((item) => oneLine(cellOf(item)));
    return isRecord(data) ? this.#record(flatten(data), width) : [cellOf(data)];
  }

  #pad(text: string, width: number): string {
    return text + ' '.repeat(width - this.#measure(text));
  }

  #widest(texts: readonly string[]): number {
    return texts.reduce((widest, text) => Math.max(widest, this.#measure(text)), 0);
  }

  /** Gives up at the first column that does not fit. */
  #grid(rows: readonly Fields[], width: number): string[] | undefined {
    const columns: string[][] = [];
    let used = -GAP.length;
    for (const name of new Set(rows.flatMap((row) => [...row.keys()]))) {
      const cells = rows.map((row) => oneLine(cellOf(row.get(name))));
      const widest = this.#widest([name, ...cells]);
      used += GAP.length + widest;
      if (used > width) return undefined;
      columns.push([name, '─'.repeat(widest), ...cells].map((text) => this.#pad(text, widest)));
    }
    return columns[0]?.map((_, line) =>
      columns
        .map((column) => column[line])
        .join(GAP)
        .trimEnd(),
    );
  }

  /** A name and its value on each line. A list of objects is a table of its own, below its name. */
  #record(fields: Fields, width: number): string[] {
    if (fields.size === 0) return ['{}'];
    const widest = this.#widest([...fields.keys()].filter((name) => !isRows(fields.get(name))));
    return [...fields].flatMap(([name, value]) =>
      isRows(value)
        ? [name, ...this.lines(value, width - GAP.length).map((line) => line && GAP + line)]
        : cellOf(value)
            .split('\n')
            .map((line, index) =>
              (this.#pad(index === 0 ? name : '', widest) + GAP + line).trimEnd(),
            ),
    );
  }
}

export async function renderTable(data: unknown, width: number): Promise<string> {
  // Loading the Unicode tables takes longer than most commands do, and ASCII needs none.
  const isAscii = !/[^ -~]/.test(stringifyJson(data));
  const measure: Measure = isAscii ? (text) => text.length : (await import('string-width')).default;
  return `${new Layout(measure).lines(data, width).join('\n')}\n`;
}
