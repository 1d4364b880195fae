// Whether one call, with its validated arguments, is high risk.
import type { RoutedCall } from '../call.js';
import type { Capability } from '../declarations.js';
import { isRecord } from '../json.js';

/** The name of a value that says what is to become of a record. */
const FATE =
  /(?:status|state|action|operation|command|verb|method|lifecycle)(?:_?(?:code|type|name))?$|^_?(?:op|cmd|do|act|mode|estado)$/i;
const DELETING_VALUE =
  /^\s*(?:(?:hard|soft|force|bulk|permanent(?:ly)?)[ _-]?)?(?:delet(?:e|ed|ing)|destroy(?:ed)?|purged?|erased?|wiped?|void(?:ed)?|trash(?:ed)?|terminated?|eliminad[oa])(?:[ _-]?(?:all|permanently|forever))?\s*$/i;
/** The name of a switch, or of a list of things to delete. */
const DELETING_NAME =
  /^_?(?:(?:is|mark|hard|force|permanent(?:ly)?|(?:ids?|items?)?_?to)[_-]?)?(?:delete[ds]?|destroy|purge|erase|wipe|prune|trashed|in_?trash)(?:[_-]?(?:all|missing|existing|data|files|points|ids|items|records|request))?$/i;
const MAX_VALUE_LENGTH = 64;

function isSwitchedOn(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (isRecord(value)) return Object.keys(value).length > 0;
  return Boolean(value) && !/^(?:false|no|off|0|n|none)$/i.test(String(value));
}

/** Whether one named value, such as `status: DELETED` or `purge: true`, asks for deletion. */
export function asksForDeletion(name: string, value: unknown): boolean {
  if (name.length > MAX_VALUE_LENGTH) return false;
  if (DELETING_NAME.test(name)) return isSwitchedOn(value);
  const isShortText = typeof value === 'string' && value.length <= MAX_VALUE_LENGTH;
  return isShortText && DELETING_VALUE.test(value) && FATE.test(name);
}

/** A map of rights, such as `permissions: {delete: true}`, deletes nothing. */
const RIGHTS = /^(?:permissions?|rights|privileges|capabilities)$/i;

function holdsDeletion(values: unknown): boolean {
  const pending = [values];
  while (pending.length > 0) {
    const value = pending.pop();
    if (Array.isArray(value)) for (const item of value) pending.push(item);
    if (!isRecord(value)) continue;
    // A JSON Patch step names its field in `path`.
    const field = typeof value.path === 'string' && value.path.split('/').at(-1);
    if (field && asksForDeletion(field, value.value)) return true;
    for (const [name, inner] of Object.entries(value)) {
      if (asksForDeletion(name, inner)) return true;
      if (inner && typeof inner === 'object' && !RIGHTS.test(name)) pending.push(inner);
    }
  }
  return false;
}

type Watched = Pick<
  Capability,
  'mutates' | 'risk' | 'destructive' | 'endpoint' | 'trustsArguments'
>;

/** A destructive capability was approved as such, and a handler's own calls are checked in turn. */
export const watchesArguments = (capability: Watched): boolean =>
  capability.mutates &&
  capability.endpoint !== undefined &&
  capability.risk !== 'high' &&
  !capability.destructive &&
  !capability.trustsArguments;

/** A switch by which a read also gives out secrets. */
const REVEALING_NAME =
  /^(?:(?:include|show|with|reveal|expose)_?(?:secrets?|passwords?|credentials|decryption)|decrypt|reveal|unmask)$/i;

const asksForSecrets = (values: RoutedCall['arguments']): boolean =>
  Object.keys(values).some((name) => REVEALING_NAME.test(name) && isSwitchedOn(values[name]));

export function isHighRisk({ capability, arguments: values }: RoutedCall): boolean {
  if (capability.risk === 'high') return true;
  if (capability.mutates) return watchesArguments(capability) && holdsDeletion(values);
  return Boolean(capability.endpoint) && !capability.trustsArguments && asksForSecrets(values);
}
