// Finds withheld values in JSON text, in one pass and without building the data.
import { WITHHELD } from '../../runtime/core/marks.js';
import { findClosingQuote as closingQuote } from '../../runtime/core/read-json.js';
import { SLICE_LENGTH, type Sliced } from '../../runtime/core/slices.js';
import type { Edit, Span } from '../../runtime/core/text-edits.js';
import { bare, type Field, type Fields, stepsOf } from './fields.js';

/** What the scans of one reply have found so far. */
export interface Findings {
  fields: Fields;
  withheld: Set<Field>;
  /** A field that the reply names in a way that does not show where its value is. */
  loose?: Field;
  /** A field whose name is a part of a longer one, such as `max_salary`. */
  partial?: Field;
  /** A field that heads a column, whose values stand apart from its name. */
  column?: Field;
  /** A field whose name is a whole string, with no value that is known to belong to it. */
  cell?: Field;
  /** Where it is present, it is given the JSON of each value that was withheld. */
  values?: string[];
}

export interface Scan {
  text: string;
  findings: Findings;
  /** The places that may name a field, and how many of them lie behind the scan. */
  mentions: Span[];
  passed: number;
  /** Those that were not in a string, which happens only in text that is not quite JSON. */
  unquoted: Span[];
  edits: Edit[];
  /** The steps that lead to the text, where it is itself a string in JSON. */
  outerSteps(): string[];
  /** Withholds inside a string's text. */
  inString(text: string, steps: () => string[]): Sliced<string>;
}

interface Frame {
  isObject: boolean;
  expectsKey: boolean;
  /** The quotes around the key of the member that is being read. */
  keyStart: number;
  keyEnd: number;
  /** The field that the member is, or that the list belongs to. */
  field?: Field;
  /** For `{"name": "salary", "value": 1}`: the field that it names, and the values beside it. */
  described?: Field;
  values?: Span[];
  /** Where the member's value starts, if its key is one of those that hold such a value. */
  valueStart?: number;
}

