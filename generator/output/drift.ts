// Changes as the drift check reports them: each file once, the first few with a short diff.
import { structuredPatch } from 'diff';
import type { Problem } from '../problems.js';
import type { Change } from './changes.js';

const MAX_FILES = 30;
const MAX_DIFFS = 6;
const MAX_LINES = 12;
const MAX_LINE_LENGTH = 200;
/** A diff can cost the square of its length, so it covers only this many lines. */
const COMPARED_LINES = 500;

/** Enough of a long line to show what is at `column`. */
function excerpt(line: string, column: number): string {
  const start = Math.max(Math.min(column - MAX_LINE_LENGTH / 2, line.length - MAX_LINE_LENGTH), 0);
  return `${start > 0 ? '…' : ''}${line.slice(start, start + MAX_LINE_LENGTH)}${line.length > start + MAX_LINE_LENGTH ? '…' : ''}`;
}

/** The first difference, which is found in linear time, and a diff of the lines from there on. */
function firstDifference(found: string, wanted: string): { line: number; diff: string[] } {
  const [before, after] = [found.split('\n'), wanted.split('\n')];
  const differing = before.findIndex((line, index) => line !== after[index]);
  const at = differing === -1 ? before.length - 1 : differing;
  const from = (lines: string[]): string => `${lines.slice(at, at + COMPARED_LINES).join('\n')}\n`;
  const lines =
    structuredPatch('', '', from(before), from(after), '', '', { context: 0 }).hunks[0]?.lines ??
    [];
  // The line end makes a line differ from a longer one that it begins.
  const column = `${before[at]}\n`
    .split('')
    .findIndex((character, index) => character !== after[at]?.[index]);
  const shown = (sign: string): string[] => {
    const signed = lines.filter((line) => line.startsWith(sign));
    const cut = signed
      .slice(0, MAX_LINES / 2)
      .map((line, index) => sign + excerpt(line.slice(1), index === 0 ? column : 0));
    return signed.length > cut.length ? [...cut, `${sign} …`] : cut;
  };
  return { line: at + 1, diff: [...shown('-'), ...shown('+')] };
}

function describe({ path, found, wanted }: Change, index: number): Problem {
  const at = (line: number, message: string): Problem => ({
    place: { file: path, line, column: 1 },
    message,
  });
  if (found === undefined) return at(1, 'This file is missing.');
  if (wanted === undefined) return at(1, 'This file is stale: no manifest leads to it any more.');
  const { line, diff } = firstDifference(found, wanted.toString());
  return at(
    line,
    [
      'This file differs from what the manifests generate.',
      ...(index < MAX_DIFFS ? diff : []),
    ].join('\n  '),
  );
}

export function describeDrift(changes: Change[]): Problem[] {
  const files = changes.length === 1 ? '1 file has' : `${changes.length} files have`;
  return [
    ...changes.slice(0, MAX_FILES).map(describe),
    { message: `${files} drifted. Run "capsmith generate" and commit the result.` },
  ];
}
