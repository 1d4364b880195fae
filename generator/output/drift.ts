// Changes as the drift check reports them: each file once, with its first line that differs.
import type { Problem } from '../problems.js';
import type { Change } from './changes.js';

const MAX_FILES = 30;
const MAX_LINE_LENGTH = 200;

/** Enough of a long line to show what is at `column`. */
function excerpt(line: string, column: number): string {
  const start = Math.max(Math.min(column - MAX_LINE_LENGTH / 2, line.length - MAX_LINE_LENGTH), 0);
  return `${start > 0 ? '…' : ''}${line.slice(start, start + MAX_LINE_LENGTH)}${line.length > start + MAX_LINE_LENGTH ? '…' : ''}`;
}

function describe({ path, found, wanted }: Change): Problem {
  const at = (line: number, message: string): Problem => ({
    place: { file: path, line, column: 1 },
    message,
  });
  if (found === undefined) return at(1, 'This file is missing.');
  if (wanted === undefined) return at(1, 'This file is stale: no manifest leads to it any more.');
  const text = wanted.toString();
  let same = 0;
  while (same < found.length && found[same] === text[same]) same++;
  const lines = found.slice(0, same).split('\n');
  const show = (whole: string): string =>
    excerpt(whole.split('\n')[lines.length - 1] ?? '', lines.at(-1)?.length ?? 0);
  const diff = `\n  -${show(found)}\n  +${show(text)}`;
  return at(lines.length, `This file differs from what the manifests generate.${diff}`);
}

export function describeDrift(changes: Change[]): Problem[] {
  const files = changes.length === 1 ? '1 file has' : `${changes.length} files have`;
  return [
    ...changes.slice(0, MAX_FILES).map(describe),
    { message: `${files} drifted. Run "capsmith generate" and commit the result.` },
  ];
}
