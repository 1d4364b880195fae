// Whether an entry's conditions hold for a call. Doubt counts against the caller.
import {
  type Conditions,
  foldText,
  isRecord,
  type PolicyEntry,
  type RoutedCall,
} from '../../runtime/core/index.js';
import { agreeOn, type Fit, fitsAll, fitsSchema, hasLookalike } from './fit.js';

type Subject = Pick<RoutedCall, 'arguments' | 'capability'>;

const MISSING = Symbol('missing');

/** Every value that `path` leads to. Null stands for one that cannot be told. */
function findValues(value: unknown, path: string[]): unknown[] {
  if (value === undefined) return [MISSING];
  if (path.length === 0) return [value];
  if (Array.isArray(value)) {
    if (/^\d+$/.test(path[0] ?? '')) return findValues(value[Number(path[0])], path.slice(1));
    return value.length > 0 ? value.flatMap((item) => findValues(item, path)) : [null];
  }
  if (!isRecord(value)) return [null];
  // A directive, such as Kubernetes' `$patch` or MongoDB's `$set`, changes what its object means.
  if (Object.keys(value).some((key) => key.startsWith('$') && key !== path[0])) return [null];
  // A key may hold dots itself, as a label's does.
  const found = path.flatMap((_, index) => {
    const key = path.slice(0, index + 1).join('.');
    if (hasLookalike(value, key)) return [null];
    return Object.hasOwn(value, key) ? findValues(value[key], path.slice(index + 1)) : [];
  });
  return found.length > 0 ? found : [MISSING];
}

/** The names in a JSON Pointer or a SCIM path, however an argument would spell them. */
const listNames = (path: string): string[] =>
  foldText(path)
    .replace(/[_-]/g, '')
    .split(/~[01]|[^\p{L}\p{N}]/u)
    .filter(Boolean);

function isPatchedAt(steps: unknown[], keys: string[]): boolean {
  const wanted = keys.flatMap(listNames);
  return steps.some((step) => {
    if (!isRecord(step) || !('op' in step)) return false;
    // A step with no path sets the whole record.
    if (listNames(`${step.path ?? ''}`).length === 0) return true;
    return listNames(`${step.path}/${step.from ?? ''}`).some((name) => wanted.includes(name));
  });
}

/** Whether the field may be set by another way: a JSON Patch, a body of text, or an open body. */
function isHidden({ capability, arguments: values }: Subject, path: string[]): boolean {
  const parameters = capability.endpoint?.parameters ?? [];
  const own = parameters.find(({ argument }) => argument === path[0]);
  if (own && own.in !== 'body') return false;
  const wirePath = [own?.name ?? path[0] ?? '', ...path.slice(1)].filter(Boolean);
  return Object.entries(values).some(([name, value]) => {
    if (Array.isArray(value) && isPatchedAt(value, wirePath)) return true;
    const parameter = parameters.find(({ argument }) => argument === name);
    const isWhole =
      name === capability.patch?.body || (parameter?.in === 'body' && !parameter.name);
    const isOtherBody = isWhole && name !== path[0];
    if (!isOtherBody || Array.isArray(value)) return false;
    return findValues(value, wirePath).some((each) => each !== MISSING);
  });
}

/** `ifMissing` is what a value that was left out counts as. */
function fitsConditions(call: Subject, conditions: Conditions, ifMissing: Fit): Fit {
  return fitsAll(
    Object.entries(conditions).map(([name, schema]) => {
      const path = name.split('.');
      if (isHidden(call, path)) return undefined;
      const values = findValues(call.arguments, path);
      const given = values.filter((value) => value !== MISSING);
      const fits = given.map((value) => fitsSchema(value, schema));
      if (given.length === 0) return ifMissing;
      return given.length < values.length && ifMissing === undefined ? undefined : agreeOn(fits);
    }),
  );
}

export function holdsFor({ effect, when, unless, missing }: PolicyEntry, call: Subject): boolean {
  // An allow needs certainty, while a doubt is enough for an ask or a deny.
  const inDoubt = effect !== 'allow';
  const ignores = missing === 'ignore';
  const fitsWhen = when ? fitsConditions(call, when, ignores ? !inDoubt : undefined) : true;
  const fitsUnless = unless ? fitsConditions(call, unless, ignores ? inDoubt : undefined) : false;
  return (fitsWhen ?? inDoubt) && !(fitsUnless ?? !inDoubt);
}
