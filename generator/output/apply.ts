// Carries out changes. Every file is staged before any is replaced, so a full disk or a locked folder changes nothing.
import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Change } from './changes.js';

const stagedName = (file: string): string => `${file}.${process.pid}.tmp`;

function stage(files: { file: string; text: string }[]): void {
  const made: string[] = [];
  try {
    for (const { file, text } of files) {
      const folder = mkdirSync(dirname(file), { recursive: true });
      made.push(folder ?? stagedName(file));
      writeFileSync(stagedName(file), text);
    }
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}

function removeWithEmptiedFolders(root: string, path: string): void {
  rmSync(join(root, path));
  for (
    let folder = dirname(path);
    dirname(folder) !== '.' && readdirSync(join(root, folder)).length === 0;
    folder = dirname(folder)
  ) {
    rmdirSync(join(root, folder));
  }
}

export function applyChanges(root: string, changes: Change[]): void {
  const written = changes.flatMap(({ path, wanted }) =>
    wanted === undefined ? [] : [{ file: join(root, path), text: wanted }],
  );
  stage(written);
  for (const { file } of written) renameSync(stagedName(file), file);
  for (const { path, wanted } of changes)
    if (wanted === undefined) removeWithEmptiedFolders(root, path);
}
