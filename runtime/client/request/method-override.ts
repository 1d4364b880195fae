// Keeps `_method` and its like from turning a call into another operation.
import type { Flags } from '../../core/declarations.js';
import { isRecord } from '../../core/json.js';
import { type Field, refuse } from './field.js';
import { percentDecode } from './percent.js';

const OVERRIDE_NAME = /^(?:_method|x-(?:http-)?method(?:-override)?)$/i;
const WRITE_METHODS = ['POST', 'PUT', 'PATCH', 'MERGE', 'DELETE'];

/** An undeclared `_method`, as a key of an object or in a ready-made form. */
function findHiddenMethod({ in: location, name, value }: Field): unknown {
  if (location === 'body' && name !== '') return undefined;
  if (isRecord(value)) return value._method;
  const isForm = typeof value === 'string' && (location === 'body' || location === 'querystring');
  return isForm ? /(?:^|&)(?:_|%5F)method=([^&]*)/i.exec(value)?.[1] : undefined;
}

/** The methods that a field names. Many frameworks run those in place of the request's own. */
export function listOverrides(field: Field): string[] {
  const named = OVERRIDE_NAME.test(field.name) ? field.value : findHiddenMethod(field);
  return (Array.isArray(named) ? named : [named])
    .filter((each) => typeof each === 'string')
    .map((each) => percentDecode(each).trim().toUpperCase());
}

/** A declared name may give a method that the flags allow. */
export function guardMethod(field: Field, { mutates, destructive, risk }: Flags): void {
  const methods = listOverrides(field).filter((each) => WRITE_METHODS.includes(each));
  if (methods.length === 0) return;
  const isAllowed = OVERRIDE_NAME.test(field.name) && (destructive || !methods.includes('DELETE'));
  if (mutates && (risk === 'high' || isAllowed)) return;
  refuse(
    field,
    "would override the request's method, which makes it another operation. Leave that out.",
  );
}
