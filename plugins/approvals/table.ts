// Many calls in little room: what they share is said once, and what differs is a column.

export type Cell = [name: string, value: string];

export interface Column {
  name: string;
  cells: string[];
}

export interface Table {
  shared: Cell[];
  varying: Column[];
}

export function tabulate(rows: Cell[][]): Table {
  const maps = rows.map((row) => new Map(row));
  const table: Table = { shared: [], varying: [] };
  for (const name of new Set(rows.flat().map(([name]) => name))) {
    const cells = maps.map((row) => row.get(name) ?? '(not given)');
    if (new Set(cells).size > 1) table.varying.push({ name, cells });
    else table.shared.push([name, cells[0] as string]);
  }
  return table;
}
