// Changes as the drift check reports them: each file once, the first few with a short diff.
import type { Problem } from '../problems.js';
import type { Change } from './changes.js';

const MAX_FILES = 30;
const MAX_DIFFS = 6;
const MAX_LINES = 6;
const MAX_LINE_LENGTH = 200;

/** Enough of a long line to show what is at `column`. */
function excerpt(line: string, column: number): string {
  const start = Math.max(Math.min(column - MAX_LINE_LENGTH / 2, line.length - MAX_LINE_LENGTH), 0);
  return `${start > 0 ? '…' : ''}${line.slice(start, start + MAX_LINE_LENGTH)}${line.length > start + MAX_LINE_LENGTH ? '…' : ''}`;
}

/** Gives the first run of lines that differ, which ends at a line that both texts have again. */
function firstDifference(found: string, wanted: string): { line: number; diff: string[] } {
  const [before, after] = [found.split('\n'), wanted.split('\n')];
  const differing = before.findIndex((line, index) => line !== after[index]);
  const at = differing === -1 ? before.length - 1 : differing;
  // The line end makes a line differ from a longer one that it begins.
  const column = `${before[at]}\n`
    .split('')
    .findIndex((character, index) => character !== after[at]?.[index]);
  const show = (sign: string, own: string[], other: string[]): string[] => {
    const near = other.slice(at, at + MAX_LINES + 1);
    const lines = own.slice(at, at + MAX_LINES + 1);
    const end = lines.findIndex((line) => near.includes(line));
    return lines
      .slice(0, end === -1 ? undefined : end)
      .map((line, index) => sign + (index < MAX_LINES ? excerpt(line, index ? 0 : column) : ' …'));
  };
  return { line: at + 1, diff: [...show('-', before, after), ...show('+', after, before)] };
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
