// From the text of a YAML or JSON file to plain data, within limits.
import { CORE_SCHEMA, FAILSAFE_SCHEMA, type LoadOptions, loadAll, type Mark, Type } from 'js-yaml';
import { type Place, ProblemsError, placeFile, throwProblem } from '../problems.js';
import { pastingSlip } from '../text-file.js';
import {
  isObject,
  MAX_ALIASED_VALUES,
  MAX_DEPTH,
  survey,
  TOO_ALIASED,
  TOO_DEEP,
} from './survey.js';

const KINDS = ['scalar', 'sequence', 'mapping'] as const;
const COLON = /[ \t]*:/y;
const LAST_WORD = /(?<=([^\s{[,]+)\s*)/y;
const JSON_ERROR_TAIL = / is not valid JSON$| in JSON at position (\d+)/;
const WEB_PAGE = 'This is a web page. Give the YAML or JSON document that it shows.';

/**
 * YAML 1.2 with merge keys, so that dates, `yes` and `no` stay text. Any other tag is read as if it
 * were absent.
 */
const EXTENSION = {
  implicit: [
    new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (key) => key === '<<' }),
  ],
  explicit: KINDS.map((kind) => new Type('', { kind, multi: true })),
};
const TYPED = CORE_SCHEMA.extend(EXTENSION);
const SPELLED = FAILSAFE_SCHEMA.extend(EXTENSION);

function loadYaml(text: string, options: LoadOptions): unknown {
  const limits = { maxDepth: MAX_DEPTH + 2, maxTotalMergeKeys: MAX_ALIASED_VALUES };
  // A closing `---` leaves an empty second document.
  const documents = loadAll(text, null, { ...limits, ...options });
  const [first, second] = documents.filter((document) => document !== null);
  if (second !== undefined) throw new Error('it holds several YAML documents');
  return first;
}

interface Parsed {
  data: unknown;
  /** The first key that appears twice in one mapping. */
  duplicate?: Place;
  mayAlias?: boolean;
  fault?: ProblemsError;
}

const unreadable = (place: Place, message: string): Parsed => ({
  data: undefined,
  fault: new ProblemsError([{ place, message }]),
});

function findPosition(text: string, offset: number): Omit<Place, 'file'> {
  const before = text.slice(0, offset);
  return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
}

/** The parser would turn the keys `01`, `1.10` and `True` into `1`, `1.1` and `true`. */
const keepKeySpelling: LoadOptions['listener'] = (event, state) => {
  if (event === 'open' || state.kind !== 'scalar' || typeof state.result === 'string') return;
  const { input, position } = state;
  COLON.lastIndex = position;
  if (!COLON.test(input)) return;
  LAST_WORD.lastIndex = position;
  state.result = LAST_WORD.exec(input)?.[1] ?? state.result;
};

function parseYaml(text: string, file: string, allowDuplicates = false): Parsed {
  try {
    const options = { schema: TYPED, json: allowDuplicates, listener: keepKeySpelling };
    return { data: loadYaml(text, options) };
  } catch (error) {
    const { message, reason = message, mark } = error as Error & { reason?: string; mark?: Mark };
    const place = { file, line: (mark?.line ?? 0) + 1, column: (mark?.column ?? 0) + 1 };
    if (reason === 'duplicated mapping key')
      return { ...parseYaml(text, file, true), duplicate: place };
    if (reason.includes('maxDepth')) throwProblem(TOO_DEEP, place);
    if (reason.includes('maxTotalMergeKeys')) throwProblem(TOO_ALIASED, place);
    const advice = pastingSlip(text, place.line) ?? '';
    return unreadable(place, `This cannot be read as YAML or JSON: ${reason}. ${advice}`.trim());
  }
}

function parseJson(text: string, file: string): Parsed {
  try {
    return { data: JSON.parse(text) };
  } catch (error) {
    const [reason = '', offset = 0] = (error as Error).message.split(JSON_ERROR_TAIL);
    const place = { file, ...findPosition(text, Number(offset)) };
    return unreadable(place, `This is not valid JSON: ${reason.replace(/\s+/g, ' ')}.`);
  }
}

export const isWebPage = (text: string): boolean => /^\s*</.test(text);

function parseEither(text: string, file: string): Parsed {
  if (isWebPage(text)) return unreadable(placeFile(file), WEB_PAGE);
  const json = parseJson(text, file);
  // YAML would take a comment in a JSON file for part of the next key.
  const isJson = !json.fault || (/^\s*[{/]/.test(text) && file.endsWith('.json'));
  return isJson ? json : { ...parseYaml(text, file), mayAlias: text.includes('&') };
}

/** `addresses` are those of the other files that it refers to. */
export function parseText(text: string, file: string): Parsed & { addresses: Set<string> } {
  const parsed = parseEither(text, file);
  return { ...parsed, addresses: survey(parsed.data, file, parsed.mayAlias) };
}

/** What parsing forgets. It costs a second, slower parse, so it is asked for only when needed. */
export interface Layout {
  positionOf(path: string[]): Omit<Place, 'file'>;
  /** A scalar as it was written: `1.0`, `007`, or every digit of a big integer. */
  spellingOf(path: string[]): unknown;
}

export function findLayout(text: string): Layout {
  const starts = new Map<unknown, number>();
  const open: number[] = [];
  const listener: LoadOptions['listener'] = (event, { position, result }) => {
    const start = event === 'open' ? void open.push(position) : open.pop();
    if (start !== undefined && isObject(result) && !starts.has(result)) starts.set(result, start);
  };
  const data = loadYaml(text, { schema: SPELLED, json: true, listener });
  const step = (value: unknown, key: string): unknown => Object(value)[key];
  return {
    spellingOf: (path) => path.reduce(step, data),
    positionOf(path) {
      let value = data;
      let offset = 0;
      for (const key of path) {
        const child = step(value, key);
        if (child === undefined) break;
        // The parser tells where collections start. A key stands just before its collection, or
        // else somewhere in its parent.
        const start = starts.get(child);
        if (Array.isArray(value)) offset = start ?? offset;
        else
          offset = Math.max(
            offset,
            start === undefined
              ? text.indexOf(key, starts.get(value))
              : text.lastIndexOf(key, start),
          );
        value = child;
      }
      return findPosition(text, offset);
    },
  };
}
