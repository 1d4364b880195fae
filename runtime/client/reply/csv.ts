// CSV as a list of objects, keyed by its first row. Values stay text, so `007` keeps its zeros.
import Papa from 'papaparse';

const DELIMITERS = [',', ';', '\t', '|'];

/** Whichever splits the first row into the most columns. The rows below may hold decimal commas. */
function delimiterOf(text: string): string {
  const start = text.slice(0, 64 * 1024).trimStart();
  const columnsBy = (delimiter: string): number =>
    Papa.parse<string[]>(start, { delimiter, preview: 1 }).data[0]?.length ?? 0;
  return DELIMITERS.reduce((best, each) => (columnsBy(each) > columnsBy(best) ? each : best));
}

/** A repeated name gets a number, so that no column is lost. */
function distinct(names: string[]): string[] {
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

/** Throws if a quote is left open, or a row has more or fewer values than there are columns. */
export function readCsv(text: string, delimiter = delimiterOf(text)): Record<string, string>[] {
  const { data, errors } = Papa.parse<string[]>(text.replace(/^[\r\n]+/, ''), { delimiter });
  const [error] = errors;
  if (error) throw new Error(`${error.message.toLowerCase()} in row ${(error.row ?? 0) + 1}`);
  const columns = distinct(data[0] ?? []);
  const isBlank = (values?: string[]): boolean => values?.length === 1 && values[0] === '';
  while (isBlank(data.at(-1))) data.pop();
  return data.slice(1).flatMap((values, index): Record<string, string>[] => {
    // With one column, an empty line is an empty value.
    if (isBlank(values) && columns.length > 1) return [];
    if (values.length !== columns.length)
      throw new Error(
        `row ${index + 2} has ${values.length} values, and the first row names ${columns.length}`,
      );
    return [Object.fromEntries(columns.map((column, at) => [column, values[at] as string]))];
  });
}
