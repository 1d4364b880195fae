// Replaces withheld values in a reply's text, whether it is JSON, holds JSON, or is something else.
import { WITHHELD } from '../../runtime/core/marks.js';
import type { Sliced } from '../../runtime/core/slices.js';
import { applyEdits } from '../../runtime/core/text-edits.js';
import { type Findings, type Scan, scanJson } from './json-scan.js';
import { scanMention } from './text-scan.js';

/** JSON in a string in JSON, and so on. Deeper than this, the whole string is withheld. */
const MAX_NESTING = 6;
const MENTIONS_IN_A_SLICE = 2000;
const JSON_START = /(?:\[\s*)?\{\s*"|\[\s*"|"(?=\{\\")/g;

interface Place {
  steps(): string[];
  nesting: number;
}

/** A table in a string cannot be taken apart safely, so all of the string is withheld. */
function* withholdInString(text: string, findings: Findings, place: Place): Sliced<string> {
  if (place.nesting > MAX_NESTING) return WITHHELD;
  const inner: Findings = { fields: findings.fields, withheld: findings.withheld };
  const shown = yield* withholdIn(text, 'text', inner, place);
  if (!inner.column) {
    findings.loose ??= inner.loose;
    findings.partial ??= inner.partial;
    return shown;
  }
  findings.withheld.add(inner.column);
  return WITHHELD;
}

export function* withholdIn(
  text: string,
  kind: 'json' | 'text',
  findings: Findings,
  { steps, nesting }: Place = { steps: () => [], nesting: 0 },
): Sliced<string> {
  const mentions = yield* findings.fields.mentionsIn(text);
  if (mentions.length === 0) return text;
  const scan: Scan = {
    text,
    findings,
    mentions,
    passed: 0,
    unquoted: [],
    edits: [],
    outerSteps: steps,
    inString: (inner, stepsTo) =>
      withholdInString(inner, findings, { steps: stepsTo, nesting: nesting + 1 }),
  };
  const { edits, unquoted } = scan;
  if (kind === 'json') yield* scanJson(scan, 0);
  for (let from = 0, count = 1; kind === 'text' && scan.passed < mentions.length; count++) {
    JSON_START.lastIndex = from;
    const start = JSON_START.exec(text)?.index ?? text.length;
    for (
      let next = mentions[scan.passed];
      next && next.start < start;
      next = mentions[++scan.passed]
    )
      unquoted.push(next);
    if (start < text.length) from = yield* scanJson(scan, start);
    if (count % MENTIONS_IN_A_SLICE === 0) yield;
  }

  let done = 0;
  for (const [count, mention] of unquoted.entries()) {
    const edit = mention.start >= done && scanMention(text, mention, findings);
    if (edit) {
      edits.push(edit);
      done = edit.end;
    }
    if ((count + 1) % MENTIONS_IN_A_SLICE === 0) yield;
  }
  if (edits.length === 0) return text;
  // Where one edit lies inside another, the outer one must come first.
  edits.sort((one, other) => one.start - other.start || other.end - one.end);
  return yield* applyEdits(text, edits);
}
