// One manifest file as plain data that remembers where each key stood.
import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
  type YAMLMap,
} from 'yaml';
import { isRecord } from '../../runtime/core/json.js';
import { type Place, type Problem, throwProblem } from '../problems.js';
import { pastingSlip } from '../text-file.js';
import type { Locate } from './format.js';

const MAX_DEPTH = 64;
const MAX_VALUES = 500_000;
/** Under these keys a number goes out as text, so `2.0` and `2` are different requests. */
const SENT_AS_WRITTEN = ['fixed', 'headers'];

export interface YamlFile {
  data: unknown;
  /** A path that leads nowhere gives the place of its last step that exists. */
  locate: Locate;
  /** Moves a value to another key, which keeps the place. */
  rename(holder: Record<string, unknown>, from: string, to: string): void;
  /** Mistakes that leave the rest of the file readable. */
  problems: Problem[];
}

const SYNTAX_ADVICE: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put a text that holds ": " in quotes.',
  MULTIPLE_DOCS: 'Give each domain a file of its own.',
  TAB_AS_INDENT: 'Indent with spaces.',
};

function changesWhenRead({ value, source = '' }: Scalar, path: string[]): boolean {
  if (typeof value !== 'number' || /m(?:in|ax)imum$/i.test(path.at(-1) ?? ''))
    return value === Infinity || value === -Infinity;
  if (
    !Number.isFinite(value) ||
    /^[-+]?0\d/.test(source) ||
    (/^[-+]?\d+$/.test(source) && !Number.isSafeInteger(value))
  )
    return true;
  return (
    String(value) !== source &&
    SENT_AS_WRITTEN.includes(path.at(path.at(-1) === 'value' ? -3 : -2) ?? '')
  );
}

/** Throws a ProblemsError if `text` is not YAML or is past a limit. */
export function parseYaml(text: string, file: string): YamlFile {
  const lineCounter = new LineCounter();
  // The library's own check for repeated keys takes quadratic time, and its pretty errors repeat
  // lines that may hold a secret.
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), {
    lineCounter,
    uniqueKeys: false,
    prettyErrors: false,
    schema: 'core',
    resolveKnownTags: false,
  });
  const placeAt = (offset: number): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  const getStart = (node: unknown): number => (node as Node | null)?.range?.[0] ?? 0;
  const refuse = (offset: number, message: string): never => throwProblem(message, placeAt(offset));
  const tooDeep = `This is nested more than ${MAX_DEPTH} levels deep. Move the inner part to "schemas", and use $ref for recursion.`;

  // Later syntax errors mostly follow from the first.
  const fault =
    document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (fault?.code === 'RESOURCE_EXHAUSTION') refuse(fault.pos[0], tooDeep);
  if (fault) {
    const advice =
      pastingSlip(text, placeAt(fault.pos[0]).line ?? 1) ??
      SYNTAX_ADVICE[fault.code] ??
      'Check the indentation, brackets and quotes here.';
    refuse(fault.pos[0], `This is not valid YAML: ${fault.message.split(/[;:] /)[0]}. ${advice}`);
  }

  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node | undefined>();
  visit(document, {
    Node(_, node, ancestors) {
      // A mapping and its pair are two ancestors.
      if (ancestors.length > 2 * MAX_DEPTH + 2) refuse(getStart(node), tooDeep);
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });

  const problems: Problem[] = [];
  const offsets = new WeakMap<object, Map<string, number>>();
  let values = 0;

  const readMap = ({ items }: YAMLMap, path: string[]): object => {
    const entries = new Map<string, unknown>();
    const starts = new Map<string, number>();
    const written = new Set<string>();
    for (const { key, value } of items) {
      const name = isScalar(key)
        ? `${key.source}`
        : refuse(getStart(key), 'A key must be text. Put a value that begins with { in quotes.');
      if (written.has(name))
        problems.push({
          place: placeAt(getStart(key)),
          message: `"${name}" is given twice. Remove or rename one.`,
        });
      written.add(name);
      const content = read(value, [...path, name]);
      const merged = [content].flat();
      if (name !== '<<' || !merged.every(isRecord)) {
        entries.set(name, content);
        starts.set(name, getStart(key));
        continue;
      }
      for (const source of merged) {
        for (const inherited of Object.keys(source).filter((each) => !entries.has(each))) {
          entries.set(inherited, source[inherited]);
          starts.set(inherited, offsets.get(source)?.get(inherited) ?? 0);
        }
      }
    }
    const record = Object.fromEntries(entries);
    offsets.set(record, starts);
    return record;
  };

  const read = (node: unknown, path: string[]): unknown => {
    if (path.length > MAX_DEPTH) refuse(getStart(node), tooDeep);
    if (++values > MAX_VALUES)
      refuse(
        getStart(node),
        `With its aliases this file holds over ${MAX_VALUES} values. Share schemas by $ref.`,
      );
    if (isAlias(node))
      return read(
        targets.get(node) ??
          refuse(
            getStart(node),
            'This alias has no anchor. Put a text that begins with * in quotes.',
          ),
        path,
      );
    if (isMap(node)) return readMap(node, path);
    if (isSeq(node)) {
      const list = node.items.map((item, index) => read(item, [...path, `${index}`]));
      offsets.set(list, new Map(node.items.map((item, index) => [`${index}`, getStart(item)])));
      return list;
    }
    if (!isScalar(node)) return null;
    if (changesWhenRead(node, path))
      problems.push({
        place: placeAt(getStart(node)),
        message: 'Read as a number, this would not stay as it is written. Put it in quotes.',
      });
    return node.value;
  };

  const data = read(document.contents, []);
  return {
    data,
    problems,
    locate: (...path) => {
      let offset = getStart(document.contents);
      let holder = data;
      for (const key of path) {
        offset = offsets.get(holder as object)?.get(`${key}`) ?? offset;
        holder = (holder as Record<string, unknown> | undefined)?.[key];
      }
      return placeAt(offset);
    },
    rename: (holder, from, to) => {
      holder[to] = holder[from];
      delete holder[from];
      const starts = offsets.get(holder);
      starts?.set(to, starts.get(from) ?? 0);
    },
  };
}
