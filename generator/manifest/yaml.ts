// One manifest file as plain data that remembers where each key stood.
import {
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
import { isRecord, setOwn } from '../../runtime/core/json.js';
import { type Place, type Problem, throwProblem } from '../problems.js';
import { pastingSlip } from '../text-file.js';
import type { Locate } from './format.js';

const MAX_DEPTH = 64;
const MAX_VALUES = 500_000;
/** Under these keys a number goes out as text, so `2.0` and `2` are different requests. */
const SENT_AS_WRITTEN = ['fixed', 'headers'];
const TOO_DEEP = `This is nested more than ${MAX_DEPTH} levels deep. Move the inner part to "schemas", and use $ref for recursion.`;
const TOO_MANY = `With its aliases this file holds over ${MAX_VALUES} values. Share schemas by $ref.`;
const NO_TEXT_KEY = 'A key must be text. Put a value that begins with { in quotes.';
const NO_ANCHOR = 'This alias has no anchor. Put a text that begins with * in quotes.';

export interface YamlFile {
  data: unknown;
  /** A path that leads nowhere gives the place of its last step that exists. */
  locate: Locate;
  /** Moves a value to another key, which keeps the place. */
  rename(holder: Record<string, unknown>, from: string, to: string): void;
}

const SYNTAX_ADVICE: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put a text that holds ": " in quotes.',
  MULTIPLE_DOCS: 'Give each domain a file of its own.',
  TAB_AS_INDENT: 'Indent with spaces.',
};

function changesWhenRead({ value, source = '' }: Scalar, path: string[]): boolean {
  if (typeof value !== 'number' || /m(?:in|ax)imum$/i.test(path.at(-1) ?? ''))
    return value === Infinity || value === -Infinity;
  const isRounded = /^[-+]?\d+$/.test(source) && !Number.isSafeInteger(value);
  if (!Number.isFinite(value) || /^[-+]?0\d/.test(source) || isRounded) return true;
  const holder = path.at(path.at(-1) === 'value' ? -3 : -2) ?? '';
  return String(value) !== source && SENT_AS_WRITTEN.includes(holder);
}

/** Throws if `text` is not YAML or is past a limit. Lesser mistakes are added to `problems`. */
export function parseYaml(text: string, file: string, problems: Problem[]): YamlFile {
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
  const findPlace = (offset = 0): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  const placeNode = (node: unknown): Place => findPlace((node as Node | null)?.range?.[0]);

  // Later syntax errors mostly follow from the first.
  const fault =
    document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (fault) {
    const place = findPlace(fault.pos[0]);
    if (fault.code === 'RESOURCE_EXHAUSTION') throwProblem(TOO_DEEP, place);
    const advice =
      pastingSlip(text, place.line) ??
      SYNTAX_ADVICE[fault.code] ??
      'Check the indentation, brackets and quotes here.';
    throwProblem(`This is not valid YAML: ${fault.message.split(/[;:] /)[0]}. ${advice}`, place);
  }

  const anchors = new Map<string, Node>();
  const targets = new Map<Node, Node | undefined>();
  visit(document, {
    Node(_, node, ancestors) {
      // A mapping and its pair are two ancestors.
      if (ancestors.length > 2 * MAX_DEPTH + 2) throwProblem(TOO_DEEP, placeNode(node));
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });

  /** For each mapping and list of the data, the node of each of its keys or items. */
  const keyNodes = new WeakMap<object, Map<string, unknown>>();
  let values = 0;

  function readMap({ items }: YAMLMap, path: string[]): object {
    const record = {};
    const nodes = new Map<string, unknown>();
    const written = new Set<string>();
    for (const { key, value } of items) {
      if (!isScalar(key)) throwProblem(NO_TEXT_KEY, placeNode(key));
      const name = `${key.source}`;
      const message = `"${name}" is given twice. Remove or rename one.`;
      if (written.has(name)) problems.push({ place: placeNode(key), message });
      written.add(name);
      const content = read(value, [...path, name]);
      const merged = [content].flat();
      if (name !== '<<' || !merged.every(isRecord)) {
        setOwn(record, name, content);
        nodes.set(name, key);
        continue;
      }
      for (const source of merged)
        for (const inherited of Object.keys(source).filter((each) => !nodes.has(each))) {
          setOwn(record, inherited, source[inherited]);
          nodes.set(inherited, keyNodes.get(source)?.get(inherited));
        }
    }
    keyNodes.set(record, nodes);
    return record;
  }

  function read(node: unknown, path: string[]): unknown {
    if (path.length > MAX_DEPTH) throwProblem(TOO_DEEP, placeNode(node));
    if (++values > MAX_VALUES) throwProblem(TOO_MANY, placeNode(node));
    if (isAlias(node))
      return read(targets.get(node) ?? throwProblem(NO_ANCHOR, placeNode(node)), path);
    if (isMap(node)) return readMap(node, path);
    if (isSeq(node)) {
      const list = node.items.map((item, index) => read(item, [...path, `${index}`]));
      keyNodes.set(list, new Map(Object.entries(node.items)));
      return list;
    }
    if (!isScalar(node)) return null;
    const message = 'Read as a number, this would not stay as it is written. Put it in quotes.';
    if (changesWhenRead(node, path)) problems.push({ place: placeNode(node), message });
    return node.value;
  }

  const data = read(document.contents, []);
  return {
    data,
    locate(...path) {
      let [node, holder]: unknown[] = [document.contents, data];
      for (const key of path) {
        node = keyNodes.get(holder as object)?.get(`${key}`) ?? node;
        holder = Object(holder)[key];
      }
      return placeNode(node);
    },
    rename(holder, from, to) {
      holder[to] = holder[from];
      delete holder[from];
      const nodes = keyNodes.get(holder);
      nodes?.set(to, nodes.get(from));
    },
  };
}
