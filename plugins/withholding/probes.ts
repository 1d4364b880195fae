// Refuses arguments that would reveal a withheld field through the API's own sorting or filtering.
import {
  CapsmithError,
  findText,
  isRecord,
  type JsonRecord,
  keyInPointer,
  parseIfJson,
  type RoutedCall,
} from '../../runtime/core/index.js';
import { type Field, type Fields, fold, splitPath } from './fields.js';

/** Arguments that choose, order or compute, even in a write. */
const QUERYING = [
  /filter|where|query|sort|order(?:by|ing)|groupby|aggregat|condition|criteri|formula|expression/,
  /^\W?(?:q|jql|sql|cql|order|search|select|fields?|having|apply|filtro|orden)$/,
];
/** What a parameter's name adds to a field's, to compare it with part of a value. */
const OPERATOR =
  /^(?:n?i?(?:contains|like|(?:start|end)swith|regex|prefix|suffix|c|sw|ew)|[gl]te?|min|max)$/;

/** As an object, `fields` is where some APIs keep a record's data. */
function isQuerying(name: string, value: unknown): boolean {
  const folded = fold(name);
  if (/^fields?$/.test(folded) && isRecord(value)) return false;
  return QUERYING.some((pattern) => pattern.test(folded));
}

/** Validation reads JSON text that is given for an object, but it comes later. */
const parseWithinLimits = (value: unknown): unknown =>
  typeof value === 'string' ? parseIfJson(value) : value;

/** A JSON pointer as a field's steps. */
const readSteps = (pointer: unknown): string[] =>
  `$${pointer}`
    .split('/')
    .flatMap((step) => (/^(?:\d+|-)$/.test(step) ? [] : fold(keyInPointer(step))));

/** A pointer writes `/` as `~1`, which would hide a field that has one in its name. */
const spellPointer = (pointer: unknown): unknown[] =>
  typeof pointer === 'string' ? [pointer, keyInPointer(pointer)] : [pointer];

/** What a step of a JSON Patch could copy to where it is shown, or test a guess at. */
function listExposed({ op, path, from, value }: JsonRecord, withheld: Field[]): unknown[] {
  if (op === 'test') return [...spellPointer(path), value];
  const [source, target] = [readSteps(from), readSteps(path)];
  if (from === undefined || JSON.stringify(source) === JSON.stringify(target))
    return spellPointer(from);
  // A field that is known by its path is no longer recognised once its holder is elsewhere.
  const carried = withheld.filter(({ steps }) => steps.slice(0, -1).includes(source.at(-1) ?? ''));
  return [...spellPointer(from), ...carried.map(({ name }) => name)];
}

/** The parts of a write's body that query, at any depth. */
function listQueries(body: unknown, withheld: Field[]): unknown[] {
  const queries: unknown[] = [];
  const pending = new Set([parseWithinLimits(body)]);
  for (const value of pending) {
    if (!isRecord(value) && !Array.isArray(value)) continue;
    if (isRecord(value) && 'op' in value) queries.push(...listExposed(value, withheld));
    for (const [key, given] of Object.entries(value)) {
      const member = parseWithinLimits(given);
      if (isQuerying(key, member)) queries.push(member);
      else if (typeof member === 'object') pending.add(member);
    }
  }
  return queries;
}

/** One walk serves all the fields, since spelling each text out is most of the work. */
function findNamed(value: unknown, fields: Fields, among: Field[]): Field | undefined {
  let named: Field | undefined;
  const test = (text: string): boolean => {
    named = fields.findNamed(text, among);
    return named !== undefined;
  };
  if (among.length > 0) findText(value, { test });
  return named;
}

/** A credential that is given whole is already known, so only a partial comparison probes it. */
function findCompared(name: string, credentials: Field[]): Field | undefined {
  const folded = fold(name).replace(/\W/g, '');
  return credentials.find(({ steps }) => {
    const leaf = steps.at(-1) ?? '';
    return folded.startsWith(leaf) && OPERATOR.test(folded.slice(leaf.length));
  });
}

export function refuseProbes({ capability, arguments: values }: RoutedCall, fields: Fields): void {
  const { id, endpoint, mutates } = capability;
  const withheld = fields.all.filter(({ isCredential }) => !isCredential);
  const credentials = fields.all.filter(({ isCredential }) => isCredential);
  const lastSegment = endpoint?.path.split(/[?#]/)[0]?.split('/').findLast(Boolean) ?? '';
  const whole = !mutates && fields.at(splitPath(lastSegment), () => []);
  if (whole && !whole.isCredential)
    throw new CapsmithError('forbidden', `${id} reads ${whole.name}, which the app withholds.`);

  for (const [argument, value] of Object.entries(isRecord(values) ? values : {})) {
    if (value === undefined) continue;
    const parameter = endpoint?.parameters.find((each) => each.argument === argument);
    const names = [argument, parameter?.name ?? ''];
    const setsData =
      mutates &&
      !names.some((name) => isQuerying(name, value)) &&
      (parameter?.in ?? 'body') === 'body';
    // Some APIs take a write's data in the query, under the field's own name.
    const setsField = mutates && names.some((name) => fields.labelled(name));
    const queries = setsData || setsField ? listQueries(value, withheld) : [value, ...names];
    const isOrdering = names.some((name) => /sort|order|filter|where/.test(fold(name)));
    const named =
      findNamed(queries, fields, withheld) ??
      (isOrdering && !setsData ? findNamed(value, fields, credentials) : undefined) ??
      (setsData ? undefined : findCompared(parameter?.name ?? argument, credentials));
    if (named)
      throw new CapsmithError(
        'forbidden',
        `The argument ${argument} names ${named.name.replace(/^\$\./, '')}, which the app withholds. Sorting, filtering or selecting by it would reveal it, so nothing was sent.`,
      );
  }
}
