// From the text of a YAML or JSON file to plain data, within limits.
import type { LoadOptions, Mark } from 'js-yaml';
import { once } from '../../runtime/core/once.js';
import { type Place, ProblemsError, throwProblem } from '../problems.js';
import { pastingSlip } from '../text-file.js';
import { require } from '../toolkit.js';
import { MAX_ALIASED_VALUES, MAX_DEPTH, survey, TOO_ALIASED, TOO_DEEP } from './survey.js';

const COLON = /[ \t]*:/y;
const LAST_WORD = /(?<=([^\s{[,]+)\s*)/y;

// A JSON document never pays for the import, and files are read in the middle of synchronous work.
const yaml = once((): typeof import('js-yaml') => require('js-yaml'));

/**
 * YAML 1.2 with merge keys, so that dates, `yes` and `no` stay text. Any other tag is read as if it
 * were absent.
 */
const schemas = once(() => {
  const { CORE_SCHEMA, FAILSAFE_SCHEMA, Type } = yaml();
  const extension = {
    implicit: [
      new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' }),
    ],
    explicit: (['scalar', 'sequence', 'mapping'] as const).map(
      (kind) => new Type('', { kind, multi: true }),
    ),
  };
  return { typed: CORE_SCHEMA.extend(extension), spelled: FAILSAFE_SCHEMA.extend(extension) };
});

function loadYaml(text: string, options: LoadOptions): unknown {
  const limits = { maxDepth: MAX_DEPTH + 2, maxTotalMergeKeys: MAX_ALIASED_VALUES };
  // A closing `---` leaves an empty second document.
  const documents = yaml().loadAll(text, null, { ...limits, ...options });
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

function positionAt(text: string, offset: number): Omit<Place, 'file'> {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1))
    line++;
  return { line, column: offset - text.slice(0, offset).lastIndexOf('\n') };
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
    const options = { schema: schemas().typed, json: allowDuplicates, listener: keepKeySpelling };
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
    const [, reason = '', offset = 0] =
      /^(.*?)(?: is not valid JSON| in JSON at position (\d+).*)?$/s.exec(
        (error as Error).message,
      ) ?? [];
    return unreadable(
      { file, ...positionAt(text, Number(offset)) },
      `This is not valid JSON: ${reason.replace(/\s+/g, ' ')}.`,
    );
  }
}

export const isWebPage = (text: string): boolean => /^\s*</.test(text);

function parseEither(text: string, file: string): Parsed {
  if (isWebPage(text))
    return unreadable(
      { file, line: 1, column: 1 },
      'This is a web page. Give the YAML or JSON document that it shows.',
    );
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
    if (start !== undefined && typeof result === 'object' && result !== null && !starts.has(result))
      starts.set(result, start);
  };
  const data = loadYaml(text, { schema: schemas().spelled, json: true, listener });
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
      return positionAt(text, offset);
    },
  };
}
