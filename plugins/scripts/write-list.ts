// Lists writes exactly and in few words: what they share is said once, and then what differs.
import { shorten, stringifyJson, tally } from '../../runtime/core/index.js';
import { type Column, tabulate } from '../approvals/index.js';

export interface Write {
  id: string;
  arguments: Record<string, unknown>;
}

const MAX_VALUE_LENGTH = 120;

export const countWrites = (writes: readonly Write[]): Record<string, number> =>
  Object.fromEntries(tally(writes.map(({ id }) => id)));

function listOne(id: string, writes: Write[], room: number): string {
  const { shared, varying } = tabulate(
    writes.map((write) =>
      Object.entries(write.arguments).map(([name, value]) => [name, stringifyJson(value)]),
    ),
  );
  const head = `${id} {${shared.map(([name, value]) => `${name}: ${shorten(value, MAX_VALUE_LENGTH)}`).join(', ')}}`;
  if (varying.length === 0) return writes.length === 1 ? head : `${head}, ${writes.length} times`;
  const print = (chosen: Column[]): string => {
    const rows = writes.map((_, row) =>
      chosen.map(({ cells }) => shorten(cells[row] ?? '', MAX_VALUE_LENGTH)).join(', '),
    );
    const each = chosen.length === 1 ? rows.join(', ') : rows.map((row) => `(${row})`).join(', ');
    return `${head}, ${writes.length} times, with ${chosen.map(({ name }) => name).join(', ')}: ${each}`;
  };
  // Where all that differs is too long, one argument that tells the writes apart will do.
  const [byKey] = varying
    .filter(({ cells }) => new Set(cells).size === writes.length)
    .map((key) => print([key]))
    .sort((one, other) => one.length - other.length);
  const whole = print(varying);
  return shorten(whole.length <= room ? whole : (byKey ?? whole), room, '… (this list is cut)');
}

/** A line for each capability. Together they keep to about `room` characters. */
export function listWrites(writes: readonly Write[], room: number): string[] {
  const ids = Object.keys(countWrites(writes));
  return ids.map((id) => {
    const own = writes.filter((write) => write.id === id);
    return listOne(id, own, (room / 2) * (1 / ids.length + own.length / writes.length));
  });
}
