// Lists writes exactly and in few words: what they share is said once, and then what differs.
import { stringifyJson } from '../../runtime/core/json.js';
import { withoutHalfPair } from '../../runtime/core/text.js';

export interface Write {
  id: string;
  arguments: Record<string, unknown>;
}

const MAX_VALUE_LENGTH = 120;

export function countsOf(writes: readonly Write[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { id } of writes) counts[id] = (counts[id] ?? 0) + 1;
  return counts;
}

function shown(json: string): string {
  return json.length > MAX_VALUE_LENGTH
    ? `${withoutHalfPair(json.slice(0, MAX_VALUE_LENGTH))}…`
    : json;
}

function listOne(id: string, writes: Write[], room: number): string {
  const names = [...new Set(writes.flatMap((write) => Object.keys(write.arguments)))];
  const columns = names.map((name) => {
    const values = writes.map((write) => stringifyJson(write.arguments[name]));
    return { name, distinct: new Set(values).size, values: values.map(shown) };
  });
  const same = columns.filter(({ distinct }) => distinct === 1);
  const head = `${id} {${same.map(({ name, values }) => `${name}: ${values[0]}`).join(', ')}}`;
  const print = (chosen: typeof columns): string => {
    const rows = writes.map((_, row) => chosen.map(({ values }) => values[row]).join(', '));
    const each = chosen.length === 1 ? rows.join(', ') : rows.map((row) => `(${row})`).join(', ');
    return `${head}, ${writes.length} times, with ${chosen.map(({ name }) => name).join(', ')}: ${each}`;
  };

  const varying = columns.filter(({ distinct }) => distinct > 1);
  if (varying.length === 0) return writes.length === 1 ? head : `${head}, ${writes.length} times`;
  // Where all that differs is too long, one argument that tells the writes apart will do.
  const keys = varying
    .filter(({ distinct }) => distinct === writes.length)
    .map((key) => print([key]));
  const whole = print(varying);
  const text =
    whole.length <= room ? whole : (keys.sort((a, b) => a.length - b.length)[0] ?? whole);
  return text.length <= room ? text : `${withoutHalfPair(text.slice(0, room))}… (this list is cut)`;
}

/** A line for each capability. Together they keep to about `room` characters. */
export function listWrites(writes: readonly Write[], room: number): string[] {
  const ids = Object.keys(countsOf(writes));
  return ids.map((id) => {
    const own = writes.filter((write) => write.id === id);
    return listOne(id, own, (room / 2) * (1 / ids.length + own.length / writes.length));
  });
}
