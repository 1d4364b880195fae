// File paths, on any system.
import { relative, sep } from 'node:path';

/** The way from the folder `from` to `to`, with forward slashes. */
export const portablePath = (from: string, to: string): string =>
  relative(from, to).replaceAll(sep, '/');

export const isInside = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder + sep);
