// An edit's reply is often the whole record. It shows no more of it than a read would.
import {
  isRecord,
  mapJson,
  type Result,
  type RoutedCall,
  runAtOnce,
  withData,
  withMeta,
} from '../../runtime/core/index.js';
import type { Stored } from './record.js';
import { getMember, isContainer, isMark } from './tree.js';

/** For a record that the caller may not read, or only with a person's approval. */
export function dropReply({ id }: RoutedCall, result: Result): Result {
  const note = `${id} succeeded. Its reply is not shown, because it may hold a record that you cannot read unasked.`;
  return withMeta({ kind: 'json', data: null, meta: result.meta }, { notes: [note] });
}

/** Each withheld text as its key and its real value, with what is shown for it. */
function listWithheld({ real, shown }: Stored, key = ''): [string, string][] {
  if (isMark(shown)) return typeof real === 'string' ? [[`${key}\n${real}`, shown]] : [];
  return Object.entries(isContainer(shown) ? shown : {}).flatMap(([name, member]) =>
    listWithheld({ real: getMember(real, name), shown: member }, isRecord(shown) ? name : key),
  );
}

/** A person who approves an edit has not been asked about the credentials that it leaves alone. */
export function keepWithheld(result: Result, stored: Stored): Result {
  const withheld = new Map(listWithheld(stored));
  if (result.kind !== 'json' || withheld.size === 0) return result;
  const shown = mapJson(result.data, (value, { key = '' }) =>
    typeof value === 'string' ? (withheld.get(`${key}\n${value}`) ?? value) : value,
  );
  return withData(result, runAtOnce(shown));
}
