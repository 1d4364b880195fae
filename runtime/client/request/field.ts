// One value on its way into a request, whoever supplied it.
import type { Location, Serialisation } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';

export interface Field extends Serialisation {
  in: Location;
  name: string;
  value: unknown;
  /** What an error calls it: the argument, or the variable that holds it. */
  source: string;
  /** A credential or a fixed value, which no argument may override. */
  pinned?: boolean;
  /** On a call that mutates, no part of the value may be left out of the request. */
  mustArrive?: boolean;
}

export function refuse({ source, pinned }: Field, why: string): never {
  throw new CapsmithError(
    pinned ? 'misconfigured' : 'invalid_arguments',
    `${source} ${why} Nothing was sent.`,
  );
}

/**
 * Servers read `Key`, `key[]` and `key[a]` as `key`, and PHP reads a dot or a space as an
 * underscore.
 */
function normalizeName(name: string): string {
  return `${name.trim().toLowerCase().replaceAll('[]', '').replaceAll(']', '').replace(/[. ]/g, '_')}[`;
}

export function namesClash(one: string, other: string): boolean {
  const [first, second] = [normalizeName(one), normalizeName(other)];
  return first.startsWith(second) || second.startsWith(first);
}

/** Refuses an argument that would write `name` where the app has already decided its value. */
export function guardName(field: Field, name: string, reserved: readonly string[]): void {
  if (field.pinned || !reserved.some((each) => namesClash(each, name))) return;
  refuse(field, `would set ${JSON.stringify(name)}, which this app sets itself. Leave that out.`);
}

/** Writes fields as named items. The pinned ones come first, and no later one may set their names. */
export function writeNamed<Item>(
  fields: Field[],
  write: (field: Field) => [name: string, item: Item][],
): [name: string, item: Item][] {
  const reserved: string[] = [];
  const all: [string, Item][] = [];
  for (const field of fields) {
    const items = write(field);
    // A pinned field that writes nothing still keeps its name.
    if (field.pinned && items.length === 0) reserved.push(field.name);
    for (const item of items) {
      guardName(field, item[0], reserved);
      if (field.pinned) reserved.push(item[0]);
      all.push(item);
    }
  }
  return all;
}
