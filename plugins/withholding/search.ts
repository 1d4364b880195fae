// Replaces withheld values in one reply: in its data, in text, and in JSON that stands inside text.

import type { Masker, Sliced } from '../../runtime/core/index.js';
import {
  applyEdits,
  createRecord,
  type Edit,
  findClosingQuote,
  isRecord,
  type JsonRecord,
  listEntries,
  mapJson,
  type Place,
  parseInSlices,
  type Span,
  stringifyJson,
} from '../../runtime/core/index.js';
import { findCredential } from './credentials.js';
import { bare, type Field, type Fields, splitPath } from './fields.js';
import { type Findings, scanMention } from './labels.js';
import { WITHHELD } from './mark.js';

const STEPS_IN_A_SLICE = 1000;
const MAX_NAME_LENGTH = 200;
const NAMING_KEY = /^(?:(?:field|attribute|property|column)(?:name|key|id)?|name|key|label|path)$/;
const VALUE_KEY =
  /^(?:[a-z]{0,12}values?|value[a-z]{1,8}|val|valor|input|#text|old|new|before|after|previous|current|(?:from|to)(?:string)?)$/;
const HEADING_KEY = /^(?:columns|columnnames|cols|header|headings)$/;
/** JSON under one of these keys, or under a file's name, is a file's contents or somebody's words. */
const CONTENT_KEY = /^(?:contents?|text|body|source|code|message|description)$|\.\w{2,5}$/i;
const ONLY_A_MASK = /^(?:\w{1,10} )?\[masked\]$/;
const JSON_START = /(?:\[\s*){0,8}\{\s*"|(?:\[\s*){1,8}"|"(?=\{\\")/g;

const simplifyKey = (key = ''): string => bare(splitPath(key).at(-1) ?? '');

function listSteps(place: Place | undefined, outer: string[]): string[] {
  if (!place) return outer;
  return [
    ...listSteps(place.parent, outer),
    ...(isRecord(place.holder) ? splitPath(place.key ?? '') : []),
  ];
}

/** The places in a text that may be JSON. Of JSON that is cut short, they are its whole parts. */
function* findJson(text: string): Sliced<Span[]> {
  const spans: Span[] = [];
  const open: number[] = [];
  for (let at = 0, count = 1; at < text.length; at++, count++) {
    if (count % STEPS_IN_A_SLICE ** 2 === 0) yield;
    JSON_START.lastIndex = at;
    if (open.length === 0) at = JSON_START.exec(text)?.index ?? text.length;
    let start = at;
    if (text[at] === '"') at = findClosingQuote(text, at);
    else if (text[at] === '{' || text[at] === '[') open.push(at);
    const isClosed = text[at] === '}' || text[at] === ']';
    if (isClosed) start = open.pop() ?? at;
    if (!isClosed && open.length > 0) continue;
    while ((spans.at(-1)?.start ?? -1) > start) spans.pop();
    if (at > start) spans.push({ start, end: at + 1 });
  }
  return spans;
}

export class Search implements Findings {
  readonly fields: Fields;
  readonly withheld = new Map<string, Field>();
  /** The values that were withheld, which an error may repeat without their names. */
  readonly values: unknown[] = [];
  loose?: Field;
  partial?: Field;
  column?: Field;
  /** A field whose name is a whole string, with no value that is known to belong to it. */
  cell?: Field;
  readonly #masker: Masker | undefined;

  constructor(fields: Fields, masker?: Masker) {
    this.#masker = masker;
    this.fields = fields;
  }

  /** `outer` leads to the data, where that was a string in other data. */
  inData(data: unknown, outer: string[] = []): Sliced<unknown> {
    const { fields } = this;
    const isDeclared = fields.all.length > 0;
    return mapJson(data, (value, place) => {
      const { key } = place;
      const field = isDeclared && key && fields.mayBeIn(key) && this.#findAt(key, place, outer);
      if (field && (!field.isCredential || (typeof value === 'string' && value !== '')))
        return this.#withhold(field, value);
      if (typeof value === 'string') return this.#inValue(value, place, outer);
      return isDeclared && isRecord(value) ? this.#inPair(value, place, outer) : value;
    });
  }

  *inText(text: string, outer: string[] = [], judgesJson = false): Sliced<string> {
    const mentions = yield* this.fields.findMentions(text);
    // In JSON, a name may be spelt with escapes.
    const isEscaped = this.fields.all.length > 0 && text.includes('\\u');
    if (mentions.length === 0 && !isEscaped && !judgesJson) return text;
    const edits: Edit[] = [];
    const parsed: Span[] = [];
    for (const span of yield* findJson(text)) {
      const data = yield* parseIfValid(text.slice(span.start, span.end));
      if (data === undefined) continue;
      if (parsed.push(span) % STEPS_IN_A_SLICE === 0) yield;
      const shown = yield* this.inData(data, outer);
      if (shown !== data) edits.push({ ...span, text: stringifyJson(shown) });
    }
    let [done, next] = [0, 0];
    for (const [count, mention] of mentions.entries()) {
      while ((parsed[next]?.end ?? Infinity) <= mention.start) next++;
      const isDone = mention.start < done || mention.start >= (parsed[next]?.start ?? Infinity);
      const edit = !isDone && scanMention(text, mention, this);
      if (edit) done = edit.end;
      if (edit) edits.push(edit);
      if ((count + 1) % STEPS_IN_A_SLICE === 0) yield;
    }
    // Where one edit lies inside another, the outer one must come first.
    edits.sort((one, other) => one.start - other.start || other.end - one.end);
    return yield* applyEdits(text, edits);
  }

  #withhold(field: Field, value: unknown, shown = WITHHELD): string {
    this.withheld.set(field.name, field);
    this.values.push(value);
    return shown;
  }

  #findAt(key: string, place: Place, outer: string[]): Field | undefined {
    const steps = splitPath(key);
    return this.fields.at(steps, () => listSteps(place, outer).slice(0, -steps.length));
  }

  /** The app's own secret is masked further out, and no setting reveals it. */
  #isLeftAlone(text: string, name: string, place: Place, outer: string[]): boolean {
    const isRevealed = (each: string): unknown =>
      this.fields.judging?.revealed.at(splitPath(each), () => listSteps(place, outer).slice(0, -1));
    return (
      ONLY_A_MASK.test(this.#masker?.mask(text) ?? '') || [name, place.key ?? ''].some(isRevealed)
    );
  }

  #inValue(text: string, place: Place, outer: string[]): string | Sliced<string> {
    const { judging } = this.fields;
    const found = judging && findCredential(text, place, judging.top);
    if (found && !this.#isLeftAlone(text, found.name, place, outer))
      return this.#withhold({ name: found.name, steps: [], isCredential: true }, text, found.shown);
    // Kubernetes, for one, repeats a whole object as JSON in an annotation.
    const judgesJson =
      Boolean(judging) && text.startsWith('{"') && !CONTENT_KEY.test(place.key ?? 'text');
    return judgesJson || this.fields.mayBeIn(text)
      ? this.#inString(text, place, outer, judgesJson)
      : text;
  }

  *#inString(text: string, place: Place, outer: string[], judgesJson: boolean): Sliced<string> {
    const { holder, key, parent } = place;
    const named = this.#findNamed(text, isRecord(holder) ? parent : place, outer);
    // A list of lists is a table, as a spreadsheet's API gives it.
    const isInRow = Array.isArray(holder) && Array.isArray(parent?.holder) && parent.parent;
    const isHeading = HEADING_KEY.test(simplifyKey(isRecord(holder) ? parent?.key : key));
    if (named && (isInRow || isHeading)) this.column = named;
    else if (named && !(isRecord(holder) && NAMING_KEY.test(simplifyKey(key)))) this.cell = named;

    const before = this.column;
    this.column = undefined;
    const shown = yield* this.inText(text, listSteps(place, outer), judgesJson);
    const inner = this.column as Field | undefined;
    this.column = before;
    // A table in a string cannot be taken apart safely, so all of the string is withheld.
    return inner ? this.#withhold(inner, '') : shown;
  }

  /** The field under `withhold` whose name a string is. */
  #findNamed(text: string, place: Place | undefined, outer: string[]): Field | undefined {
    if (text.length > MAX_NAME_LENGTH || !this.fields.mayBeIn(text)) return undefined;
    const field = this.fields.at(splitPath(text.replaceAll('/', '.')), () =>
      listSteps(place, outer),
    );
    return field?.isCredential ? undefined : field;
  }

  /** In `{"field": "salary", "old": 1, "new": 2}`, the name stands for the values beside it. */
  #inPair(record: JsonRecord, place: Place, outer: string[]): JsonRecord {
    for (const key in record) {
      const name = record[key];
      const field = typeof name === 'string' && this.#findNamed(name, place, outer);
      if (!field || !NAMING_KEY.test(simplifyKey(key))) continue;
      const isValue = (other: string): boolean => VALUE_KEY.test(simplifyKey(other));
      if (!Object.keys(record).some(isValue)) this.cell = field;
      else
        return createRecord(
          listEntries(record).map(([other, value]) => [
            other,
            isValue(other) ? this.#withhold(field, value) : value,
          ]),
        );
    }
    return record;
  }
}

function* parseIfValid(text: string): Sliced<unknown> {
  try {
    return yield* parseInSlices(text);
  } catch {
    return undefined;
  }
}