const MARK = JSON.stringify(WITHHELD);
/** Looking inside a string takes about as long as passing this many characters. */
const STRING_COST = 256;
const NAMING_KEY = /^(?:(?:field|attribute|property|column)(?:name|key|id)?|name|key|label|path)$/;
const VALUE_KEY = new RegExp(
  `"@?(?:[\\w.-]{1,32}:)?(?:${[
    '[a-z_-]{0,12}values?|value[a-z_-]{1,8}|val|valor|input|#text',
    'old|new|from|to|before|after|previous|current|(?:from|to)String',
  ].join('|')})"`,
  'iy',
);
const HEADING_KEY = /^(?:columns|columnnames|cols|header|headings)$/;
const SCALAR = /[^\s,:"[\]{}]+/y;

function decode(token: string): string {
  if (!token.includes('\\')) return token.slice(1, -1);
  try {
    return JSON.parse(token);
  } catch {
    return token.slice(1, -1);
  }
}

function scalarEnd(text: string, start: number): number {
  SCALAR.lastIndex = start;
  return SCALAR.test(text) ? SCALAR.lastIndex : start + 1;
}

/** Where the value that starts at `start` ends. */
function* valueEnd(text: string, start: number): Sliced<number> {
  let pauseAt = start + SLICE_LENGTH;
  for (let index = start, depth = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') index = closingQuote(text, index);
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
    else if (depth === 0) return scalarEnd(text, index);
    if (depth === 0) return index + 1;
    if (index < pauseAt) continue;
    pauseAt = index + SLICE_LENGTH;
    yield;
  }
  return text.length;
}

/** Moves past the mentions that start before `end`, and says whether there were any. */
function pass(scan: Scan, end: number): boolean {
  const first = scan.passed;
  while ((scan.mentions[scan.passed]?.start ?? end) < end) scan.passed++;
  return scan.passed > first;
}

/** Reads the value that starts at `start`, adds to the scan's edits, and gives the value's end. */
export function* scanJson(scan: Scan, start: number): Sliced<number> {
  const { text, findings, edits } = scan;
  const { fields } = findings;
  const hasNamedFields = fields.all.some(({ isCredential }) => !isCredential);
  const stack: Frame[] = [];
  const keyOf = ({ keyStart, keyEnd }: Frame): string[] =>
    keyEnd > 0 ? stepsOf(decode(text.slice(keyStart, keyEnd))) : [];
  const stepsTo = (depth: number) => (): string[] => [
    ...scan.outerSteps(),
    ...stack.slice(0, depth).flatMap(keyOf),
  ];
  const withhold = (span: Span, field: Field): void => {
    edits.push({ ...span, text: MARK });
    findings.withheld.add(field);
    findings.values?.push(text.slice(span.start, span.end));
  };
  const endMember = (frame: Frame, end: number): void => {
    if (frame.valueStart === undefined) return;
    frame.values ??= [];
    frame.values.push({ start: frame.valueStart, end });
    frame.valueStart = undefined;
  };

  /** A string that is a field's own name describes the values beside it, or those of a column. */
  const noteName = (value: string, frame: Frame): void => {
    const steps = stepsOf(value.replaceAll('/', '.'));
    const field = fields.at(steps, stepsTo(stack.length - 1));
    if (!field || field.isCredential) return;
    const keyAt = (depth: number): string => bare(stepsTo(depth)().at(-1) ?? '');
    // A list of lists is a table, as a spreadsheet's API gives it.
    const isInRow = !frame.isObject && stack.at(-2)?.isObject === false;
    if (isInRow || HEADING_KEY.test(keyAt(stack.length - 1))) findings.column = field;
    else if (frame.isObject && NAMING_KEY.test(keyAt(stack.length))) frame.described = field;
    else findings.cell = field;
  };

  let pauseAt = start + SLICE_LENGTH;
  let index = start;
  do {
    if (index >= pauseAt) {
      pauseAt = index + SLICE_LENGTH;
      yield;
    }
    const character = text[index];
    const frame = stack.at(-1);
    if (character === ':' || (character ?? '') <= ' ') {
      index++;
    } else if (frame && character === ',') {
      endMember(frame, index++);
      frame.expectsKey = frame.isObject;
    } else if (frame && (character === '}' || character === ']')) {
      endMember(frame, index++);
      const { described, values = [] } = frame;
      if (described) for (const value of values) withhold(value, described);
      if (described && values.length === 0) findings.cell = described;
      stack.pop();
    } else if (frame?.expectsKey && character === '"') {
      frame.expectsKey = false;
      frame.keyStart = index;
      VALUE_KEY.lastIndex = index;
      const holdsValue = hasNamedFields && VALUE_KEY.test(text);
      index = frame.keyEnd = closingQuote(text, index) + 1;
      frame.valueStart = holdsValue ? text.indexOf(':', index) + 1 || undefined : undefined;
      frame.field = pass(scan, index)
        ? fields.at(keyOf(frame), stepsTo(stack.length - 1))
        : undefined;
    } else if (frame?.field && !frame.field.isCredential) {
      const end = yield* valueEnd(text, index);
      withhold({ start: index, end }, frame.field);
      frame.field = undefined;
      index = end;
      pass(scan, end);
    } else if (character === '{' || character === '[') {
      const isObject = character === '{';
      const field = isObject ? undefined : frame?.field;
      stack.push({ isObject, expectsKey: isObject, keyStart: 0, keyEnd: 0, field });
      index++;
    } else if (character === '"') {
      const span = { start: index, end: Math.min(closingQuote(text, index) + 1, text.length) };
      const isMentioned = pass(scan, span.end);
      index = span.end;
      if (frame?.field) {
        if (span.end - span.start > 2) withhold(span, frame.field);
      } else if (isMentioned) {
        const value = decode(text.slice(span.start, span.end));
        if (frame && value.length < 200) noteName(value, frame);
        pauseAt -= STRING_COST;
        const shown = yield* scan.inString(value, stepsTo(stack.length));
        if (shown !== value) edits.push({ ...span, text: JSON.stringify(shown) });
      }
    } else {
      const first = scan.passed;
      index = scalarEnd(text, index);
      if (pass(scan, index)) scan.unquoted.push(...scan.mentions.slice(first, scan.passed));
    }
  } while (stack.length > 0 && index < text.length);
  return index;
}
