// Keeps `_method` and its like from turning a call into another operation.
import type { Flags } from '../../core/declarations.js';
import { isRecord } from '../../core/json.js';
import { type Field, refuse } from './field.js';
import { percentDecode } from './percent.js';

const OVERRIDE_NAME = /^(?:_method|x-(?:http-)?method(?:-override)?)$/i;
const WRITE_METHOD = /^\s*(?:POST|PUT|PATCH|MERGE|DELETE)\s*$/i;

/** An undeclared `_method`, as a key of an object or in a ready-made form. */
function findHiddenMethod({ in: location, name, value }: Field): unknown {
  if (location === 'body' && name !== '') return undefined;
  if (isRecord(value)) return value._method;
  const isForm = typeof value === 'string' && (location === 'body' || location === 'querystring');
  return isForm ? /(?:^|&)(?:_|%5F)method=([^&]*)/i.exec(value)?.[1] : undefined;
}

/** Many frameworks run the method that is named. A declared name may give one that the flags allow. */
export function guardMethod(field: Field, { mutates, destructive, risk }: Flags): void {
  const isDeclared = OVERRIDE_NAME.test(field.name);
  const methods = [isDeclared ? field.value : findHiddenMethod(field)]
    .flat()
    .flatMap((each) => (typeof each === 'string' ? percentDecode(each) : []))
    .filter((each) => WRITE_METHOD.test(each));
  const isAllowed = isDeclared && (destructive || !/delete/i.test(methods.join()));
  if (methods.length === 0 || (mutates && (risk === 'high' || isAllowed))) return;
  refuse(
    field,
    "would override the request's method, which makes it another operation. Leave that out.",
  );
}
