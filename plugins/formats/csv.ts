// CSV as a list of objects, keyed by its first row. Values stay text, so `007` keeps its zeros.
import Papa from 'papaparse';
import { createRecord, type Sliced } from '../../runtime/core/index.js';

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_ROWS = 5_000_000;
const ROWS_IN_A_BATCH = 1000;
/** Every row repeats the columns' names, so the JSON may be far longer than the reply. */
const MAX_JSON_LENGTH = 200_000_000;

/** Whichever splits the first row into the most columns. The rows below may hold decimal commas. */
function findDelimiter(text: string): string {
  const start = text.slice(0, 64 * 1024).trimStart();
  const columnsBy = (delimiter: string): number =>
    Papa.parse<string[]>(start, { delimiter, preview: 1 }).data[0]?.length ?? 0;
  return DELIMITERS.reduce((best, each) => (columnsBy(each) > columnsBy(best) ? each : best));
}

/** A repeated name gets a number, so that no column is lost. */
function numberRepeats(names: string[]): string[] {
  const taken = new Set(names);
  const lastNumbers = new Map<string, number>();
  return names.map((name) => {
    let number = lastNumbers.get(name) ?? 0;
    do number++;
    while (number > 1 && taken.has(`${name}_${number}`));
    lastNumbers.set(name, number);
    const given = number === 1 ? name : `${name}_${number}`;
    taken.add(given);
    return given;
  });
}

/** Each row's values, some thousands of rows at a time. */
function* readBatches(text: string, delimiter: string): Generator<string[][]> {
  let newline: Papa.ParseConfig['newline'];
  for (let start = 0, rows = 0; start < text.length; ) {
    // The fast mode would split all of the remaining text for each batch.
    const options = { delimiter, newline, preview: ROWS_IN_A_BATCH, fastMode: false };
    const { data, errors, meta } = Papa.parse<string[]>(text.slice(start), options);
    const [error] = errors;
    if (error)
      throw new Error(`${error.message.toLowerCase()} in row ${rows + (error.row ?? 0) + 1}`);
    yield data;
    if (!meta.truncated) return;
    newline = meta.linebreak as typeof newline;
    start += meta.cursor;
    rows += data.length;
  }
}

/** Throws if a quote is left open, or a row has more or fewer values than there are columns. */
export function* readCsv(text: string, delimiter = findDelimiter(text)): Sliced<unknown[]> {
  let end = text.length;
  while (text[end - 1] === '\n' || text[end - 1] === '\r') end--;
  const records: unknown[] = [];
  let keys: string[] | undefined;
  let [row, namesLength] = [0, 0];
  for (const batch of readBatches(text.slice(0, end), delimiter)) {
    for (const values of batch) {
      row++;
      // With one column, an empty line is an empty value.
      if (values.length === 1 && values[0] === '' && keys?.length !== 1) continue;
      if (!keys) {
        keys = numberRepeats(values);
        namesLength = JSON.stringify(keys).length + 3 * keys.length;
        continue;
      }
      if (values.length !== keys.length)
        throw new Error(
          `row ${row} has ${values.length} values, and the first row names ${keys.length}`,
        );
      if (text.length + row * namesLength > MAX_JSON_LENGTH || row > MAX_ROWS)
        throw new Error(
          `it has over ${MAX_ROWS} rows, or as JSON over ${MAX_JSON_LENGTH} characters`,
        );
      records.push(createRecord(keys.map((key, at) => [key, values[at]])));
    }
    yield;
  }
  return records;
}
