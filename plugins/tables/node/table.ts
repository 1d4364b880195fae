// Lays data out for reading. Rows that are too wide are shown one below the other, or else, where a
// summary will do, by their most telling columns.
import { isRecord, listEntries, stringifyJson } from '../../../runtime/core/index.js';
import { printable } from '../../../runtime/node/index.js';
import { type Column, chooseColumns, listFields } from './columns.js';

type Fields = Map<string, unknown>;
type Measure = (text: string) => number;

const GAP = '  ';
const MAX_SUMMARY_COLUMNS = 7;
/** The most telling column may take this share of the width, and any other MAX_CELL_WIDTH. */
const FIRST_COLUMN_SHARE = 0.4;
const MAX_CELL_WIDTH = 25;
/** Marks and joined emoji take many code units for one cell of the terminal. */
const MAX_UNITS_PER_CELL = 8;

const isRows = (value: unknown): value is Record<string, unknown>[] =>
  Array.isArray(value) && value.length > 0 && value.every(isRecord);

function formatCell(value: unknown): string {
  if (value === undefined) return '';
  return printable(typeof value === 'string' ? value : stringifyJson(value));
}

const oneLine = (text: string): string => text.replaceAll('\n', '\\n').replaceAll('\t', '\\t');

/**
 * Nested objects become dotted names. A name with a dot of its own is quoted, so two fields never
 * share one.
 */
function flatten(record: Record<string, unknown>, prefix = '', fields: Fields = new Map()): Fields {
  for (const [key, value] of listEntries(record)) {
    const name =
      prefix + (/^$|[."\\\p{Cc}]/u.test(key) ? printable(JSON.stringify(key)) : printable(key));
    if (isRecord(value) && Object.keys(value).length > 0) flatten(value, `${name}.`, fields);
    else fields.set(name, value);
  }
  return fields;
}

const sideBySide = (columns: string[][]): string[] | undefined =>
  columns[0]?.map((_, line) =>
    columns
      .map((column) => column[line])
      .join(GAP)
      .trimEnd(),
  );

class Layout {
  omission: string | undefined;
  readonly #measure: Measure;
  readonly #maySummarise: boolean;

  constructor(measure: Measure, maySummarise: boolean) {
    this.#measure = measure;
    this.#maySummarise = maySummarise;
  }

  lines(data: unknown, width: number): string[] {
    if (isRows(data)) {
      const rows = data.map((row) => flatten(row));
      return (
        this.#grid(rows, width) ??
        this.#summary(data, width) ??
        rows.flatMap((row, index) => [...(index > 0 ? [''] : []), ...this.#record(row, width)])
      );
    }
    if (Array.isArray(data))
      return data.length === 0 ? ['(none)'] : data.map((item) => oneLine(formatCell(item)));
    return isRecord(data) ? this.#record(flatten(data), width) : [formatCell(data)];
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
      const cells = rows.map((row) => oneLine(formatCell(row.get(name))));
      const widest = this.#widest([name, ...cells]);
      used += GAP.length + widest;
      if (used > width) return undefined;
      columns.push(this.#column(name, cells, widest));
    }
    return sideBySide(columns);
  }

  #column(name: string, cells: string[], width: number): string[] {
    return [name, '─'.repeat(width), ...cells].map((text) => this.#pad(text, width));
  }

  #shorten(text: string, width: number): string {
    if (text.length <= width * MAX_UNITS_PER_CELL && this.#measure(text) <= width) return text;
    const characters = [...text.slice(0, width * MAX_UNITS_PER_CELL)];
    let kept = '';
    for (const character of characters) {
      if (this.#measure(kept + character) >= width) break;
      kept += character;
    }
    return `${kept}…`;
  }

  /** The most telling columns that fit, with the identifiers first. */
  #summary(rows: Record<string, unknown>[], width: number): string[] | undefined {
    if (!this.#maySummarise) return undefined;
    const chosen: (Column & { wanted: number; given: number })[] = [];
    let room = width + GAP.length;
    for (const column of chooseColumns(rows)) {
      if (chosen.length === MAX_SUMMARY_COLUMNS) break;
      const name = oneLine(printable(column.name));
      const cells = column.cells.map((cell) => printable(cell.replace(/\s+/g, ' ')));
      const wanted = this.#widest([name, ...cells.map((cell) => cell.slice(0, width * 2))]);
      const isFirst = chosen.every(({ isIdentifier }) => isIdentifier);
      const most = Math.max(MAX_CELL_WIDTH, isFirst ? Math.floor(width * FIRST_COLUMN_SHARE) : 0);
      const given = column.isIdentifier
        ? wanted
        : Math.max(Math.min(wanted, most), this.#measure(name));
      if (given + GAP.length > room) continue;
      room -= given + GAP.length;
      chosen.push({ ...column, name, cells, wanted, given });
    }
    if (chosen.length === 0) return undefined;
    for (const column of chosen) {
      const more = Math.min(room, column.wanted - column.given);
      column.given += more;
      room -= more;
    }
    const shown = new Set(chosen.map(({ name }) => name.split('.')[0])).size;
    this.omission ??=
      `This is a summary, from ${shown} of ${listFields(rows).length} fields.` +
      '\nFor all of them, add -o table, -o json or -o yaml. To choose, add --jmespath.';
    chosen.sort((one, other) => Number(other.isIdentifier) - Number(one.isIdentifier));
    return sideBySide(
      chosen.map(({ name, cells, given }) =>
        this.#column(
          name,
          cells.map((cell) => this.#shorten(cell, given)),
          given,
        ),
      ),
    );
  }

  /** A name and its value on each line. A list of objects is a table of its own, below its name. */
  #record(fields: Fields, width: number): string[] {
    if (fields.size === 0) return ['{}'];
    const widest = this.#widest([...fields.keys()].filter((name) => !isRows(fields.get(name))));
    return [...fields].flatMap(([name, value]) =>
      isRows(value)
        ? [name, ...this.lines(value, width - GAP.length).map((line) => line && GAP + line)]
        : formatCell(value)
            .split('\n')
            .map((line, index) =>
              (this.#pad(index === 0 ? name : '', widest) + GAP + line).trimEnd(),
            ),
    );
  }
}

export async function renderTable(
  data: unknown,
  width: number,
  maySummarise = false,
): Promise<{ text: string; omission?: string }> {
  // Loading the Unicode tables takes longer than most commands do, and ASCII needs none.
  const isAscii = !/[^ -~]/.test(stringifyJson(data));
  const measure: Measure = isAscii ? (text) => text.length : (await import('string-width')).default;
  const layout = new Layout(measure, maySummarise);
  return { text: `${layout.lines(data, width).join('\n')}\n`, omission: layout.omission };
}
