// Which log entries belong to a table, through its renames. An entry holds the table's name at the
// time, and is never rewritten, since that could not be atomic with the rename.

/** The log entry of a rename, or of a deletion if it has no `newName`. Names are folded. */
export interface NameChange {
  id: number;
  name: string;
  newName: string | null;
}

/** The entries made under one name, between two ids. */
interface Span {
  name: string;
  first: number;
  last: number;
}

/** The history of the table named `wanted`, and of the deleted tables of that name. */
export function spansOf(wanted: string, changes: NameChange[], last: number): Span[] {
  /** For each name: since which entry its table has held it, and what that table brought along. */
  const holders = new Map<string, { first: number; earlier: Span[] }>();
  const deleted: Span[][] = [];
  const release = (name: string, id: number): Span[] => {
    const { first = 0, earlier = [] } = holders.get(name) ?? {};
    holders.set(name, { first: id + 1, earlier: [] });
    earlier.push({ name, first, last: id });
    return earlier;
  };

  for (const { id, name, newName } of changes) {
    const history = release(name, id);
    if (newName !== null) {
      // Whatever is left under the new name is of a table whose deletion was not logged by name.
      const leftover = release(newName, id);
      if (newName === wanted) deleted.push(leftover);
      holders.set(newName, { first: id + 1, earlier: history });
    } else if (name === wanted) deleted.push(history);
  }
  return [...deleted.flat(), ...release(wanted, last)];
}
